"""What the formats agree on: which results come first, and how they are worded."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

Record = dict[str, Any]

LEGAL_FORM = re.compile(r"株式会社|㈱|[(（]株[)）]")
UNCERTAIN = 0.5
WEAK = 0.5  # evidence that scores less is more likely wrong than right
MAX_CAUSES, MAX_FORECASTS, MAX_UNCERTAIN, MAX_CUSTOM = 8, 5, 3, 3  # listed for one document


def quoted(record: Record, quote: Record | None) -> str:
    if not quote:
        return ""
    return quote["text"] if "text" in quote else record["text"][quote["start"] : quote["end"]]


def effect_of(pair: Record) -> str:
    """The effect with its subject, which the text often puts before the cause."""
    subject, effect = pair.get("subject"), pair["effect"]
    if not subject or effect["start"] <= subject["start"] < effect["end"]:
        return effect["text"]
    return f"{subject['text']} … {effect['text']}"


def polarity_of(record: Record) -> tuple[str, float] | None:
    probabilities = record.get("polarity")
    return max(probabilities.items(), key=lambda item: item[1]) if probabilities else None


def is_weak(evidence: Record) -> bool:
    return evidence["score"] < WEAK


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def day_of(record: Record) -> str:
    return (record.get("published") or "")[:10]


def short_name(record: Record) -> str:
    """Without 株式会社, under which half of all companies would sort."""
    name = record.get("name") or ""
    return LEGAL_FORM.sub("", name).strip() or name


def company_of(record: Record) -> str:
    return " ".join(str(part) for part in (record.get("company"), short_name(record)) if part)


def citation(evidence: Record) -> str:
    """Where to find it: the document, and its file, page and row unless the id says so already."""
    document, source = str(evidence["document"]), evidence.get("source")
    page, row = evidence.get("page"), evidence.get("row")
    place = [source, page and f"p. {page}", row and f"row {row}"]
    if source and document.startswith(source):
        place = [page and f"p. {page}"]
    where = ", ".join(filter(None, place))
    return f"{document} ({where})" if where else document


def key_sentences(record: Record) -> list[Record]:
    """The most salient first: one of a comment, two of a note, and up to five of a filing."""
    weighed = [s for s in record.get("sentences", ()) if s.get("salience") is not None]
    ranked = _distinct(record, sorted(weighed, key=lambda s: -s["salience"]), "")
    return ranked[: 1 + sum(len(weighed) > size for size in (5, 15, 40, 100))]


def uncertain_sentences(record: Record) -> list[Record]:
    found = [s for s in record.get("sentences", ()) if (s.get("uncertainty") or 0) >= UNCERTAIN]
    return _distinct(record, found, "")


def custom_sentences(record: Record) -> dict[str, list[tuple[Record, Any]]]:
    """For each head of another package, the sentences that it scores highest or labels, with its results."""
    found = defaultdict(list)
    for sentence in record.get("sentences", ()):
        for name, value in sentence.get("custom", {}).items():
            if value:
                found[name].append((sentence, value))
    return {
        name: sorted(pairs, key=lambda pair: -pair[1] if isinstance(pair[1], int | float) else 0)[:MAX_CUSTOM]
        for name, pairs in found.items()
    }


def shown(value: Any) -> str:
    """A result of another package's head."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {shown(part)}" for key, part in value.items())
    if isinstance(value, bool):
        return "✓" if value else "–"
    return f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)


def most_salient(record: Record, results: list[Record], role: str, count: int) -> list[Record]:
    """The `count` results whose span `role` ("" for their own) lies in the weightiest sentences, in order."""
    sentences = record.get("sentences")
    if len(results) <= count or not sentences:
        return results[:count]
    starts = [sentence["start"] for sentence in sentences]

    def start(result: Record) -> int:
        return result.get(role, result)["start"]

    def weight(result: Record) -> float:
        sentence = sentences[max(bisect_right(starts, start(result)) - 1, 0)]
        return (sentence.get("salience") or 1e-9) * result.get("score", 1)

    ranked = _distinct(record, sorted(results, key=weight, reverse=True), role)
    return sorted(ranked[:count], key=start)


def _distinct(record: Record, results: list[Record], role: str) -> list[Record]:
    first: dict[str, Record] = {}
    for result in results:
        first.setdefault(quoted(record, result.get(role, result)), result)
    return list(first.values())


def as_tree(links: Iterable[Record]) -> Iterator[tuple[tuple[bool, ...], Record]]:
    """Each link after its parent, with whether it and each of its ancestors is a last child."""
    links = list(links)
    numbers = {link["number"] for link in links}
    children = defaultdict(list)
    for link in links:
        children[link["parent"] if link["parent"] in numbers else None].append(link)

    def below(parent: int | None, path: tuple[bool, ...]) -> Iterator[tuple[tuple[bool, ...], Record]]:
        for link in children[parent]:
            own = (*path, link is children[parent][-1])
            yield own, link
            yield from below(link["number"], own)

    return below(None, ())


def names_line_item(link: Record) -> bool:
    """Otherwise its effect is better told in the text's own words."""
    return link.get("metric") not in (None, "other")


def companies_by_sign(links: Iterable[Record]) -> dict[str, list[Record]]:
    """The best first link of each company that an event helped, and of each that it hurt."""
    found: dict[str, dict[str, Record]] = {"helped": {}, "hurt": {}}
    for link in links:
        if link["step"] == 1 and link.get("sign"):
            found[link["sign"]].setdefault(link["company"] or link["name"] or link["document"], link)
    return {sign: list(best.values()) for sign, best in found.items()}
