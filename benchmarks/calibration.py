"""Whether a score of 0.9 is right nine times in ten: each answer's score, and whether it was right."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.training import Example

from finspacy.results import (
    CLUE_SCORES,
    CLUES,
    FORECAST_FLAGS,
    FORECASTS,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    UNCERTAINTY,
)
from finspacy.scorers import contains_middle, same_clue, same_pair, score_salience, sentences_of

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
        wanted, doc = example.reference.user_data[RELATIONS], example.predicted
        for clue, score in zip(doc.spans[CLUES], doc.user_data[CLUE_SCORES], strict=True):
            yield score, any(same_clue(gold["clue"], (clue.start_char, clue.end_char)) for gold in wanted)


def relations(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        for ours in example.predicted.user_data[RELATIONS]:
            yield (
                ours["score"],
                any(same_pair(gold, ours) for gold in example.reference.user_data[RELATIONS]),
            )


def forecasts(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        flagged = sentences_of(example.reference, example.reference.user_data[FORECAST_FLAGS])
        for ours in example.predicted.user_data[FORECASTS]:
            yield ours["score"], any(contains_middle(sentence, ours["forecast"]) for sentence in flagged)


def uncertain_sentences(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        flagged, doc = (
            sentences_of(example.reference, example.reference.user_data[UNCERTAINTY]),
            example.predicted,
        )
        for ours, score in zip(sentences_of(doc), doc.user_data[UNCERTAINTY], strict=True):
            yield score, any(contains_middle(sentence, ours) for sentence in flagged)


def polarities(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        guess = max(POLARITIES, key=example.predicted.cats.__getitem__)
        yield example.predicted.cats[guess], bool(example.reference.cats[guess])


def key_sentences(examples: Iterable[Example]) -> Iterator[tuple[float, bool]]:
    for example in examples:
        if (right := score_salience([example])["key_sentence_accuracy"]) is not None:
            yield max(example.predicted.user_data[SALIENCE]), bool(right)
