"""Puts labels on a reference Doc, and takes them off."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from spacy.tokens import Doc, Span, SpanGroup

from finspacy.annotations import results as keys
from finspacy.annotations.schema import FORECAST_ROLES, RELATION_ROLES, Labels
from finspacy.annotations.sentences import find_sentences, sentence_offsets
from finspacy.annotations.spans import get_group, group_bounds
from finspacy.errors import InputError

# An empty span group. Its `attrs` hold the labels, as a default DocBin keeps those and drops user_data.
LABELS = "fin_labels"
# For each label that is made of spans: its span group, its roles, and how many of those are required.
SPAN_LABELS = {
    "relations": (keys.RELATIONS, RELATION_ROLES, 2),
    "forecasts": (keys.FORECASTS, FORECAST_ROLES, 1),
}
LABELS_FROM_RESULTS = {
    "relations": keys.RELATIONS,
    "forecasts": keys.FORECASTS,
    "salience_scores": keys.SALIENCE,
    "uncertainty_scores": keys.UNCERTAINTY,
    "forecast_scores": keys.FORECAST_SCORES,
}


def set_labels(doc: Doc, record: Mapping[str, Any]) -> Doc:
    """Make `doc` a reference with the labels of a record. Without `sentences`, numbers count our own."""
    labels = {key: value for key, value in record.items() if value is not None and key != "text"}
    if "sentences" not in labels:
        labels["sentences"] = [[span.start_char, span.end_char] for span in find_sentences(doc)]
    doc.spans[LABELS] = SpanGroup(doc, name=LABELS, attrs=labels)
    return doc


def get_labels(doc: Doc) -> Labels:
    """The labels of `set_labels`, or else the Doc's spans and categories, or else a pipeline's results."""
    if LABELS in doc.spans:
        return cast(Labels, doc.spans[LABELS].attrs)
    labels: dict[str, Any] = {}
    for name, (group, roles, required) in SPAN_LABELS.items():
        if group not in doc.user_data and (spans := _role_spans(doc, group, roles)) is not None:
            rows = _grouped(spans)
            if name == "relations" and rows and all(list(row) == ["clue"] for row in rows):
                labels["clues"] = [row["clue"] for row in rows]
            else:
                labels[name] = _complete(doc, rows, roles[:required])
    if keys.CLUES in doc.spans:
        labels["clues"] = group_bounds(doc, keys.CLUES)
    if any(key in doc.cats for key in keys.POLARITIES):
        labels["polarity"] = [doc.cats.get(key, 0.0) for key in keys.POLARITIES]
    if keys.UNCERTAINTY in doc.cats:
        labels["uncertainty"] = doc.cats[keys.UNCERTAINTY]
    labels |= {name: doc.user_data[key] for name, key in LABELS_FROM_RESULTS.items() if key in doc.user_data}
    if keys.FACTS in doc.user_data:
        labels |= _fact_labels(doc.user_data[keys.FACTS], doc.user_data[keys.DRIVERS])
    if keys.SENTENCES not in doc.spans:
        find_sentences(doc)
    return cast(Labels, labels | {"sentences": sentence_offsets(doc)})


def _fact_labels(facts: Sequence[Any], drivers: Sequence[Any]) -> dict[str, Any]:
    """The results of fin_facts, as labels."""
    explained: dict[int, list[int]] = {driver["span"][0]: [] for driver in drivers}
    for number, fact in enumerate(facts):
        for driver in fact["drivers"]:
            explained[driver["span"][0]].append(number)
    shared = ("item", "span", "metric", "speaker", "direction")
    return {
        "facts": [{key: fact[key] for key in shared} | fact["read_from"] for fact in facts],
        "scopes": [scope for fact in facts if (scope := fact["read_from"]["scope"])],
        "drivers": [driver | {"facts": explained[driver["span"][0]]} for driver in drivers],
    }


def _role_spans(doc: Doc, group: str, roles: Sequence[str]) -> list[Span] | None:
    """From our own span group, or else from where annotation tools put them. None if there are none."""
    if group not in doc.spans:
        spans = doc.spans.get("sc", doc.ents)
        return [span for span in spans if span.label_.lower() in roles] or None
    spans = get_group(doc, group)
    if wrong := {span.label_ for span in spans if span.label_.lower() not in roles}:
        raise InputError(
            f"{_name(doc)} has a span labelled {min(wrong)!r} in {group}; use {', '.join(roles)}"
        )
    return spans


def _grouped(spans: Iterable[Span]) -> list[dict[str, Any]]:
    """Spans with the same id belong together. Among those without, a repeated role starts the next record."""
    by_id: dict[int, list[dict[str, Any]]] = {}
    for span in spans:
        role, rows = span.label_.lower(), by_id.setdefault(span.id, [{}])
        if role in rows[-1]:
            rows.append({})
        rows[-1][role] = [span.start_char, span.end_char]
    return [row for rows in by_id.values() for row in rows]


def _complete(doc: Doc, rows: list[dict[str, Any]], required: Sequence[str]) -> list[dict[str, Any]]:
    for row in rows:
        if missing := [role for role in required if role not in row]:
            raise InputError(
                f"{_name(doc)} has spans labelled {' and '.join(row)} with no {missing[0]}; "
                "give the spans that belong together the same `id`"
            )
    return rows


def _name(doc: Doc) -> str:
    return f"the reference {doc.text[:30]!r}"
