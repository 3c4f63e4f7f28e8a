"""Cross-validates every method on one task, and reports the table."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from statistics import mean

from sklearn.model_selection import StratifiedKFold

from experiments.runs import Run, shipped
from experiments.tables import spread
from experiments.yamaoka import baselines, neural
from experiments.yamaoka.task import Answer, Fold, Task

HEADER = ("Method", "Labels seen", "Polarity accuracy", "Key sentence matches", "Share matched")
POLARITY = "the folds' polarity"
METHODS: dict[tuple[str, str], Callable[[Fold], list[Answer]]] = {
    ("First sentence", "none"): baselines.first_sentence,
    ("TextRank", "none"): baselines.text_rank,
    ("Supervised LDA", f"{POLARITY}; the test note's, to choose its sentence"): baselines.supervised_lda,
    ("Logistic regression", POLARITY): baselines.logistic_regression,
    ("Word attention (§2.3)", POLARITY): partial(neural.published, architecture="finspacy.WordAttention.v1"),
    ("Sentence attention (the paper's model)", POLARITY): partial(
        neural.published, architecture="finspacy.SentenceAttention.v1"
    ),
    ("Our default, from scratch", POLARITY): partial(neural.default_from_scratch, key_labels=False),
    ("Our default, from scratch", f"{POLARITY} and key sentences"): partial(
        neural.default_from_scratch, key_labels=True
    ),
    ("Our default, as shipped", "its own training data; none of the folds"): neural.default_as_shipped,
}


def folds_of(task: Task) -> list[Fold]:
    """Each has its share of either polarity, and of the notes with a key sentence."""
    notes = task.notes(task.records)
    strata = [note.positive + 2 * ("marked" in note.record) for note in notes]
    splits = StratifiedKFold(task.sizes.folds, shuffle=True, random_state=0).split(strata, strata)
    return [Fold(task, [notes[i] for i in train], [notes[i] for i in test]) for train, test in splits]


def report(run: Run, task: Task) -> None:
    folds = folds_of(task)
    data = hashlib.sha256(json.dumps([task.records, task.dev_records, task.background_texts]).encode())
    at_random = [[mean(note.is_key) for note in fold.test if any(note.is_key)] for fold in folds]
    rows = [] if run.shipped_only else [("A sentence at random, expected", "none", "", *_matches(at_random))]
    for name, method in METHODS.items():
        weights = shipped(task.nlp.vocab.lang) if method is neural.default_as_shipped else None
        if run.shipped_only and not weights:
            continue
        key = (*name, task.sizes, data.hexdigest(), weights)
        answers = [run.once(key, partial(method, fold), seed) for seed, fold in enumerate(folds)]
        rows.append((*name, *scores(folds, answers)))
    run.report("yamaoka.md", task.name, HEADER, rows, label_columns=2)


def scores(folds: list[Fold], answers: list[list[Answer]]) -> tuple[str, str, str]:
    paired = [list(zip(fold.test, found, strict=True)) for fold, found in zip(folds, answers, strict=True)]
    right = [[side == note.positive for note, (side, _) in fold if side is not None] for fold in paired]
    hits = [[note.is_key[sentence] for note, (_, sentence) in fold if any(note.is_key)] for fold in paired]
    return spread(list(map(mean, right))) if right[0] else "", *_matches(hits)


def _matches(hits: Sequence[Sequence[float]]) -> tuple[str, str]:
    return f"{sum(map(sum, hits)):.0f}/{sum(map(len, hits))}", spread(list(map(mean, hits)))
