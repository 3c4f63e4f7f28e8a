"""The format of labels and results. All of it is plain data, as JSON and msgpack hold it."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from finspacy.annotations.facts import Direction, Metric, Revision, Sign, Speaker, Status

Bounds = Sequence[int]  # [start, end) in characters
Record = dict[str, Any]  # a line of a JSONL file: `text`, its Labels, and details such as `id` and `split`

RELATION_ROLES = ("cause", "effect", "clue", "subject")
FORECAST_ROLES = ("forecast", "reason")
POLARITY_NAMES = ("positive", "neutral", "negative")
TOPICS = ("trade", "currency", "fiscal", "monetary", "prices", "disease", "disaster", "politics")


class RelationSpans(TypedDict):
    """The spans may lie in different sentences, in any order."""

    cause: Bounds
    effect: Bounds
    clue: NotRequired[Bounds | None]
    subject: NotRequired[Bounds | None]
    score: NotRequired[float]  # in a result


class ForecastSpans(TypedDict):
    forecast: Bounds
    reason: NotRequired[Bounds | None]
    score: NotRequired[float]  # in a result
    evidence: NotRequired[list[Any]]
    no_evidence: NotRequired[str | None]


class FactLabel(TypedDict):
    """A key that is left out is unknown, and teaches nothing. None means that the text states none."""

    item: Bounds
    span: NotRequired[Bounds]
    metric: NotRequired[Metric]
    scope: NotRequired[Bounds | Literal["part"] | None]  # "part": some segment, but we do not know which
    status: NotRequired[Status | Literal["past"]]
    speaker: NotRequired[Speaker]
    direction: NotRequired[Direction | None]
    revision: NotRequired[Revision | Literal["new"] | None]
    value: NotRequired[Bounds | None]
    change: NotRequired[Bounds | None]
    previous: NotRequired[Bounds | None]


class DriverLabel(TypedDict):
    span: Bounds
    theme: NotRequired[str | None]
    sign: NotRequired[Sign]
    status: NotRequired[Status]
    facts: NotRequired[list[int]]  # the facts that it explains, by their place in the list


class DriverRecord(TypedDict):
    span: Bounds
    theme: str | None
    sign: Sign
    status: Status
    score: float


class FactRecord(TypedDict):
    span: Bounds
    item: Bounds
    metric: Metric
    scope: str | None
    status: Status
    earlier_period: bool
    speaker: Speaker
    direction: Direction | None
    value: int | float | None
    currency: str | None
    change_percent: float | None
    previous_value: int | float | None
    revision: Revision | None
    drivers: list[DriverRecord]
    score: float
    read_from: dict[str, Any]  # the rest of its FactLabel, so that a result can teach another model


class Figure(TypedDict):
    value: int | float | None
    direction: Direction | None
    change_percent: float | None
    source: Literal["xbrl", "table", "text"]


class Summary(TypedDict):
    sales: Figure | None
    operating_profit: Figure | None
    ordinary_profit: Figure | None
    net_profit: Figure | None
    guidance: Literal["raised", "cut", "unchanged", "new"] | None
    themes: dict[str, Sign | Literal["both"]] | None


class Labels(TypedDict, total=False):
    """What is known about a text. A missing key means "not labelled", and an empty list "there are none".

    Sentence numbers are indices into `sentences`. Keys that are not listed here are kept for other packages.
    """

    kind: str
    sentences: Sequence[Bounds]
    # fin_salience
    stance: int  # its sign is the polarity
    key_sentence: int
    second_pass: int  # the key sentence on a second reading
    next_key_sentences: list[int]
    routine: list[int]  # boilerplate, which is never a key sentence
    # fin_clues and fin_causal
    relations: list[RelationSpans]
    clues: list[Bounds]  # where the relations themselves are not labelled
    # fin_forecast
    forecasts: list[ForecastSpans]
    forecast: list[int]  # sentences that hold a forecast
    other_forecasts: list[int]  # the same, besides those of `forecasts`
    asked: bool  # `forecasts` are questions, which say nothing about the other sentences
    # fin_uncertainty
    uncertain: list[int]
    hedged: list[int]
    uncertainty: float  # for the whole text, where sentences are not labelled
    topics: list[tuple[int, str]]  # a sentence and one of TOPICS
    # fin_facts
    facts: list[FactLabel]
    scopes: list[Bounds]
    drivers: list[DriverLabel]
    incomplete: list[str]  # those of the three lists above that may lack members
    # Soft targets from a teacher model. They take precedence over the labels above.
    polarity: list[float]  # in the order of POLARITY_NAMES
    salience_scores: list[float]  # one for each sentence, as are the next two
    uncertainty_scores: list[float]
    forecast_scores: list[float]


class WordWeights(TypedDict):
    word: Bounds
    weights: list[float]  # one for each attention head


class CustomResult(TypedDict, total=False):
    """From another package's component."""

    document: Any
    sentences: list[Any]


class Results(TypedDict, total=False):
    """Our part of `doc.user_data`. A list of scores has one for each sentence, or for each clue."""

    fin_document: dict[str, Any]  # the fields of a Document
    fin_asked: list[Bounds]  # forecasts that the caller supplies
    fin_not_analysed: str  # the reason
    fin_salience: list[float]
    fin_word_weights: list[WordWeights]
    fin_clue_scores: list[float]
    fin_relations: list[RelationSpans]
    fin_forecasts: list[ForecastSpans]
    fin_forecast_scores: list[float]
    fin_uncertainty: list[float]
    fin_uncertainty_topics: list[dict[str, float]]
    fin_facts: list[FactRecord]
    fin_drivers: list[DriverRecord]  # also those that explain no fact
    fin_summary: Summary
    fin_custom: dict[str, CustomResult]
