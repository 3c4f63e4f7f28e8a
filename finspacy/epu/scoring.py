"""Each document's score, from 0 to 1, and the passage that earned it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from finspacy.batch.inputs import OnError, place_of, report
from finspacy.documents import Document
from finspacy.epu.terms import Terms, plain
from finspacy.errors import InputError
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
        bounds = [(sentence["start"], sentence["end"]) for sentence in line["sentences"]]
        chances = [sentence["uncertainty"] for sentence in line["sentences"]]
        if self.scope == "policy":
            named = [bool(self.terms.policy.search(plain(line["text"][start:end]))) for start, end in bounds]
            chances = [chance * any(named[max(i - 1, 0) : i + 2]) for i, chance in enumerate(chances)]
        # Summing the chances would count mere hedges ("may", "likely"), which are far more common.
        total, most = sum(chance >= UNCERTAIN for chance in chances), max(chances, default=0)
        return Scored(
            line,
            total / max(len(chances), 1),
            most >= UNCERTAIN,
            total,
            lambda: _passage(line, bounds, chances.index(most)),
        )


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
