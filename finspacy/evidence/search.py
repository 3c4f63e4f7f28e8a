"""`why`: the evidence for a reason."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from finspacy.annotations import Evidence
from finspacy.evidence.citing import Answer, cite, in_order
from finspacy.evidence.identity import resolved, unknown_company
from finspacy.evidence.matching import Matches, match
from finspacy.evidence.models import Models, models_for
from finspacy.evidence.pairs import BOOKKEEPING, CAUSE, EFFECT, Pair
from finspacy.evidence.queries import Query, check_query, plain_query
from finspacy.evidence.retrieval import Retrieval
from finspacy.evidence.scope import LOOK_BACK_DAYS, Scope
from finspacy.evidence.store import EvidenceStore, opened
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.ml.cpu import one_thread
from finspacy.ml.weights import SHIPPED

LEAST_SCORE = 0.15
MIN_SIMILARITY = 0.2  # below it the effect has nothing in common with the query, whatever the ranker says
MAX_OPPOSITION = 0.2  # a rise never explains a fall, so a pair that may well move the other way is left out
NAMED = 0.75  # the match strength at which a word counts as present
NAME_RARITY = 0.6
UNNAMED = 0.3  # multiplies the score, for each name in the query that another company's passage lacks
ANY_COMPANY = "no company was given, so this may be another's like-worded result; give it as --company"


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


def explain(
    store: EvidenceStore, text: str, scope: Scope, limit: int, least_score: float, pretrained: str = SHIPPED
) -> Answer[Evidence]:
    text = plain_query(text, store.lang)
    with store.database.transaction(), one_thread():
        retrieval = Retrieval(store.database, scope)
        pairs = [pair for pair in retrieval.like(text) if retrieval.stands(pair)]
        if pairs and not vocabulary_for(store.lang).is_vague(text):
            found = _ranked(models_for(store.lang, pretrained), text, pairs, retrieval, least_score)
            if best := list(islice(found, max(limit, 0))):
                return Answer(best)
        return Answer(no_evidence=retrieval.why_none() or "no passage in the store explains it")


def _ranked(
    models: Models, text: str, pairs: list[Pair], retrieval: Retrieval, least_score: float
) -> Iterator[Evidence]:
    query = Query.read(models, text)
    if not query.words:
        return
    matches = match(models, query, models.with_facts(pairs))
    pairs = matches.pairs
    # The ranker learnt from filings that fin_causal had been trained on, and so saw few doubtful pairs.
    scores = _probabilities(models, matches) * np.sqrt([pair.score for pair in pairs])
    scores *= matches.scope_fit * _aboutness(query, pairs, matches, retrieval.scope)
    usable = (scores > 0) & (scores >= least_score) & (matches.similarity >= MIN_SIMILARITY)
    rows = {
        pairs[i]: i
        for i in np.flatnonzero(usable)
        if not pairs[i].is_bookkeeping
        or _asks_for_bookkeeping(models, query, pairs[i], matches.named[i, :, EFFECT])
    }
    passages = set()
    for pair in in_order({pair: float(scores[i]) for pair, i in rows.items()}):
        passage, i = (pair.source.id, pair.passage[-1]), rows[pair]
        if passage not in passages and not vocabulary_for(models.lang).is_vague(pair.cause_text):
            passages.add(passage)
            yield cite(retrieval, pair, scores[i], matches.similarity[i], matches.relatedness[i])


def _probabilities(models: Models, matches: Matches) -> np.ndarray:
    with torch.inference_mode():
        found = models.ranker(torch.from_numpy(matches.by_word), torch.from_numpy(matches.by_pair))
    return found.numpy() * (matches.opposition <= MAX_OPPOSITION)


def _asks_for_bookkeeping(models: Models, query: Query, pair: Pair, in_effect: np.ndarray) -> bool:
    """By its words, by its facts, or by naming all that the effect is about. `in_effect` is [query word]."""
    glossary = models.lexicon.glossary
    if glossary.has_kind("accounting", (word.text for word in query.words)):
        return True
    if glossary.has_kind("accounting", pair.words[CAUSE]):
        return False
    things = in_effect[query.movements.is_thing > 0.5]
    return any(fact.metric in BOOKKEEPING for fact in query.facts) or (
        things.size > 0 and things.min() > 0.99
    )


def _aboutness(query: Query, pairs: list[Pair], matches: Matches, scope: Scope) -> np.ndarray:
    """[pair]: a penalty for another company's passage that lacks the names in the query."""
    entries = query.entries
    is_name = (
        (query.movements.is_thing > 0.5) & (entries["rarity"] > NAME_RARITY) & np.isnan(entries["figure"])
    )
    is_name &= entries["concept"] == 0
    is_own = [
        scope.company is not None and pair.source.owner in (scope.company, scope.name) for pair in pairs
    ]
    return np.where(is_own, 1, UNNAMED ** (is_name & (matches.named.max(2) < NAMED)).sum(1))
