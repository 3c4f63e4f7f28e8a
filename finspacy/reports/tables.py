"""Records as flat rows, for CSV, workbooks and DataFrames."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, NamedTuple

from finspacy.reports.drivers import SIGNS
from finspacy.reports.overview import RESULTS, Overview
from finspacy.reports.records import Record, dotted, effect_of, is_weak, key_sentences, polarity_of, quoted
from finspacy.reports.wording import wording_for

WHO = ("id", "company", "name", "published")
DOCUMENT = (*WHO, "kind", "source", "row")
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
OVERVIEW = (
    *("result", *(f"{metric}{ending}" for metric in RESULTS for ending in ("", "_change_percent"))),
    *("currency", "guidance", *SIGNS),
)
WORDING = ("polarity", "positive", "neutral", "negative", "uncertainty", "key_sentence")
SENTENCE = ("page", "start", "end", "salience", "uncertainty")
FACT = (
    *("span", "metric", "scope", "status", "speaker", "direction"),
    *("value", "currency", "change_percent", "previous_value", "revision", "score"),
)
FORECAST = ("page", "speaker", "forecast", "reason")
BEST_EVIDENCE = ("cause", "sentence", "document", "page", "published", "score")
CITATION = (*(f"evidence_{name}" for name in (*BEST_EVIDENCE, "is_weak")), "other_evidence", "no_evidence")
COUNTED = ("sentences", "relations", "forecasts")


class Table(NamedTuple):
    columns: tuple[str, ...]
    own_rows: Callable[[Record], Iterable[Record]]

    def rows(self, record: Record) -> Iterator[Record]:
        """Each also has what other packages found for the document, and the input's other columns."""
        details = _picked(record, tuple(name for name in DOCUMENT if name in self.columns))
        for row in self.own_rows(record):
            row = details | row
            for source in ("custom", "meta"):
                row |= _freely_named(record.get(source) or {}, source, {*self.columns, *row})
            yield row


def _freely_named(values: Record, source: str, taken: Container[str]) -> Record:
    def free(key: str) -> str:
        return f"{source}.{key}" if key in taken or key.startswith((f"{source}.", "evidence")) else key

    return {free(str(key)): value for key, value in values.items()}


def _picked(record: Record, names: tuple[str, ...], prefix: str = "") -> Record:
    return {prefix + name: _plain(record.get(name)) for name in names}


def _plain(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) else value


def _overview(record: Record) -> Iterator[Record]:
    overview = Overview(record)
    row: Record = {"result": overview.verdict(wording_for(overview.lang)) or None}
    for metric, figure in overview.results.items():
        row |= {metric: figure["value"], f"{metric}_change_percent": figure["change_percent"]}
        row["currency"] = row.get("currency") or figure["currency"]
    row["guidance"] = overview.summary.get("guidance")
    for sign in SIGNS:
        if driver := overview.main_driver(sign):
            row[sign] = ": ".join(filter(None, (driver["scope"], driver["span"]["text"])))
    if polarity := polarity_of(record):
        row |= {"polarity": polarity[0]} | record["polarity"]
    if keys := key_sentences(record):
        row["key_sentence"] = quoted(record, keys[0])
    row |= {key: record[key] for key in ("uncertainty", "not_analysed") if key in record}
    yield row | {name: len(record[name]) for name in COUNTED if name in record}


def _document(record: Record) -> Iterator[Record]:
    return (row | {"text": record["text"]} for row in _overview(record))


def _relations(record: Record) -> Iterator[Record]:
    overview = Overview(record)
    for relation in record.get("relations", ()):
        effect = relation["effect"]
        yield _picked(relation, RELATION) | {
            "page": effect.get("page"),
            "scope": overview.places.scope_of(effect),
        }


def _forecasts(record: Record) -> Iterator[Record]:
    overview = Overview(record)
    for forecast in record.get("forecasts", ()):
        row = _picked(forecast, ("forecast", "reason", "score")) | {"speaker": overview.speaker_of(forecast)}
        row["page"] = forecast["forecast"].get("page")
        if evidence := forecast.get("evidence"):
            row |= _picked(evidence[0], BEST_EVIDENCE, "evidence_") | {
                "evidence_is_weak": is_weak(evidence[0])
            }
            row["other_evidence"] = "\n".join(map(_in_one_line, evidence[1:])) or None
        elif forecast.get("no_evidence"):
            row["no_evidence"] = forecast["no_evidence"]
        yield row


def _in_one_line(evidence: Record) -> str:
    source = dotted(evidence["document"], "weak" * is_weak(evidence))
    return f"{evidence['cause']['text']} → {effect_of(evidence)} ({source})"


def _brief(record: Record) -> Iterator[Record]:
    overview = Overview(record)
    rating, target = overview.call("rating"), overview.call("target_price")
    call = {"rating": rating and rating["span"]["text"], "target_price": target and target["value"]}
    for row in _forecasts(record):
        del row["score"]
        yield row | call


def _sentences(record: Record) -> Iterator[Record]:
    for sentence in record.get("sentences", ()):
        row = _picked(sentence, SENTENCE) | {"sentence": quoted(record, sentence)}
        topics = {f"topic_{name}": score for name, score in (sentence.get("topics") or {}).items()}
        yield row | topics | _freely_named(sentence.get("custom", {}), "custom", {*DOCUMENT, *row})


def _facts(record: Record) -> Iterator[Record]:
    for fact in record.get("facts", ()):
        drivers = {
            sign: "; ".join(driver["span"]["text"] for driver in fact["drivers"] if driver["sign"] == sign)
            or None
            for sign in SIGNS
        }
        place = {"page": fact["span"].get("page"), "earlier_period": fact.get("earlier_period")}
        yield _picked(fact, FACT) | drivers | place


def _themes(record: Record) -> Iterator[Record]:
    overview = Overview(record)
    for theme, signs in overview.themes.items():
        for sign, driver in signs.items():
            row: Record = {"theme": theme, "sign": sign}
            if driver:
                span = driver["span"]
                row |= {"scope": driver.get("scope"), "driver": span["text"], "page": span.get("page")}
                row["sentence"] = quoted(record, record["sentences"][overview.places.sentence_of(span)])
            yield row


def _as_it_is(columns: tuple[str, ...]) -> Table:
    return Table(columns, lambda record: [_picked(record, columns)])


ANALYSES = {
    "relations": Table((*DOCUMENT, "page", *RELATION, "scope"), _relations),
    "documents": Table((*DOCUMENT, *OVERVIEW, *WORDING, *COUNTED, "text"), _document),
    "sentences": Table((*DOCUMENT, *SENTENCE, "sentence"), _sentences),
    "facts": Table((*DOCUMENT, "page", *FACT, *SIGNS, "earlier_period"), _facts),
    "themes": Table((*DOCUMENT, "theme", "sign", "scope", "driver", "sentence", "page"), _themes),
    "forecasts": Table((*DOCUMENT, *FORECAST, "score"), _forecasts),
}
BRIEF = Table((*WHO, "rating", "target_price", *FORECAST, *CITATION), _brief)


def _for_reading(table: Table) -> Table:
    """With the company first, and the file last."""
    first, last = ("company", "name", "published"), ("id", "kind", "source", "row")
    return table._replace(columns=(*first, *(c for c in table.columns if c not in DOCUMENT), *last))


SHEETS = {
    "analysis": {
        "documents": _for_reading(Table((*OVERVIEW, *WORDING, *COUNTED), _overview)),
        "facts": _for_reading(ANALYSES["facts"]),
        "themes": _for_reading(ANALYSES["themes"]),
        "causes": _for_reading(ANALYSES["relations"]),
        "forecasts": _for_reading(ANALYSES["forecasts"]),
    },
    "brief": {"forecasts": BRIEF, "facts": _for_reading(ANALYSES["facts"])},
    "evidence": {"evidence": _as_it_is(EVIDENCE)},
    "chain": {"links": _as_it_is(LINK)},
    "documents": {"documents": _as_it_is(STORED)},
}


def table_for(kind: str, rows: str) -> Table:
    if kind == "analysis" or (kind == "brief" and rows not in ("relations", "forecasts")):
        return ANALYSES[rows]
    return next(iter(SHEETS[kind].values()))


def sheet_rows(records: Iterable[Record], kind: str) -> Iterator[tuple[str, Record]]:
    """Sentences get a sheet only where another package's head has results for them."""
    for record in records:
        has_custom = any("custom" in sentence for sentence in record.get("sentences", ()))
        for name, table in (
            SHEETS[kind] | ({"sentences": ANALYSES["sentences"]} if has_custom else {})
        ).items():
            yield from ((name, row) for row in table.rows(record))
