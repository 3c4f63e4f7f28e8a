"""Kuwana's tables 2 and 3, and our default on the same folds."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from experiments.kuwana import rivals
from experiments.kuwana.folds import Fold, load_folds
from experiments.kuwana.roberta import Training, fine_tuned
from experiments.kuwana.settings import by_way, variants
from experiments.runs import Run, launch
from experiments.tables import spread
from finspacy.training.own.negatives import BANDS

PAGE = "kuwana.md"
THRESHOLD = 0.5
FLOORS = {"0.9 to 1": 0.9, "0.8 to 0.9": 0.8, "0.7 to 0.8": 0.7, "0.6 to 0.7": 0.6, "below 0.6": -np.inf}
MEASURES = (
    "F1, drawn test",
    "F1, natural test",
    "Average precision, natural test",
    "Share flagged, natural test",
)
METHODS_HEADER = ("Method", *MEASURES, "Training loss")
SHIPPED = "The shipped `fin_uncertainty`"


def _measures(fold: Fold, way: str, scores: list[float]) -> tuple[float, ...]:
    flagged = {story.original: score >= THRESHOLD for story, score in zip(fold.test, scores, strict=True)}
    drawn, natural = (
        f1_score([story.positive for story in test], [flagged[story.original] for story in test])
        for test in (fold.balanced(fold.test, way), fold.test)
    )
    precision = average_precision_score([story.positive for story in fold.test], scores)
    return float(drawn), float(natural), float(precision), mean(map(float, flagged.values()))


def _cells(folds: list[Fold], scores: list[list[float]], way: str = "random") -> list[str]:
    measures = [_measures(fold, way, own) for fold, own in zip(folds, scores, strict=True)]
    return [spread(column) for column in zip(*measures, strict=True)]


def _roberta_cells(run: Run, folds: list[Fold], training: Training) -> list[object]:
    results = [fine_tuned(run, training, fold) for fold in folds]
    scores = [result["scores"] for result in results]
    return [*_cells(folds, scores, training.way), mean(result["loss"] for result in results)]


def _similarity_rows(folds: list[Fold]) -> Iterator[tuple[str, str]]:
    stories = [story for fold in folds for story in fold.test]
    values = np.array([story.similarities[story.fold] for story in stories if not story.positive])
    yield "Positives", f"{len(stories) - len(values):,}"
    yield "Negatives", f"{len(values):,}"
    counts = np.diff([0, *((values >= floor).sum() for floor in FLOORS.values())])
    for name, count in zip(FLOORS, counts, strict=True):
        yield f"Negatives with a cosine of {name}", f"{count:,}"
    for name, stretch in BANDS.items():
        highest, lowest = np.quantile(values, 1 - np.array(stretch))
        yield f"Cosines in `{name}`", f"{lowest:.2f} to {highest:.2f}"


def experiment(run: Run) -> None:
    folds = load_folds(run)
    if run.shipped_only:
        row = [SHIPPED, *_cells(folds, [rivals.as_shipped(run, fold) for fold in folds]), ""]
        run.report(PAGE, "methods", METHODS_HEADER, [row], label_columns=1)
        return
    run.report(PAGE, "similarities", ("Stories", "Ours"), _similarity_rows(folds))

    rows = [[f"`{way}`", *_roberta_cells(run, folds, training)] for way, training in by_way(run).items()]
    run.report(PAGE, "ways", ("Negatives", *MEASURES, "Training loss"), rows)

    rows = [[name, *_roberta_cells(run, folds, training)] for name, training in variants(run).items()]
    others: dict[str, Callable[[Fold], list[float]]] = {
        SHIPPED: partial(rivals.as_shipped, run),
        "`finspacy train fin_uncertainty`": partial(rivals.retrained, run),
        **{
            f"Logistic regression on {name}": partial(rivals.regression, run, name)
            for name in rivals.FEATURES
        },
        "Flag every story": lambda fold: [1.0] * len(fold.test),
    }
    rows += [[name, *_cells(folds, list(map(score, folds))), ""] for name, score in others.items()]
    run.report(PAGE, "methods", METHODS_HEADER, rows)


if __name__ == "__main__":
    launch("kuwana", experiment)
