"""The measures of docs/accuracy.md, over Examples. A measure with no labels is None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from finspacy.results import (
    CLUES,
    FORECAST_FLAGS,
    FORECASTS,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    SENTENCES,
    UNCERTAINTY,
)

Bounds = Sequence[int]
Scores = dict[str, float | None]
CLUE_SLACK = 8  # characters by which a predicted clue may be longer than the labelled one


def overlap(a: Bounds | None, b: Bounds | None) -> int:
    return max(0, min(a[1], b[1]) - max(a[0], b[0])) if a and b else 0


def size(span: Bounds | None) -> int:
    return span[1] - span[0] if span else 0


def agree(a: Bounds | None, b: Bounds | None) -> bool:
    """They share at least half of their union."""
    return 3 * overlap(a, b) >= size(a) + size(b) > 0


def contains_middle(sentence: Bounds, span: Bounds) -> bool:
    return 2 * sentence[0] <= span[0] + span[1] < 2 * sentence[1]


class Ratios:
    def __init__(self, *names: str):
        self.sums: dict[str, np.ndarray] = defaultdict(
            lambda: np.zeros(2), {name: np.zeros(2) for name in names}
        )

    def add(self, name: str, hits: float, cases: float = 1) -> None:
        self.sums[name] += (hits, cases)

    def match(self, name: str, gold: Sequence, predicted: Sequence, same: Callable[[Any, Any], Any]) -> None:
        """Count towards an F1, pairing one to one."""
        free = set(range(len(predicted)))
        for item in gold:
            free.discard(next((i for i in sorted(free) if same(item, predicted[i])), -1))
        self.add(name, 2 * (len(predicted) - len(free)), len(gold) + len(predicted))

    def scores(self) -> Scores:
        return {name: float(hits / cases) if cases else None for name, (hits, cases) in self.sums.items()}


def sentences_of(doc: Doc, values: Sequence[float | None] | None = None) -> list[Bounds]:
    """All the sentences, or those whose value is 0.5 or more."""
    bounds: list[Bounds] = [(span.start_char, span.end_char) for span in doc.spans[SENTENCES]]
    return (
        bounds
        if values is None
        else [b for b, value in zip(bounds, values, strict=True) if (value or 0) >= 0.5]
    )


def _pairs(examples: Iterable[Example], key: str) -> Iterable[tuple[Doc, Doc]]:
    return (
        (example.reference, example.predicted) for example in examples if key in example.reference.user_data
    )


def score_clues(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("clue_f1")
    for gold, ours in _pairs(examples, RELATIONS):
        wanted = [relation["clue"] for relation in gold.user_data[RELATIONS] if relation["clue"]]
        found = [(clue.start_char, clue.end_char) for clue in ours.spans[CLUES]]
        ratios.match("clue_f1", wanted, found, same_clue)
    return ratios.scores()


def same_clue(gold: Bounds, ours: Bounds) -> bool:
    return overlap(gold, ours) > 0 and size(ours) <= size(gold) + CLUE_SLACK


def same_pair(gold: dict[str, Any], ours: dict[str, Any]) -> bool:
    return agree(gold["cause"], ours["cause"]) and agree(gold["effect"], ours["effect"])


def score_causal(examples: Iterable[Example], **_: Any) -> Scores:
    measures: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
        "relation_clue_f1": ("clue", lambda g, o: same_clue(g["clue"], o["clue"])),
        "pair_f1": ("cause", same_pair),
        "pair_exact_f1": ("cause", lambda g, o: (*g["cause"], *g["effect"]) == (*o["cause"], *o["effect"])),
        "subject_f1": ("subject", lambda g, o: same_pair(g, o) and agree(g["subject"], o["subject"])),
    }
    ratios = Ratios(*measures)
    for docs in _pairs(examples, RELATIONS):
        for name, (role, same) in measures.items():
            gold, ours = (
                [relation for relation in doc.user_data[RELATIONS] if relation[role]] for doc in docs
            )
            ratios.match(name, gold, ours, same)
    return ratios.scores()


def score_uncertainty(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("uncertain_f1")
    for example in examples:
        gold, ours = example.reference, example.predicted
        if UNCERTAINTY in gold.user_data:
            wanted, found = (sentences_of(doc, doc.user_data[UNCERTAINTY]) for doc in (gold, ours))
            ratios.match("uncertain_f1", wanted, found, contains_middle)
        elif UNCERTAINTY in gold.cats:
            truth, guess = gold.cats[UNCERTAINTY] >= 0.5, max(ours.user_data[UNCERTAINTY], default=0) >= 0.5
            ratios.add("uncertain_f1", 2 * (truth and guess), truth + guess)
    return ratios.scores()


def score_salience(examples: Iterable[Example], **_: Any) -> Scores:
    ratios, classes = Ratios("key_sentence_accuracy", "polarity_accuracy"), Ratios()
    for example in examples:
        gold, ours = example.reference, example.predicted
        if gold.user_data.get(SALIENCE) and ours.user_data[SALIENCE]:
            wanted, found = (sentences_of(doc)[np.argmax(doc.user_data[SALIENCE])] for doc in (gold, ours))
            ratios.add("key_sentence_accuracy", contains_middle(wanted, found))
        if POLARITIES[0] in gold.cats:
            truth, guess = (max(POLARITIES, key=doc.cats.__getitem__) for doc in (gold, ours))
            classes.add(truth, truth == guess)
            classes.add(guess, truth == guess)
            positive, neutral, negative = POLARITIES
            if truth != neutral:
                ratios.add("polarity_accuracy", truth == max(positive, negative, key=ours.cats.__getitem__))
    each = [score or 0.0 for score in classes.scores().values()]
    return ratios.scores() | {"polarity_macro_f1": sum(each) / len(each) if each else None}


def score_forecasts(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("forecast_sentence_f1", "forecast_f1", "reason_f1", "reason_em")
    for example in examples:
        gold, found = example.reference, example.predicted.user_data[FORECASTS]
        flagged = (
            sentences_of(gold, gold.user_data[FORECAST_FLAGS]) if FORECAST_FLAGS in gold.user_data else None
        )
        if flagged is not None:
            holding = [
                s for s in sentences_of(gold) if any(contains_middle(s, ours["forecast"]) for ours in found)
            ]
            ratios.match("forecast_sentence_f1", flagged, holding, lambda a, b: a == b)
        if FORECASTS in gold.user_data:
            _score_reasons(ratios, gold.user_data[FORECASTS], found, flagged or [])
    return ratios.scores()


def _score_reasons(ratios: Ratios, wanted: list[dict], found: list[dict], flagged: list[Bounds]) -> None:
    # A flagged sentence without a headline forecast may be returned or not.
    optional = [s for s in flagged if not any(contains_middle(s, gold["forecast"]) for gold in wanted)]
    judged = [ours for ours in found if not any(contains_middle(s, ours["forecast"]) for s in optional)]
    ratios.match("forecast_f1", wanted, judged, lambda gold, ours: agree(gold["forecast"], ours["forecast"]))
    for gold in wanted:
        reason = answer_to(gold, found).get("reason")
        if gold["reason"] or reason:
            ratios.add(
                "reason_f1", 2 * overlap(gold["reason"], reason) / (size(gold["reason"]) + size(reason))
            )
            ratios.add("reason_em", list(reason or ()) == list(gold["reason"] or ()))


def answer_to(gold: dict[str, Any], found: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return next((ours for ours in found if overlap(gold["forecast"], ours["forecast"])), {})
