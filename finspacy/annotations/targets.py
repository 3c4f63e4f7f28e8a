"""What the labels mean for each sentence. Losses and scorers both read these. None means "not labelled"."""

from collections.abc import Iterable

import numpy as np

from finspacy.annotations.schema import TOPICS, Bounds, Labels
from finspacy.errors import InputError

HEDGED = 0.3  # "may" and "likely" sound more uncertain than a fact, but stay below the threshold
SECOND_PASS = 0.25  # the share of the key sentence's weight that goes to a second reading's choice
NEXT_KEY_SENTENCES = 0.25  # the share of the salience that the runners-up divide


def flags(labels: Labels, numbers: Iterable[int]) -> np.ndarray:
    """[sentence]: 1 for the sentences with these numbers, and 0 for the others."""
    values = np.zeros(len(labels["sentences"]))
    for number in numbers if isinstance(numbers, Iterable) else [None]:
        if not isinstance(number, int) or not 0 <= number < len(values):
            raise InputError(f"{numbers!r} is no list of sentence numbers from 0 to {len(values) - 1}")
        values[number] = 1
    return values


def polarity(labels: Labels) -> np.ndarray | None:
    """[3], for the whole text."""
    if "polarity" in labels:
        return np.array(labels["polarity"], dtype=float)
    return np.eye(3)[1 - int(np.sign(labels["stance"]))] if "stance" in labels else None


def salience(labels: Labels) -> np.ndarray | None:
    """[sentence], adding up to 1."""
    if "salience_scores" in labels:
        return np.array(labels["salience_scores"], dtype=float)
    if "key_sentence" not in labels:
        return None
    key = labels["key_sentence"]
    weights = (1 - SECOND_PASS) * flags(labels, [key])
    weights[labels.get("second_pass", key)] += SECOND_PASS
    if others := set(labels.get("next_key_sentences", ())) - {key}:
        return (1 - NEXT_KEY_SENTENCES) * weights + NEXT_KEY_SENTENCES * flags(labels, others) / len(others)
    return weights


def routine(labels: Labels) -> np.ndarray | None:
    return flags(labels, labels["routine"]) if "routine" in labels else None


def uncertainty(labels: Labels) -> np.ndarray | None:
    if "uncertainty_scores" in labels:
        return np.array(labels["uncertainty_scores"], dtype=float)
    if "uncertain" not in labels:
        return None
    return np.maximum(flags(labels, labels["uncertain"]), HEDGED * flags(labels, labels.get("hedged", ())))


def topics(labels: Labels) -> np.ndarray | None:
    """[sentence, topic]. It is NaN for a sentence that is not uncertain."""
    if "topics" not in labels:
        return None
    values = np.full((len(labels["sentences"]), len(TOPICS)), np.nan)
    values[[*labels.get("uncertain", ()), *(sentence for sentence, _ in labels["topics"])]] = 0
    for sentence, topic in labels["topics"]:
        values[sentence, TOPICS.index(topic)] = 1
    return values


def forecast(labels: Labels) -> np.ndarray | None:
    """[sentence]: whether it holds a forecast, where the sentences were labelled one by one."""
    if "forecast_scores" in labels:
        return np.array(labels["forecast_scores"], dtype=float)
    if "forecast" not in labels and "other_forecasts" not in labels:
        return None
    starts = [row["forecast"][0] for row in labels.get("forecasts", ())]
    holders = [i for i, (a, b) in enumerate(labels["sentences"]) if any(a <= start < b for start in starts)]
    return flags(labels, [*holders, *labels.get("forecast", ()), *labels.get("other_forecasts", ())])


def clues(labels: Labels) -> list[Bounds] | None:
    if "clues" not in labels and "relations" not in labels:
        return None
    of_relations = [clue for relation in labels.get("relations", ()) if (clue := relation.get("clue"))]
    return of_relations + [clue for clue in labels.get("clues", ()) if clue not in of_relations]
