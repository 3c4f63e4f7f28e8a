"""`doc._.fin`: typed views of the plain data that the components leave on a Doc."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from finspacy.errors import PipelineError
from finspacy.spans import realign, span_at, text_of

# Keys of doc.spans. Relations and forecasts are repeated here by role, for displaCy.
SENTENCES = "fin_sentences"
CLUES = "fin_clues"
# Keys of doc.cats.
POLARITIES = ("fin_positive", "fin_neutral", "fin_negative")
UNCERTAINTY = "fin_uncertainty"
# Keys of doc.user_data, where a span is [start, end] in characters. UNCERTAINTY is one too.
DOCUMENT = "fin_document"
SALIENCE = "fin_salience"
WORD_WEIGHTS = "fin_word_weights"
CLUE_SCORES = "fin_clue_scores"
RELATIONS = "fin_relations"
FORECASTS = "fin_forecasts"
ASKED = "fin_asked"  # forecasts that the caller supplies
# Only in training data: a value for each sentence.
ROUTINE = "fin_routine"
FORECAST_FLAGS = "fin_forecast_flags"

RELATION_ROLES = ("cause", "effect", "clue", "subject")
FORECAST_ROLES = ("forecast", "reason")


class Polarity(dict[str, float]):
    """Chances that add up to one: `polarity["positive"]` or `polarity.positive`."""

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
    score: float  # the chance that it is right
    similarity: float  # Takamine §5: of the query to the effect
    relatedness: float  # and to the cause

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


class Fin:
    """Stores nothing. A result whose component has not run raises PipelineError."""

    def __init__(self, doc: Doc):
        if not realign(doc):
            raise PipelineError("these results were copied from another text; run the pipeline on this Doc")
        self._doc = doc

    @property
    def sentences(self) -> list[Sentence]:
        spans = _required(self._doc.spans, SENTENCES, "fin_sentencizer")
        scores = (self._doc.user_data.get(key, [None] * len(spans)) for key in (SALIENCE, UNCERTAINTY))
        return [Sentence(*row) for row in zip(spans, *scores, strict=True)]

    def key_sentences(self, count: int = 1) -> list[Span]:
        """The most salient first. A sentence that is repeated comes once."""
        weights = _required(self._doc.user_data, SALIENCE, "fin_salience")
        found: dict[str, Span] = {}
        for i in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
            if len(found) >= count:
                break
            sentence = self._doc.spans[SENTENCES][i]
            found.setdefault(sentence.text, sentence)
        return list(found.values())

    @property
    def word_weights(self) -> list[Word]:
        """The words that were read, in order. Each head's weights add up to one."""
        if WORD_WEIGHTS not in self._doc.user_data:
            raise PipelineError("word weights need fin_salience with the model finspacy.WordAttention.v1")
        rows = self._doc.user_data[WORD_WEIGHTS]
        return [Word(span_at(self._doc, row["word"], "word"), tuple(row["weights"])) for row in rows]

    @property
    def polarity(self) -> Polarity:
        return Polarity(
            {key.removeprefix("fin_"): _required(self._doc.cats, key, "fin_salience") for key in POLARITIES}
        )

    @property
    def uncertainty(self) -> float:
        """The mean over the sentences."""
        return _required(self._doc.cats, UNCERTAINTY, "fin_uncertainty")

    @property
    def clues(self) -> list[Span]:
        return list(_required(self._doc.spans, CLUES, "fin_clues"))

    @property
    def relations(self) -> list[Relation]:
        rows = _required(self._doc.user_data, RELATIONS, "fin_causal")
        return [Relation(**self._spans(row, RELATION_ROLES), score=row["score"]) for row in rows]

    @property
    def forecasts(self) -> list[Forecast]:
        return [
            Forecast(
                **self._spans(row, FORECAST_ROLES),
                score=row["score"],
                evidence=tuple(map(Evidence.from_dict, row.get("evidence", ()))),
                no_evidence=row.get("no_evidence"),
            )
            for row in _required(self._doc.user_data, FORECASTS, "fin_forecast")
        ]

    def _spans(self, row: dict[str, Any], roles: Sequence[str]) -> dict[str, Any]:
        return {role: row[role] and span_at(self._doc, row[role], role) for role in roles}

    def to_dict(self) -> dict[str, Any]:
        """The line that `finspacy analyze --format jsonl` prints, with the results that are present."""
        doc, text = self._doc, text_of(self._doc)
        details = dict(doc.user_data.get(DOCUMENT, {}))
        page_starts = details.pop("page_starts", ())

        def quote(bounds: Sequence[int]) -> dict[str, Any]:
            page = {"page": bisect_right(page_starts, bounds[0])} if page_starts else {}
            return {"start": bounds[0], "end": bounds[1], "text": text[bounds[0] : bounds[1]]} | page

        def quoted(row: dict[str, Any], roles: Sequence[str]) -> dict[str, Any]:
            return row | {role: row[role] and quote(row[role]) for role in roles}

        result: dict[str, Any] = {"id": None, "text": text, "company": None, "published": None} | details
        if page_starts:
            result["page_starts"] = list(page_starts)
        if POLARITIES[0] in doc.cats:
            result["polarity"] = dict(self.polarity)
        if UNCERTAINTY in doc.cats:
            result["uncertainty"] = self.uncertainty
        if SENTENCES in doc.spans:
            result["sentences"] = [
                quote((s.span.start_char, s.span.end_char))
                | {"salience": s.salience, "uncertainty": s.uncertainty}
                for s in self.sentences
            ]
        if RELATIONS in doc.user_data:
            result["relations"] = [quoted(row, RELATION_ROLES) for row in doc.user_data[RELATIONS]]
        if FORECASTS in doc.user_data:
            result["forecasts"] = [
                quoted(row, FORECAST_ROLES) | {"evidence": list(row.get("evidence", ()))}
                for row in doc.user_data[FORECASTS]
            ]
        return result


def _required(results: Any, key: str, component: str) -> Any:
    if key not in results:
        raise PipelineError(
            f'this Doc has no result from {component}; add it with nlp.add_pipe("{component}")'
        )
    return results[key]
