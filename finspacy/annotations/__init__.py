"""The one schema of labels and results, the code that puts them on a Doc or takes them off, and the view."""

# ruff: noqa: F401
from finspacy.annotations.labels import LABELS, get_labels, set_labels
from finspacy.annotations.results import (
    ASKED,
    CLUE_SCORES,
    CLUES,
    CUSTOM,
    DOCUMENT,
    FORECAST_SCORES,
    FORECASTS,
    NOT_ANALYSED,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    SENTENCES,
    UNCERTAINTY,
    UNCERTAINTY_TOPICS,
    WORD_WEIGHTS,
    clue_bounds,
    get_clues,
    results_of,
    rounded,
    set_clues,
    set_custom,
    set_forecasts,
    set_polarity,
    set_relations,
    set_role_spans,
    set_salience,
    set_uncertainty,
)
from finspacy.annotations.schema import (
    FORECAST_ROLES,
    POLARITY_NAMES,
    RELATION_ROLES,
    TOPICS,
    Bounds,
    DriverLabel,
    FactLabel,
    ForecastSpans,
    Labels,
    Record,
    RelationSpans,
    Results,
    WordWeights,
)
from finspacy.annotations.sentences import LETTER, find_sentences, sentence_offsets
from finspacy.annotations.spans import set_group, span_at, spellings_of, text_of, token_bounds
from finspacy.annotations.view import Evidence, Fin, Forecast, Polarity, Quote, Relation, Sentence
