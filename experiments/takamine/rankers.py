"""The baselines of evidence ranking. Each gives its variants, for dev to choose among."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rank_bm25 import BM25Plus
from sklearn.metrics.pairwise import cosine_similarity

from experiments.takamine.encoder import FrozenEncoder
from finspacy.evidence.matching import match
from finspacy.evidence.models import models_for
from finspacy.evidence.pairs import Pair
from finspacy.evidence.queries import Query, plain_query
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.ml.weights import SHIPPED

Ranking = Callable[[str, list[Pair]], np.ndarray]  # a score for each pair, given a reason
Field = Callable[[Pair], str]

FIELDS: tuple[Field, ...] = (
    lambda pair: pair.effect_text,
    lambda pair: pair.topic_text,
    lambda pair: f"{pair.cause_text} {pair.effect_text}",
    lambda pair: f"{pair.cause_text} {pair.topic_text}",
)


def papers_rankings() -> dict[str, list[Ranking]]:
    def rank(share: float, reason: str, pairs: list[Pair]) -> np.ndarray:
        models = models_for("ja", SHIPPED)
        if not (query := Query.read(models, plain_query(reason, "ja"))).words:
            return np.zeros(len(pairs))
        matches = match(models, query, pairs, len(pairs))
        return share * matches.similarity + (1 - share) * matches.relatedness

    shares = {"Similarity alone": [1.0], "Relatedness alone": [0.0], "Both": [0.3, 0.5, 0.7, 0.9]}
    return {name: [partial(rank, share) for share in shares[name]] for name in shares}


def bm25(lang: str = "ja") -> list[Ranking]:
    vocabulary = vocabulary_for(lang)

    def rank(field: Field, reason: str, pairs: list[Pair]) -> np.ndarray:
        query, *texts = (vocabulary.terms(vocabulary.fold(text)) for text in (reason, *map(field, pairs)))
        # With no delta this is plain BM25, with an idf that stays positive among so few texts.
        return BM25Plus(texts, delta=0).get_scores(query)

    return [partial(rank, field) for field in FIELDS]


def sentence_encoder(encoder: FrozenEncoder) -> list[Ranking]:
    known: dict[str, np.ndarray] = {}

    def rank(field: Field, reason: str, pairs: list[Pair]) -> np.ndarray:
        texts = [reason, *map(field, pairs)]
        if new := sorted(set(texts) - set(known)):
            known.update(zip(new, encoder.sentence_vectors(new), strict=True))
        return cosine_similarity([known[reason]], [known[text] for text in texts[1:]])[0]

    return [partial(rank, field) for field in FIELDS]
