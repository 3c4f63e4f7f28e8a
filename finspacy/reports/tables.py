"""Records as flat rows."""

from collections.abc import Callable, Container, Iterator
from typing import Any

from finspacy.reports.records import Record, key_sentences, polarity_of, quoted

DOCUMENT = ("id", "company", "name", "published", "kind", "source", "row")
RELATION = ("cause", "clue", "subject", "effect", "score")
EVIDENCE = (
    *("document", "company", "name", "published", "source", "page", "row", "heading"),
    *("cause", "subject", "effect", "sentence", "score", "similarity", "relatedness"),
)
LINK_FACT = (
    *("sign", "theme", "offsets", "metric", "scope", "status"),
    *("direction", "value", "currency", "change_percent"),
)
LINK = ("number", "step", "parent", "tone", *EVIDENCE, *LINK_FACT)
STORED = ("id", "company", "name", "published", "kind", "source", "pairs")
OVERVIEW = ("polarity", "positive", "neutral", "negative", "uncertainty", "key_sentence")
SENTENCE = ("page", "start", "end", "salience", "uncertainty")
FACT = (
    *("span", "metric", "scope", "status", "speaker", "direction"),
    *("value", "currency", "change_percent", "previous_value", "revision", "score"),
)
SIGNS = ("helped", "hurt")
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
    if "not_analysed" in record:
        row["not_analysed"] = record["not_analysed"]
    yield row | {name: len(record[name]) for name in COUNTED if name in record}


def _sentences(record: Record) -> Iterator[Record]:
    for sentence in record.get("sentences", ()):
        row = _picked(record, DOCUMENT) | _picked(sentence, SENTENCE) | {"sentence": quoted(record, sentence)}
        topics = {f"topic_{name}": score for name, score in (sentence.get("topics") or {}).items()}
        yield row | topics | {_free_name(n, "custom", row): v for n, v in sentence.get("custom", {}).items()}


def _facts(record: Record) -> Iterator[Record]:
    for fact in record.get("facts", ()):
        drivers = {
            sign: "; ".join(driver["span"]["text"] for driver in fact["drivers"] if driver["sign"] == sign)
            or None
            for sign in SIGNS
        }
        yield _picked(record, DOCUMENT) | _picked(fact, FACT) | drivers | {"page": fact["span"].get("page")}


Table = tuple[tuple[str, ...], Callable[[Record], Iterator[Record]]]


def _as_it_is(columns: tuple[str, ...]) -> Table:
    return columns, lambda record: iter([_picked(record, columns)])


ANALYSES: dict[str, Table] = {
    "relations": ((*DOCUMENT, "page", *RELATION), _relations),
    "documents": ((*DOCUMENT, *OVERVIEW, *COUNTED, "text"), _document),
    "sentences": ((*DOCUMENT, *SENTENCE, "sentence"), _sentences),
    "facts": ((*DOCUMENT, "page", *FACT, *SIGNS), _facts),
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


def rows_with_details(record: Record, table: Table) -> Iterator[Record]:
    """Each row also has what other packages found for the document, and the input's other columns."""
    columns, rows_of = table
    for row in rows_of(record):
        for source in ("custom", "meta"):
            taken = {*columns, *row}
            row |= {_free_name(str(key), source, taken): v for key, v in (record.get(source) or {}).items()}
        yield row


def _free_name(key: str, source: str, taken: Container[str]) -> str:
    return f"{source}.{key}" if key in taken or key.startswith((f"{source}.", "evidence")) else key


def table_for(kind: str, rows: str) -> Table:
    if kind in OTHERS:
        return OTHERS[kind]
    return ANALYSES["forecasts" if kind == "brief" and rows == "relations" else rows]
