"""Joins a document's relations with its facts and drivers, to make the pairs that a store keeps."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from finspacy.evidence.pairs import BOOKKEEPING, Bounds, Fact, Pair, Source, overlap

Record = dict[str, Any]  # as in `doc._.fin.to_dict()`


def pairs_of(source: Source, line: Record) -> list[Pair]:
    """A pair for each relation, and one for each driver that lies in no relation's cause."""
    pairs = []
    for relation in line["relations"]:
        cause, effect = _bounds(relation["cause"]), _bounds(relation["effect"])
        clue, subject = (relation.get(role) and _bounds(relation[role]) for role in ("clue", "subject"))
        pairs.append(Pair(source, cause, effect, clue, subject, relation.get("score", 1.0)))
    if "facts" not in line:
        return pairs
    findings = Findings(source, line)
    return [findings.added_to(pair) for pair in [*pairs, *findings.other_pairs(pairs)]]


class Findings:
    def __init__(self, source: Source, line: Record, shift: int = 0):
        """`shift` turns an offset in the line's text into one in the source's."""
        self.source, self.shift = source, shift
        facts = [fact for fact in line["facts"] if not fact.get("earlier_period")]
        self.facts = self._by_sentence(facts)
        self.drivers = self._by_sentence(line.get("drivers", ()))
        self.explained: dict[Bounds, list[Record]] = defaultdict(list)
        for fact in facts:
            for driver in fact["drivers"]:
                self.explained[self._span(driver)].append(fact)

    def added_to(self, pair: Pair) -> Pair:
        drivers = self._within(self.drivers, pair.cause)
        facts = [fact for fact in self._within(self.facts, pair.effect) if self._states(pair, fact)]
        # In "The decline was due to …", the effect only points at a fact.
        if not facts and len(pair.passage) == 1 and pair.effect[1] <= pair.cause[0]:
            facts = [fact for driver in drivers for fact in self.explained[self._span(driver)]]
        around = facts or self.facts.get(self.source.sentence_at(pair.effect[0]), [])
        rows = [
            list(dict.fromkeys(map(Fact.of, facts))),
            [(*self._span(driver), driver["theme"], driver["sign"]) for driver in drivers],
            bool(around) and all(fact["metric"] in BOOKKEEPING for fact in around),
        ]
        return replace(pair, packed_facts=compact_json(rows))

    def _states(self, pair: Pair, fact: Record) -> bool:
        """A fact's span may also hold its causes, and with them other effects than its own."""
        start, end = self._span(fact)
        return overlap((end - 1, end), pair.effect) or any(
            span and overlap((start, start + 1), span) for span in (pair.effect, pair.subject)
        )

    def other_pairs(self, relations: list[Pair]) -> Iterator[Pair]:
        taken = {self._span(d) for pair in relations for d in self._within(self.drivers, pair.cause)}
        for index, drivers in self.drivers.items():
            for driver in drivers:
                if (cause := self._span(driver)) not in taken:
                    effect = self._effect_of(cause, self.source.content.sentences[index])
                    yield Pair(self.source, cause, effect, None, None, driver["score"], is_relation=False)

    def _effect_of(self, cause: Bounds, sentence: Bounds) -> Bounds:
        """The nearest fact that it explains, or else the longer of the sentence's two other parts."""
        if facts := [span for span in map(self._span, self.explained[cause]) if not overlap(span, cause)]:
            return min(facts, key=lambda span: abs(span[0] - cause[1]))
        parts = (sentence[0], cause[0]), (cause[1], max(sentence[1], cause[1]))
        return max(parts, key=lambda part: part[1] - part[0])

    def _span(self, record: Record) -> Bounds:
        start, end = _bounds(record["span"])
        return start + self.shift, end + self.shift

    def _by_sentence(self, records: Iterable[Record]) -> dict[int, list[Record]]:
        grouped = defaultdict(list)
        for record in records:
            grouped[self.source.sentence_at(self._span(record)[0])].append(record)
        return grouped

    def _within(self, records: dict[int, list[Record]], span: Bounds) -> list[Record]:
        nearby = records.get(self.source.sentence_at(span[0]), ())
        return [record for record in nearby if overlap(self._span(record), span)]


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _bounds(quote: Record) -> Bounds:
    return quote["start"], quote["end"]
