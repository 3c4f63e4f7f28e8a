"""Whether a score of 0.9 is right nine times in ten: each answer's score, and whether it was right."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.training import Example

from finspacy.annotations import (
    CLUE_SCORES,
    CLUES,
    FORECASTS,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    UNCERTAINTY,
    get_labels,
    sentence_offsets,
    targets,
)
from finspacy.scorers import contains_middle, flagged, same_clue, same_pair, score_salience

Answers = Iterable[tuple[float, bool]]
EDGES = (0.3, 0.5, 0.7, 0.9)
HEADER = ["Score of", *(f"{low:g} to {high:g}" for low, high in zip((0, *EDGES), (*EDGES, 1), strict=True))]


def by_band(answers: Answers) -> list[str]:
    scores, right = np.array(list(answers), dtype=float).reshape(-1, 2).T
    bands = np.digitize(scores, EDGES)
    return [
        f"{scores[held].mean():.2f} → {right[held].mean():.2f} ({held.sum():,})" if held.any() else ""
        for held in (bands == band for band in range(len(EDGES) + 1))
    ]


def clues(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        wanted, doc = get_labels(example.reference)["relations"], example.predicted
        for clue, score in zip(doc.spans[CLUES], doc.user_data[CLUE_SCORES], strict=True):
            yield score, any(same_clue(gold.get("clue"), (clue.start_char, clue.end_char)) for gold in wanted)


def relations(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        for ours in example.predicted.user_data[RELATIONS]:
            yield (
                ours["score"],
                any(same_pair(gold, ours) for gold in get_labels(example.reference)["relations"]),
            )


def forecasts(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        labels = get_labels(example.reference)
        wanted = flagged(labels["sentences"], targets.forecast(labels))
        for ours in example.predicted.user_data[FORECASTS]:
            yield ours["score"], any(contains_middle(sentence, ours["forecast"]) for sentence in wanted)


def uncertain_sentences(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        labels, doc = get_labels(example.reference), example.predicted
        wanted = flagged(labels["sentences"], targets.uncertainty(labels))
        for ours, score in zip(sentence_offsets(doc), doc.user_data[UNCERTAINTY], strict=True):
            yield score, any(contains_middle(sentence, ours) for sentence in wanted)


def polarities(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        guess = max(POLARITIES, key=example.predicted.cats.__getitem__)
        yield (
            example.predicted.cats[guess],
            bool(targets.polarity(get_labels(example.reference))[POLARITIES.index(guess)]),
        )


def key_sentences(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        if (right := score_salience([example])["key_sentence_accuracy"]) is not None:
            yield max(example.predicted.user_data[SALIENCE]), bool(right)
