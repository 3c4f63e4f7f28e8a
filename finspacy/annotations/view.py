"""`doc._.fin`: typed views of the plain data that the components leave on a Doc."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from finspacy.annotations.display import as_html, as_text
from finspacy.annotations.facts import Direction, Metric, Revision, Sign, Speaker, Status
from finspacy.annotations.results import (
    CLUES,
    CUSTOM,
    DOCUMENT,
    DRIVERS,
    FACTS,
    FORECASTS,
    NOT_ANALYSED,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    SENTENCES,
    SUMMARY,
    UNCERTAINTY,
    UNCERTAINTY_TOPICS,
    WORD_WEIGHTS,
    fact_of_forecast,
)
from finspacy.annotations.schema import FORECAST_ROLES, POLARITY_NAMES, RELATION_ROLES, Bounds, Summary
from finspacy.annotations.spans import get_group, has_copied_results, span_at, text_of
from finspacy.errors import PipelineError


class Polarity(dict[str, float]):
    """Probabilities that add up to one: `polarity["positive"]` or `polarity.positive`."""

    positive = property(lambda self: self["positive"])
    neutral = property(lambda self: self["neutral"])
    negative = property(lambda self: self["negative"])

    @property
    def label(self) -> str:
        return max(self, key=self.__getitem__)


@dataclass(frozen=True)
class Sentence:
    span: Span
    salience: float | None
    uncertainty: float | None
    # For each topic, the probability that the sentence is uncertain about it.
    topics: dict[str, float] | None = field(default=None, hash=False)
    custom: dict[str, Any] = field(default_factory=dict, hash=False)  # from other packages' components


@dataclass(frozen=True)
class Word:
    span: Span
    weights: tuple[float, ...]  # one for each head of attention


@dataclass(frozen=True)
class Relation:
    cause: Span
    effect: Span
    clue: Span | None
    subject: Span | None
    score: float


class Quote(NamedTuple):
    """A span of another document."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Evidence:
    document: str
    company: str | None
    name: str | None
    published: str | None
    source: str | None
    page: int | None
    row: int | None
    cause: Quote
    effect: Quote
    subject: Quote | None
    sentence: Quote  # the sentence, or two, that hold the cause and the effect
    heading: Quote | None
    score: float  # the probability that it is right
    similarity: float  # Takamine §5: of the query to the effect
    relatedness: float  # and to the cause
    context: Quote | None = field(default=None, kw_only=True)  # `sentence`, with the one before and after

    def to_dict(self) -> dict[str, Any]:
        return {key: v._asdict() if isinstance(v, Quote) else v for key, v in asdict(self).items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Evidence":
        return cls(**{key: Quote(**v) if isinstance(v, dict) else v for key, v in data.items()})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Forecast:
    forecast: Span
    reason: Span | None
    score: float
    evidence: tuple[Evidence, ...]
    no_evidence: str | None  # why there is none, once fin_evidence has looked
    # What it is about, where fin_facts has found a fact in it.
    item: Span | None = None
    metric: Metric | None = None
    scope: str | None = None
    direction: Direction | None = None


@dataclass(frozen=True)
class Driver:
    span: Span
    theme: str | None
    sign: Sign  # for the company: a rise in costs hurt
    status: Status
    score: float


@dataclass(frozen=True)
class Fact:
    span: Span
    item: Span  # the words that name the line item
    metric: Metric
    scope: str | None  # the segment, region or product; None for the whole company
    status: Status
    earlier_period: bool  # it is from before the period that the document reports
    speaker: Speaker
    direction: Direction | None  # of the signed value: a loss that narrows is up
    value: int | float | None
    currency: str | None
    change_percent: float | None
    previous_value: int | float | None
    revision: Revision | None
    drivers: tuple[Driver, ...]
    score: float


class Fin:
    """Stores nothing, and never changes the Doc. A result whose component has not run raises PipelineError.

    Where a Doc was not analysed, its lists are empty and its scores are None.
    """

    def __init__(self, doc: Doc):
        if has_copied_results(doc):
            raise PipelineError("these results were copied from another text; run the pipeline on this Doc")
        self._doc = doc

    def __repr__(self) -> str:
        return as_text(self.to_dict())

    def _repr_html_(self) -> str:
        return as_html(self.to_dict())

    @property
    def not_analysed(self) -> str | None:
        """Why the components passed over this Doc, as they do a text in another language; otherwise None."""
        return self._doc.user_data.get(NOT_ANALYSED)

    @property
    def sentences(self) -> list[Sentence]:
        spans, results = self._group(SENTENCES, "fin_sentencizer"), self._doc.user_data
        scores = (
            results.get(key, [None] * len(spans)) for key in (SALIENCE, UNCERTAINTY, UNCERTAINTY_TOPICS)
        )
        custom = {name: r["sentences"] for name, r in results.get(CUSTOM, {}).items() if "sentences" in r}
        return [
            Sentence(
                span, salience, uncertainty, topics and dict(topics), {n: v[i] for n, v in custom.items()}
            )
            for i, (span, salience, uncertainty, topics) in enumerate(zip(spans, *scores, strict=True))
        ]

    def key_sentences(self, count: int = 1) -> list[Span]:
        """The most salient first. A sentence that is repeated comes once."""
        weights, sentences = self._rows(SALIENCE, "fin_salience"), self._group(SENTENCES, "fin_sentencizer")
        found: dict[str, Span] = {}
        for i in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
            if len(found) >= count:
                break
            found.setdefault(sentences[i].text, sentences[i])
        return list(found.values())

    @property
    def word_weights(self) -> list[Word]:
        """The words that were read, in order. Each head's weights add up to one."""
        if WORD_WEIGHTS not in self._doc.user_data:
            raise PipelineError("word weights need fin_salience with the model finspacy.WordAttention.v1")
        rows = self._doc.user_data[WORD_WEIGHTS]
        return [Word(span_at(self._doc, row["word"], "word"), tuple(row["weights"])) for row in rows]

    @property
    def polarity(self) -> Polarity | None:
        if not self._has(self._doc.cats, POLARITIES[0], "fin_salience"):
            return None
        return Polarity(zip(POLARITY_NAMES, map(self._doc.cats.__getitem__, POLARITIES), strict=True))

    @property
    def uncertainty(self) -> float | None:
        """The mean over the sentences."""
        cats = self._doc.cats
        return cats[UNCERTAINTY] if self._has(cats, UNCERTAINTY, "fin_uncertainty") else None

    @property
    def custom(self) -> dict[str, Any]:
        """What other packages' components found for the whole document, by name."""
        results = self._doc.user_data.get(CUSTOM, {})
        return {name: result["document"] for name, result in results.items() if "document" in result}

    @property
    def clues(self) -> list[Span]:
        return self._group(CLUES, "fin_clues")

    @property
    def relations(self) -> list[Relation]:
        rows = self._rows(RELATIONS, "fin_causal")
        return [Relation(**self._spans(row, RELATION_ROLES), score=row["score"]) for row in rows]

    @property
    def forecasts(self) -> list[Forecast]:
        return [
            Forecast(
                **self._spans(row, FORECAST_ROLES),
                score=row["score"],
                evidence=tuple(map(Evidence.from_dict, row.get("evidence", ()))),
                no_evidence=row.get("no_evidence"),
                **self._subject_of(row["forecast"], lambda bounds: span_at(self._doc, bounds, "item")),
            )
            for row in self._rows(FORECASTS, "fin_forecast")
        ]

    @property
    def facts(self) -> list[Fact]:
        rows = (row | self._spans(row, ("span", "item")) for row in self._fact_rows())
        return [Fact(drivers=self._drivers(row.pop("drivers")), **row) for row in rows]

    @property
    def drivers(self) -> list[Driver]:
        """All that helped or hurt the company, whether or not the text ties it to a fact."""
        return list(self._drivers(self._rows(DRIVERS, "fin_facts")))

    @property
    def summary(self) -> Summary | None:
        results = self._doc.user_data
        return deepcopy(results[SUMMARY]) if self._has(results, SUMMARY, "fin_facts") else None

    def _fact_rows(self) -> list[dict[str, Any]]:
        rows = self._rows(FACTS, "fin_facts")
        return [{key: value for key, value in row.items() if key != "read_from"} for row in rows]

    def _drivers(self, rows: Sequence[Any]) -> tuple[Driver, ...]:
        return tuple(Driver(**row | self._spans(row, ("span",))) for row in rows)

    def _subject_of(self, forecast: Bounds, convert: Callable[[Bounds], Any]) -> dict[str, Any]:
        if (fact := fact_of_forecast(self._doc, forecast)) is None:
            return dict.fromkeys(("item", "metric", "scope", "direction"))
        return {
            "item": convert(fact["item"]),
            "metric": fact["metric"],
            "scope": fact["scope"],
            "direction": fact["direction"],
        }

    def _has(self, results: Any, key: str, component: str) -> bool:
        if key not in results and not self.not_analysed:
            raise PipelineError(
                f'this Doc has no result from {component}; add it with nlp.add_pipe("{component}")'
            )
        return key in results

    def _rows(self, key: str, component: str) -> list[Any]:
        return self._doc.user_data[key] if self._has(self._doc.user_data, key, component) else []

    def _group(self, key: str, component: str) -> list[Span]:
        return get_group(self._doc, key) if self._has(self._doc.spans, key, component) else []

    def _spans(self, row: dict[str, Any], roles: Sequence[str]) -> dict[str, Any]:
        return {role: row[role] and span_at(self._doc, row[role], role) for role in roles}

    def to_dict(self) -> dict[str, Any]:
        """The line that `finspacy analyze --format jsonl` prints, with the results that are present."""
        doc, text = self._doc, text_of(self._doc)
        details = deepcopy(doc.user_data.get(DOCUMENT, {}))
        page_starts = details.pop("page_starts", ())

        def quote(bounds: Sequence[int]) -> dict[str, Any]:
            page = {"page": bisect_right(page_starts, bounds[0])} if page_starts else {}
            return {"start": bounds[0], "end": bounds[1], "text": text[bounds[0] : bounds[1]]} | page

        def quoted(row: dict[str, Any], roles: Sequence[str]) -> dict[str, Any]:
            return row | {role: row[role] and quote(row[role]) for role in roles}

        result: dict[str, Any] = {"id": None, "text": text, "company": None, "published": None} | details
        if page_starts:
            result["page_starts"] = list(page_starts)
        if self.not_analysed:
            result["not_analysed"] = self.not_analysed
        if POLARITIES[0] in doc.cats:
            result["polarity"] = dict(self.polarity or {})
        if UNCERTAINTY in doc.cats:
            result["uncertainty"] = self.uncertainty
        if SENTENCES in doc.spans:
            result["sentences"] = [
                quote((s.span.start_char, s.span.end_char))
                | {"salience": s.salience, "uncertainty": s.uncertainty}
                | ({} if s.topics is None else {"topics": s.topics})
                | ({"custom": s.custom} if s.custom else {})
                for s in self.sentences
            ]
        if RELATIONS in doc.user_data:
            result["relations"] = [quoted(row, RELATION_ROLES) for row in doc.user_data[RELATIONS]]
        if FORECASTS in doc.user_data:
            result["forecasts"] = [
                quoted(row, FORECAST_ROLES)
                | {"evidence": deepcopy(list(row.get("evidence", ())))}
                | (self._subject_of(row["forecast"], quote) if FACTS in doc.user_data else {})
                for row in doc.user_data[FORECASTS]
            ]
        if FACTS in doc.user_data:
            result["facts"] = [
                quoted(row, ("span", "item")) | {"drivers": [quoted(d, ("span",)) for d in row["drivers"]]}
                for row in self._fact_rows()
            ]
            result["drivers"] = [quoted(row, ("span",)) for row in doc.user_data[DRIVERS]]
            result["summary"] = self.summary
        if custom := self.custom:
            result["custom"] = deepcopy(custom)
        return result
