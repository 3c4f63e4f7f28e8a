"""How well a query's words match each part of each pair: with `agreement`, the ranker's input."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from finspacy.evidence.agreement import agreement
from finspacy.evidence.lexicon import LETTER_BUCKETS, Lexicon
from finspacy.evidence.models import Models
from finspacy.evidence.pairs import AFTER, CAUSE, EARLIER, EFFECT, FIELDS, HEADING, PREVIOUS, Fact, Pair
from finspacy.evidence.queries import Query
from finspacy.evidence.words import split

SCOPE = len(FIELDS)  # a further field: the segment that the pair's facts are about
# The ways in which two words can be alike.
CHANNELS = SAME, LETTERS, CONCEPT, FIGURE, VECTOR = range(5)
CLOSEST = 20
NEAR_VECTOR = 0.7
OTHER_SCOPE, NO_SCOPE = 0.1, 0.4  # multiply the score, where a pair does not name the query's segment


class Matches(NamedTuple):
    pairs: list[Pair]
    by_word: np.ndarray  # [pair, query word, feature]
    by_pair: np.ndarray  # [pair, feature]
    opposition: np.ndarray  # [pair]: how surely it moves the other way than the query
    named: np.ndarray  # [pair, query word, field]: how plainly the field has the word
    scope_fit: np.ndarray  # [pair]: below 1 where it is about another segment than the query
    similarity: np.ndarray  # [pair]; Takamine §5: of the query to the effect
    relatedness: np.ndarray  # and to the cause


def match(models: Models, query: Query, pairs: list[Pair], most: int = CLOSEST) -> Matches:
    """For the `most` pairs that are closest to the query, which must have a word."""
    fields = [field for pair in pairs for field in (*pair.words, _scope_words(pair.facts, models.lang))]
    words = list(chain.from_iterable(fields))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    entries = models.lexicon.entries(numbers)
    likeness = _likeness(models.lexicon, query.entries, entries)
    occurrences = torch.from_numpy(np.fromiter(map(numbers.__getitem__, words), np.int64, len(words)))
    starts = torch.from_numpy(np.cumsum([0, *map(len, fields[:-1])]))

    def over_fields(values: np.ndarray, mode: str) -> np.ndarray:
        """From [word, ...] to [pair, field, ...]"""
        pooled = embedding_bag(occurrences, torch.from_numpy(values).flatten(1), starts, mode=mode)
        return pooled.numpy().reshape(len(pairs), SCOPE + 1, *values.shape[1:])

    best = over_fields(likeness, "max").swapaxes(1, 2)  # [pair, query word, field, channel]
    # How much of a field the query accounts for, in each channel.
    weights = entries["rarity"][:, None] ** 2
    sums = over_fields(np.hstack([weights * likeness.max(1), weights]), "sum")[
        :, [EFFECT, CAUSE, HEADING, SCOPE]
    ]
    covered = (sums[..., :-1] / (sums[..., -1:] + 0.3)).reshape(len(pairs), -1)
    rarity = query.entries["rarity"] / query.entries["rarity"].sum()
    alike = best[..., [SAME, CONCEPT, VECTOR]].max(3)
    closeness = np.einsum("pwf,w->fp", alike, rarity)
    # Reading directions and facts costs most, so only the closest go on.
    kept = np.sort((-closeness[EFFECT] - 2 * alike.max(2) @ rarity).argsort(kind="stable")[:most])
    by_word, scope_fit = _by_word(best, query, pairs)[kept], _scope_fit(models, query, pairs, best)[kept]
    pairs, named = [pairs[i] for i in kept], best[kept][..., [SAME, LETTERS, CONCEPT]].max(3)
    agreed, opposition = agreement(models, query, pairs, named)
    forms = [_form(pair) for pair in pairs]
    by_pair = np.hstack([covered[kept], agreed, opposition[:, None], forms], dtype=np.float32)
    return Matches(
        pairs, by_word, by_pair, opposition, named, scope_fit, *closeness[[EFFECT, CAUSE]][:, kept]
    )


def _scope_words(facts: list[Fact], lang: str) -> list[str]:
    scopes = dict.fromkeys(fact.scope for fact in facts if fact.scope)
    return [word.text for scope in scopes for word in split(scope, lang) if word.is_content]


def _scope_fit(models: Models, query: Query, pairs: list[Pair], best: np.ndarray) -> np.ndarray:
    """A query about a segment wants a pair that names it. The ranker alone lets a like result pass."""
    glossary = models.lexicon.glossary
    names = {w for w in _scope_words(query.facts, models.lang) if not glossary.has_kind("unit", [w])}
    if not (places := [i for i, word in enumerate(query.words) if word.text in names]):
        return np.ones(len(pairs))
    channels = best[:, places].max(1)  # [pair, field, channel]
    is_named = (channels[..., [SAME, LETTERS, CONCEPT]].max(2) >= 0.5) | (
        channels[..., VECTOR] >= NEAR_VECTOR
    )
    fits = np.delete(is_named, [PREVIOUS, EARLIER], 1).any(1)
    if not fits.any():  # the sentences before may name it, unless it has a pair of its own
        fits = is_named.any(1)
    has_scope = [any(fact.scope for fact in pair.facts) for pair in pairs]
    return np.where(fits, 1, np.where(has_scope, OTHER_SCOPE, NO_SCOPE))


def _likeness(lexicon: Lexicon, asked: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """[word, query word, channel]"""
    shares = np.zeros((LETTER_BUCKETS, len(asked)), np.float32)  # of each query word, for each letter
    shares[asked["letters"], np.arange(len(asked))[:, None]] = 1 / (asked["letters"] > 0).sum(1)[:, None]
    shares[0] = 0
    channels = [
        entries["key"][:, None] == asked["key"],
        shares[entries["letters"].T].sum(0),
        lexicon.kinship[:, asked["concept"]][entries["concept"]],
        np.fmax(np.exp(-12 * abs(entries["figure"][:, None] - asked["figure"])), 0),
        lexicon.vectors(entries) @ lexicon.vectors(asked).T,
    ]
    return np.stack(channels, 2, dtype=np.float32)


def _by_word(best: np.ndarray, query: Query, pairs: list[Pair]) -> np.ndarray:
    """With how the document's other pairs match: a word that fits elsewhere names another segment."""
    anywhere = best.max(2)  # [pair, query word, channel]
    closely = best[:, :, [EFFECT, HEADING, SCOPE]].max(2)
    own = np.concatenate([anywhere, best[:, :, EFFECT], closely], 2)
    _, documents, counts = np.unique([p.source.id for p in pairs], return_inverse=True, return_counts=True)
    order, firsts = documents.argsort(), counts.cumsum() - counts
    shortfall = np.maximum.reduceat(own[order], firsts)[documents] - own
    commonness = (np.add.reduceat(anywhere[order, :, SAME], firsts) / (counts[:, None] + 2))[documents]
    entries, movements = query.entries, query.movements
    traits = [entries["rarity"], entries["concept"] > 0, np.isfinite(entries["figure"]), movements.is_thing]
    parts = [
        best.reshape(*best.shape[:2], -1),
        anywhere,
        shortfall,
        commonness[:, :, None],
        np.broadcast_to(np.stack(traits, 1), (len(pairs), len(entries), len(traits))),
    ]
    return np.concatenate(parts, 2, dtype=np.float32)


class Form(NamedTuple):
    """What makes a pair likelier to be right, whatever the query."""

    score: float
    has_no_clue: bool
    has_subject: bool
    distance: float  # from the cause to the effect
    ends_sentence: bool
    cause_length: float
    effect_length: float
    has_heading: bool


def _form(pair: Pair) -> Form:
    cause, effect = pair.cause, pair.effect
    return Form(
        pair.score,
        pair.clue is None,
        pair.subject is not None,
        min(max(effect[0] - cause[1], cause[0] - effect[1], 0), 60) / 30,
        not pair.words[AFTER],
        math.log1p(cause[1] - cause[0]) / 3,
        math.log1p(effect[1] - effect[0]) / 3,
        bool(pair.words[HEADING]),
    )
