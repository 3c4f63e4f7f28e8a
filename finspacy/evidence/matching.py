"""How well a query matches each part of each pair: the ranker's input."""

from typing import NamedTuple

import numpy as np

from finspacy.evidence.pairs import Bounds, Pair
from finspacy.evidence.phrases import ContentWords, Phrase, PhraseReader

FIELDS = EFFECT, CAUSE, BEFORE, AFTER, PREVIOUS, EARLIER, HEADING, OUTER_HEADING = range(8)
CHANNELS = SAME, LETTERS, CONCEPT, FIGURE, MEANING, USAGE = range(6)


class Matches(NamedTuple):
    by_word: np.ndarray  # [pair, query word, feature]
    by_pair: np.ndarray  # [pair, feature]
    opposed: np.ndarray  # one plainly rises and the other plainly falls
    similarity: np.ndarray  # Takamine §5: of the query to the effect
    relatedness: np.ndarray  # and to the cause


def sentences_of(pair: Pair) -> list[int]:
    return [*pair.passage, *pair.context, *pair.headings]


def span_in(phrases: dict[str, Phrase], pair: Pair, span: Bounds) -> tuple[Phrase, Bounds]:
    index = pair.source.sentence_at(span[0])
    offset = pair.source.sentences[index][0]
    return phrases[pair.source.sentence(index)], (span[0] - offset, span[1] - offset)


def match(reader: PhraseReader, query: str, pairs: list[Pair]) -> Matches | None:
    """None if the query has no content word."""
    phrases = reader.read([query, *(pair.source.sentence(i) for pair in pairs for i in sentences_of(pair))])
    asked = phrases[query].words
    if not len(asked.keys):
        return None
    likeness = {text: _likeness(asked, phrase.words) for text, phrase in phrases.items()}
    best = np.zeros((len(pairs), len(asked.keys), len(FIELDS), len(CHANNELS)), dtype=np.float32)
    covered = []
    for row, pair in enumerate(pairs):
        texts = [pair.source.sentence(i) for i in sentences_of(pair)]
        alike = np.concatenate([likeness[text] for text in texts])
        fields = _fields(pair, [phrases[text].words for text in texts])
        np.maximum.at(best[row].transpose(1, 0, 2), fields, alike)
        rarity = np.concatenate([phrases[text].words.rarity for text in texts])
        weights = np.equal.outer([EFFECT, CAUSE, HEADING], fields) * rarity
        covered.append((weights @ alike.max(1) / (weights.sum(1, keepdims=True) + 0.3)).ravel())
    spans = [span_in(phrases, pair, span) for pair in pairs for span in (pair.effect, pair.cause)]
    tones = reader.tones([(phrases[query], (0, len(query))), *spans])
    shapes, opposed = _shapes(reader, query, pairs)
    tone, theirs = tones[0], tones[1:].reshape(len(pairs), 2, 3)
    sides = (theirs[:, :, 0] - theirs[:, :, 2]) * (tone[0] - tone[2])
    by_pair = np.hstack([covered, shapes, sides, theirs[:, :, 1], np.full((len(pairs), 1), tone[1])])
    closeness = np.einsum(
        "pwf,w->pf", best[..., [SAME, CONCEPT, MEANING]].max(3), asked.rarity / asked.rarity.sum()
    )
    return Matches(
        _by_word(best, asked, pairs), by_pair.astype(np.float32), opposed, *closeness.T[[EFFECT, CAUSE]]
    )


def _likeness(asked: ContentWords, words: ContentWords) -> np.ndarray:
    """[word, query word, channel]"""
    channels = [
        words.keys[:, None] == asked.keys,
        words.letters @ asked.letters.T / asked.letters.sum(1),
        words.concepts @ asked.concepts.T / np.maximum(asked.concepts.sum(1), 1),
        np.nan_to_num(np.exp(-12 * abs(words.figures[:, None] - asked.figures))),
        words.meanings @ asked.meanings.T,
        words.usages @ asked.usages.T,
    ]
    return np.stack(channels, 2, dtype=np.float32)


def _fields(pair: Pair, sentences: list[ContentWords]) -> np.ndarray:
    """The field of each word of `sentences_of(pair)`."""
    kinds = [AFTER] * len(pair.passage) + [EARLIER] * len(pair.context) + [HEADING, OUTER_HEADING]
    if pair.context:
        kinds[len(pair.passage) + len(pair.context) - 1] = PREVIOUS
    fields = np.repeat(kinds[: len(sentences)], [len(words.keys) for words in sentences])
    starts = np.concatenate(
        [w.starts + pair.source.sentences[i][0] for i, w in zip(pair.passage, sentences, strict=False)]
    )
    parts = (
        (BEFORE, (0, pair.effect[0])),
        (CAUSE, pair.cause),
        (EFFECT, pair.effect),
        (EFFECT, pair.subject),
    )
    for field, span in parts:
        if span:
            fields[: len(starts)][(starts >= span[0]) & (starts < span[1])] = field
    return fields


def _by_word(best: np.ndarray, asked: ContentWords, pairs: list[Pair]) -> np.ndarray:
    """With how the document's other pairs match: a word that fits elsewhere names another segment."""
    anywhere = best.max(2)
    rivals = np.zeros((*anywhere.shape[:2], 2 * len(CHANNELS) + 1), dtype=np.float32)
    documents = np.array([pair.source.id for pair in pairs])
    for document in set(documents):
        own = documents == document
        top = anywhere[own].max(0)
        effects = best[own, :, EFFECT]
        common = (anywhere[own, :, SAME].sum(0) / (own.sum() + 2))[:, None]
        gaps = [
            top - anywhere[own],
            effects.max(0) - effects,
            np.broadcast_to(common, (own.sum(), *common.shape)),
        ]
        rivals[own] = np.concatenate(gaps, 2)
    traits = np.stack([asked.rarity, asked.concepts.any(1), np.isfinite(asked.figures)], 1)
    parts = [
        best.reshape(*best.shape[:2], -1),
        anywhere,
        rivals,
        np.broadcast_to(traits, (len(pairs), *traits.shape)),
    ]
    return np.concatenate(parts, 2, dtype=np.float32)


def _shapes(reader: PhraseReader, query: str, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's own form, and its direction beside the query's."""
    vocabulary = reader.vocabulary

    def summary(text: str) -> tuple[int, bool, bool, set[str]]:
        folded = vocabulary.fold(text)
        results = {concept.name for concept in vocabulary.concepts_in(folded) if concept.kind != "market"}
        return (
            vocabulary.direction(folded),
            bool(vocabulary.rise.search(folded)),
            bool(vocabulary.fall.search(folded)),
            results,
        )

    direction, _, _, wanted = summary(query)
    rows = []
    for pair in pairs:
        moves, rises, falls, results = summary(pair.effect_text)
        sentence_end = pair.source.sentences[pair.source.sentence_at(pair.effect[0])][1]
        rows.append(
            [
                direction * moves < 0,
                direction * moves > 0,
                (direction > 0 and rises) or (direction < 0 and falls),
                direction * vocabulary.direction(vocabulary.fold(pair.cause_text)),
                len(wanted & results) / 2,
                len(wanted - results) / 2,
                min(len(results - wanted), 4) / 2,
                pair.score,
                pair.clue is None,
                pair.subject is not None,
                len(pair.passage) > 1,
                sentence_end - pair.effect[1] < 3,
                np.log(pair.cause[1] - pair.cause[0]) / 3,
                np.log(pair.effect[1] - pair.effect[0]) / 3,
                bool(pair.headings),
            ]
        )
    shapes = np.array(rows, dtype=np.float32)
    return shapes, shapes[:, 0] > 0
