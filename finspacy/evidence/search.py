"""`why`: the evidence for a reason."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from finspacy.annotations import Evidence
from finspacy.errors import InputError
from finspacy.evidence.citing import cite
from finspacy.evidence.identity import resolved, unknown_company
from finspacy.evidence.matching import match
from finspacy.evidence.pairs import Pair
from finspacy.evidence.phrases import PhraseReader
from finspacy.evidence.ranking import ranker_for, reader_for
from finspacy.evidence.retrieval import candidates, standing, why_none
from finspacy.evidence.scope import DAY, LOOK_BACK_DAYS, Scope
from finspacy.evidence.store import EvidenceStore, opened
from finspacy.lang import check_language
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.ml.weights import SHIPPED

LEAST_SCORE = 0.2
LEAST_SIMILARITY = 0.2  # below it the effect has nothing in common with the query, whatever the ranker says
UNNAMED = 0.3  # of the score is left, for each name in the query that a document lacks
HALF_LIFE_DAYS = 90  # evidence of the quarter before must be twice as likely to come first
LONGEST_QUERY = 1_000
ANY_COMPANY = "no company was given, so this may be another's like-worded result; give its code as --company"
Found = TypeVar("Found", bound=Evidence)


class Answer(list[Found]):
    """Best first. When it is empty, `no_evidence` says why; `caution`, why it may be another company's."""

    def __init__(
        self, found: Iterable[Found] = (), no_evidence: str | None = None, caution: str | None = None
    ):
        super().__init__(found)
        self.no_evidence, self.caution = no_evidence, caution


def why(
    store: EvidenceStore | str | Path,
    text: str,
    company: object = None,
    as_of: object = None,
    days: int | None = LOOK_BACK_DAYS,
    limit: int = 3,
    least_score: float = LEAST_SCORE,
) -> Answer[Evidence]:
    """The causes that explain `text`. Without a company it searches all; without a date, all up to now."""
    with opened(store) as open_store:
        check_query(text, open_store.lang, limit)
        scope = resolved(open_store.database, Scope.of_query(company, as_of, days))
        if answer := explain(open_store, text, scope, limit, least_score):
            answer.caution = unknown_company(open_store.database, scope) if scope.company else ANY_COMPANY
        return answer


def check_query(text: str, lang: str, limit: int) -> None:
    if limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if not text.strip():
        raise InputError("the query is empty")
    if len(text) > LONGEST_QUERY:
        raise InputError(
            f"the query is longer than {LONGEST_QUERY:,} characters; for a whole note, use brief"
        )
    check_language(text, lang)


def explain(
    store: EvidenceStore, text: str, scope: Scope, limit: int, least_score: float, pretrained: str = SHIPPED
) -> Answer[Evidence]:
    query = plain_query(text, store.lang)
    is_vague = vocabulary_for(store.lang).is_vague
    pairs = [
        pair for pair in candidates(store.database, scope, query, "effect") if not is_vague(pair.cause_text)
    ]
    pairs = standing(store.database, scope, pairs)
    if pairs and not is_vague(query):
        found = _ranked(query, pairs, scope, least_score, store.lang, pretrained)
        if best := list(islice(found, max(limit, 0))):
            return Answer(best)
    return Answer(no_evidence=why_none(store.database, scope) or "no passage in the store explains it")


def _ranked(
    query: str, pairs: list[Pair], scope: Scope, least_score: float, lang: str, pretrained: str
) -> Iterator[Evidence]:
    reader = reader_for(lang, pretrained)
    matches = match(reader, query, pairs)
    if matches is None:
        return
    chances = ranker_for(lang, pretrained).chances(matches) * _aboutness(reader, query, pairs, scope)
    usable = (chances > 0) & (chances >= least_score) & (matches.similarity >= LEAST_SIMILARITY)
    rows = {pairs[i]: i for i in np.flatnonzero(usable)}
    for pair in shortlist({pair: float(chances[i]) for pair, i in rows.items()}):
        i = rows[pair]
        yield cite(pair, float(chances[i]), float(matches.similarity[i]), float(matches.relatedness[i]))


def _aboutness(reader: PhraseReader, query: str, pairs: list[Pair], scope: Scope) -> np.ndarray:
    """The ranker learnt within one company. Another's document must at least name the query's subject."""
    names = reader.names_in(query)
    weights = {}
    for source in {pair.source for pair in pairs}:
        is_own = scope.company is not None and (source.company or source.details.get("name"))
        text = "" if is_own or not names else reader.vocabulary.fold(source.text)
        weights[source] = 1.0 if is_own else UNNAMED ** sum(name not in text for name in names)
    return np.array([weights[pair.source] for pair in pairs])


def plain_query(text: str, lang: str) -> str:
    vocabulary = vocabulary_for(lang)
    return vocabulary.question.sub("", vocabulary.fold(text).strip()).strip() or text.strip()


def shortlist(scores: dict[Pair, float]) -> list[Pair]:
    """Best first, favouring the latest, with each passage once."""
    moments = [pair.source.moment for pair in scores if pair.source.moment is not None] or [0.0]
    oldest, newest = min(moments), max(moments)

    def merit(pair: Pair) -> float:
        age = (newest - (oldest if pair.source.moment is None else pair.source.moment)) / DAY
        return scores[pair] * 0.5 ** (age / HALF_LIFE_DAYS)

    copies: dict[str, list[Pair]] = {}
    for pair in sorted(scores, key=lambda p: (bool(p.source.company), p.source.moment or 0, scores[p]))[::-1]:
        kept = copies.setdefault(pair.wording, [])
        if not any(map(pair.repeats, kept)):
            kept.append(pair)
    passages: dict[tuple[str, int], Pair] = {}
    for pair in sorted((pair for kept in copies.values() for pair in kept), key=merit, reverse=True):
        passages.setdefault((pair.source.id, pair.passage[-1]), pair)
    return list(passages.values())
