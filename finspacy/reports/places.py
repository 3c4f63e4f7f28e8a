"""Where some words lie in a document: in which sentence, among which facts, and so in which segment."""

from bisect import bisect_left, bisect_right

from finspacy.reports.records import Record


def start_of(result: Record) -> int:
    return result["span"]["start"]


class Places:
    def __init__(self, record: Record):
        self._text = record["text"]
        self.facts = sorted((f for f in record.get("facts", ()) if not f.get("earlier_period")), key=start_of)
        self._starts = [start_of(fact) for fact in self.facts]
        self._sentence_starts = [sentence["start"] for sentence in record.get("sentences", ())]

    def scope_of(self, span: Record) -> str | None:
        """The segment that some words are about, if all the facts that they belong with are a segment's."""
        scopes = list(dict.fromkeys(fact["scope"] for fact in self.facts_around(span)))
        return None if None in scopes else " / ".join(scopes) or None

    def facts_around(self, span: Record) -> list[Record]:
        """Those in the words; or the nearest in their paragraph; or those on both sides, if of one scope."""
        first, last = bisect_left(self._starts, span["start"]), bisect_left(self._starts, span["end"])
        before, after = self.facts[max(first - 1, 0) : first], self.facts[last : last + 1]
        if own := [fact for fact in before if fact["span"]["end"] > span["start"]] + self.facts[first:last]:
            return own
        near, sentence = before + after, self.sentence_of(span)
        if in_paragraph := [
            f for f in near if self._text.find("\n", *sorted((span["start"], start_of(f)))) < 0
        ]:
            return [min(in_paragraph, key=lambda fact: self.sentence_of(fact["span"]) != sentence)]
        return near if len(near) == 2 and near[0]["scope"] == near[1]["scope"] else []

    def sentence_of(self, span: Record) -> int:
        """The number of the sentence where it starts."""
        return max(bisect_right(self._sentence_starts, span["start"]) - 1, 0)
