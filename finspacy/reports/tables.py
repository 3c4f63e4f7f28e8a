"""Records as flat rows."""

from collections.abc import Callable, Iterator
from typing import Any

from finspacy.reports.records import Record, key_sentences, polarity_of, quoted

DOCUMENT = ("id", "company", "name", "published", "kind", "source", "row")
RELATION = ("cause", "clue", "subject", "effect", "score")
EVIDENCE = (
    *("document", "company", "name", "published", "source", "page", "row", "heading"),
    *("cause", "subject", "effect", "sentence", "score", "similarity", "relatedness"),
)
LINK = ("number", "step", "parent", "tone", *EVIDENCE)
STORED = ("id", "company", "name", "published", "kind", "source", "pairs")
OVERVIEW = ("polarity", "positive", "neutral", "negative", "uncertainty", "key_sentence")
COUNTED = ("sentences", "relations", "forecasts")


def _picked(record: Record, names: tuple[str, ...], prefix: str = "") -> Record:
    return {prefix + name: _plain(record.get(name)) for name in names}


def _plain(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) else value


def _relations(record: Record) -> Iterator[Record]:
    for relation in record.get("relations", ()):
        yield (
            _picked(record, DOCUMENT) | _picked(relation, RELATION) | {"page": relation["effect"].get("page")}
        )


def _forecasts(record: Record) -> Iterator[Record]:
    for forecast in record.get("forecasts", ()):
        row = _picked(record, DOCUMENT) | _picked(forecast, ("forecast", "reason", "score", "no_evidence"))
        row["page"] = forecast["forecast"].get("page")
        for rank, evidence in enumerate(forecast.get("evidence", ()), 1):
            row |= _picked(evidence, EVIDENCE, f"evidence{rank if rank > 1 else ''}_")
        yield row


def _document(record: Record) -> Iterator[Record]:
    row = _picked(record, (*DOCUMENT, "uncertainty", "text"))
    if polarity := polarity_of(record):
        row |= {"polarity": polarity[0]} | record["polarity"]
    if keys := key_sentences(record):
        row["key_sentence"] = quoted(record, keys[0])
    yield row | {name: len(record[name]) for name in COUNTED if name in record}


Table = tuple[tuple[str, ...], Callable[[Record], Iterator[Record]]]


def _as_it_is(columns: tuple[str, ...]) -> Table:
    return columns, lambda record: iter([_picked(record, columns)])


ANALYSES: dict[str, Table] = {
    "relations": ((*DOCUMENT, "page", *RELATION), _relations),
    "documents": ((*DOCUMENT, *OVERVIEW, *COUNTED, "text"), _document),
    "forecasts": (
        (
            *DOCUMENT,
            "page",
            "forecast",
            "reason",
            "score",
            "no_evidence",
            *(f"evidence_{n}" for n in EVIDENCE),
        ),
        _forecasts,
    ),
}
OTHERS = {"evidence": _as_it_is(EVIDENCE), "chain": _as_it_is(LINK), "documents": _as_it_is(STORED)}


def table_for(kind: str, rows: str) -> Table:
    if kind in OTHERS:
        return OTHERS[kind]
    return ANALYSES["forecasts" if kind == "brief" and rows == "relations" else rows]
