"""Puts results on a Doc, and takes them off."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, cast

from spacy.tokens import Doc, Span

from finspacy.annotations.schema import (
    FORECAST_ROLES,
    POLARITY_NAMES,
    RELATION_ROLES,
    Bounds,
    CustomResult,
    DriverRecord,
    FactRecord,
    ForecastSpans,
    RelationSpans,
    Results,
    Summary,
    WordWeights,
)
from finspacy.annotations.spans import group_bounds, set_group, span_at

# Keys of doc.spans. RELATIONS and FORECASTS are repeated there by role, for displaCy.
SENTENCES: Final = "fin_sentences"
CLUES: Final = "fin_clues"
# Keys of doc.cats. UNCERTAINTY is one too.
POLARITIES: Final = tuple(f"fin_{name}" for name in POLARITY_NAMES)
# Keys of doc.user_data: see Results.
DOCUMENT: Final = "fin_document"
ASKED: Final = "fin_asked"
NOT_ANALYSED: Final = "fin_not_analysed"
SALIENCE: Final = "fin_salience"
WORD_WEIGHTS: Final = "fin_word_weights"
CLUE_SCORES: Final = "fin_clue_scores"
RELATIONS: Final = "fin_relations"
FORECASTS: Final = "fin_forecasts"
FORECAST_SCORES: Final = "fin_forecast_scores"
UNCERTAINTY: Final = "fin_uncertainty"
UNCERTAINTY_TOPICS: Final = "fin_uncertainty_topics"
FACTS: Final = "fin_facts"
DRIVERS: Final = "fin_drivers"
SUMMARY: Final = "fin_summary"
CUSTOM: Final = "fin_custom"


def results_of(doc: Doc) -> Results:
    """The plain data itself, and not a copy."""
    return cast(Results, doc.user_data)


def rounded(values: Iterable[float]) -> list[float]:
    """Four significant digits: the rest depends on how the batch was padded."""
    return [float(f"{value:.4g}") for value in values]


def set_polarity(doc: Doc, probabilities: Iterable[float]) -> None:
    doc.cats.update(zip(POLARITIES, rounded(probabilities), strict=True))


def set_salience(doc: Doc, weights: Iterable[float], words: list[WordWeights] | None = None) -> None:
    results = results_of(doc)
    results[SALIENCE] = rounded(weights)
    results.pop(WORD_WEIGHTS, None)
    if words is not None:
        results[WORD_WEIGHTS] = words


def set_uncertainty(doc: Doc, scores: Sequence[float], topics: list[dict[str, float]] | None = None) -> None:
    results = results_of(doc)
    results[UNCERTAINTY] = rounded(scores)
    doc.cats[UNCERTAINTY] = rounded([sum(scores) / max(len(scores), 1)])[0]
    results.pop(UNCERTAINTY_TOPICS, None)
    if topics is not None:
        results[UNCERTAINTY_TOPICS] = topics


def set_clues(doc: Doc, clues: Sequence[tuple[int, int, float]]) -> None:
    """Each is its start and end in tokens, and its score."""
    set_group(doc, CLUES, [Span(doc, start, end, "clue") for start, end, _ in clues])
    results_of(doc)[CLUE_SCORES] = rounded(score for _, _, score in clues)


def get_clues(doc: Doc) -> list[tuple[Span, float]] | None:
    """None if nothing has looked for clues. Those that a user's component has set score 1."""
    if CLUES not in doc.spans:
        return None
    spans, scores = doc.spans[CLUES], results_of(doc).get(CLUE_SCORES, ())
    return list(zip(spans, scores if len(scores) == len(spans) else [1.0] * len(spans), strict=True))


def clue_bounds(doc: Doc) -> list[Bounds]:
    return group_bounds(doc, CLUES)


def set_relations(doc: Doc, relations: list[RelationSpans]) -> None:
    results_of(doc)[RELATIONS] = relations
    set_role_spans(doc, RELATIONS, relations, RELATION_ROLES)


def set_forecasts(doc: Doc, forecasts: list[ForecastSpans], scores: Iterable[float] | None = None) -> None:
    """`scores` has each sentence's probability of holding a forecast."""
    results_of(doc)[FORECASTS] = forecasts
    if scores is not None:
        results_of(doc)[FORECAST_SCORES] = rounded(scores)
    set_role_spans(doc, FORECASTS, forecasts, FORECAST_ROLES)


def set_facts(doc: Doc, facts: list[FactRecord], drivers: list[DriverRecord], summary: Summary) -> None:
    results = results_of(doc)
    results[FACTS], results[DRIVERS], results[SUMMARY] = facts, drivers, summary


def fact_of_forecast(doc: Doc, forecast: Bounds) -> FactRecord | None:
    """What a forecast is about: the first fact that shares words with it, and a forecast if there is one."""
    facts = results_of(doc).get(FACTS, ())
    shared = [fact for fact in facts if fact["span"][0] < forecast[1] and forecast[0] < fact["span"][1]]
    return min(shared, key=lambda fact: fact["status"] != "forecast", default=None)


def set_role_spans(doc: Doc, key: str, rows: Iterable[Mapping[str, Any]], roles: Sequence[str]) -> None:
    """Repeat records as the labelled spans of doc.spans[key]."""
    set_group(doc, key, [span_at(doc, row[role], role) for row in rows for role in roles if row.get(role)])


def set_custom(doc: Doc, name: str, *, document: Any = None, sentences: Sequence[Any] | None = None) -> None:
    """Store your own component's result: a value for the document, one for each sentence, or both.

    Values are plain data. They appear under `custom` in `doc._.fin` and in the JSON, and as CSV columns.
    """
    result: CustomResult = {} if document is None else {"document": document}
    if sentences is not None:
        if len(sentences) != (count := len(doc.spans.get(SENTENCES, ()))):
            raise ValueError(f"{name} gives {len(sentences)} values for {count} sentences")
        result["sentences"] = list(sentences)
    results_of(doc).setdefault(CUSTOM, {})[name] = result
