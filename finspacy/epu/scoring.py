"""Each document's score, from 0 to 1, and the passage that earned it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from finspacy.batch.inputs import OnError, place_of, report
from finspacy.documents import Document
from finspacy.epu.terms import Terms, plain
from finspacy.errors import InputError, PipelineError
from finspacy.lang import check_language, rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.reports.records import UNCERTAIN, Record

LANGUAGE_SAMPLE = 1000  # characters
LONGEST_PASSAGE = 2000


@dataclass
class Passage:
    """A document's most uncertain sentence, at [start, end) of `text`, which has its neighbours too."""

    details: Record
    text: str
    start: int
    end: int
    relations: list[Record] | None  # None until fin_causal has looked


class Scored(NamedTuple):
    line: Record
    score: float
    is_uncertain: bool
    weight: float  # how much uncertainty it voices, which picks the documents to show
    passage: Callable[[], Passage]
    topic: str | None = None  # all of the above is about this topic alone


@dataclass(frozen=True)
class KeywordScorer:
    """Baker, Bloom and Davis: 1 for a document with a term of each list."""

    lang: str
    terms: Terms
    scope: str

    def scored(self, documents: Iterable[Document], on_error: OnError) -> Iterator[Scored]:
        for document in documents:
            try:
                check_language(document.text[:LANGUAGE_SAMPLE], self.lang)
            except InputError:
                try:  # an abstract in another language may come first
                    check_language(document.text, self.lang)
                except InputError as error:
                    report(InputError(f"{place_of(document)}: {error}"), on_error)
                    continue
            yield self._score(vars(document))

    def _score(self, line: Record) -> Scored:
        text = plain(line["text"])
        mentions = len(self.terms.uncertainty.findall(text))
        others = [self.terms.economy, *[self.terms.policy] * (self.scope == "policy")]
        matches = mentions > 0 and all(terms.search(text) for terms in others)
        return Scored(line, float(matches), matches, mentions, lambda: self._passage(line))

    def _passage(self, line: Record) -> Passage:
        bounds = sentence_bounds(line["text"], rules_for(self.lang))
        sentences = (plain(line["text"][start:end]) for start, end in bounds)
        found = [
            (bool(self.terms.uncertainty.search(s)), bool(self.terms.policy.search(s))) for s in sentences
        ]
        return _passage(line | (line.get("results") or {}), bounds, found.index(max(found)))


@dataclass(frozen=True)
class ModelScorer:
    """The share of a document's sentences that fin_uncertainty finds uncertain."""

    terms: Terms
    scope: str

    def score(self, line: Record) -> Scored:
        return self._score(line, self._probabilities(line))

    def score_topics(self, line: Record) -> Iterator[Scored]:
        """An uncertain sentence counts for each topic that it is more likely about than not."""
        if not has_topics(line):
            raise PipelineError(
                "this pipeline's fin_uncertainty has not learnt topics; use the shipped one, or retrain it"
            )
        pairs = list(zip(line["sentences"], self._probabilities(line), strict=True))
        for topic in line["sentences"][0]["topics"]:
            # A sentence's score for a topic is P(uncertain) × P(topic | uncertain).
            about = [s["topics"][topic] / s["uncertainty"] if p >= UNCERTAIN else 0 for s, p in pairs]
            yield self._score(line, about)._replace(topic=topic)

    def _probabilities(self, line: Record) -> list[float]:
        probabilities = [sentence["uncertainty"] for sentence in line["sentences"]]
        if self.scope != "policy":
            return probabilities
        named = [
            bool(self.terms.policy.search(plain(line["text"][start:end]))) for start, end in _bounds(line)
        ]
        return [p * any(named[max(i - 1, 0) : i + 2]) for i, p in enumerate(probabilities)]

    def _score(self, line: Record, probabilities: list[float]) -> Scored:
        # Summing the probabilities would count mere hedges ("may", "likely"), which are far more common.
        total, most = sum(p >= UNCERTAIN for p in probabilities), max(probabilities, default=0)
        return Scored(
            line,
            total / max(len(probabilities), 1),
            most >= UNCERTAIN,
            total + most,
            lambda: _passage(line, _bounds(line), probabilities.index(most)),
        )


def has_topics(results: Record) -> bool:
    return bool(results.get("sentences")) and all("topics" in sentence for sentence in results["sentences"])


def _bounds(line: Record) -> list[tuple[int, int]]:
    return [(sentence["start"], sentence["end"]) for sentence in line["sentences"]]


def _passage(line: Record, bounds: list[tuple[int, int]], best: int) -> Passage:
    start, end = bounds[best][0], min(bounds[best][1], bounds[best][0] + LONGEST_PASSAGE)
    first = max(bounds[max(best - 1, 0)][0], start - LONGEST_PASSAGE)
    last = min(bounds[min(best + 1, len(bounds) - 1)][1], end + LONGEST_PASSAGE)
    details = {key: line.get(key) for key in ("id", "company", "name", "published")}
    relations = touching(line["relations"], start, end) if "relations" in line else None
    return Passage(details, line["text"][first:last], start - first, end - first, relations)


def touching(relations: list[Record], start: int, end: int) -> list[Record]:
    """Those whose effect lies, at least in part, between the offsets."""
    return [r for r in relations if r["effect"]["start"] < end and r["effect"]["end"] > start]
