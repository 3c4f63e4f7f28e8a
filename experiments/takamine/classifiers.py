"""Table 2's classifiers: one for each clue, with the setting that does best on dev."""

import warnings
from collections.abc import Callable
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from experiments.takamine.cases import CLUES, SPLITS, Case, Splits

Candidates = Callable[[], list[Any]]


def scaled(models: list[Any]) -> list[Any]:
    return [make_pipeline(StandardScaler(), model) for model in models]


CLASSIFIERS: dict[str, Candidates] = {
    "SVM": lambda: scaled([SVC(C=c) for c in (1, 10)]),
    "Random forest": lambda: [RandomForestClassifier(min_samples_leaf=2)],
    "Logistic regression": lambda: scaled([LogisticRegression(C=c) for c in (0.001, 0.01, 0.1, 1)]),
    "MLP": lambda: scaled([MLPClassifier(alpha=alpha, batch_size=64, max_iter=20) for alpha in (0.01, 1)]),
}


def discrete_svms() -> list[Any]:
    return [make_pipeline(CountVectorizer(analyzer=set), LinearSVC(C=c)) for c in (0.01, 0.1, 1)]


def classify(splits: Splits, describe: Callable[[list[Case]], Any], candidates: Candidates) -> list[bool]:
    """A verdict on each test case."""
    verdicts: dict[Case, bool] = {}
    for clue in CLUES:
        train, dev, test = ([case for case in splits[split] if case.clue == clue] for split in SPLITS)
        rows, dev_rows = describe(train), describe(dev)
        # The MLP stops after its 20 epochs, and the rarest clue has fewer cases than a batch.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            models = [model.fit(rows, [case.causal for case in train]) for model in candidates()]
        scores = [f1_score([case.causal for case in dev], model.predict(dev_rows)) for model in models]
        verdicts.update(
            zip(test, models[scores.index(max(scores))].predict(describe(test)).tolist(), strict=True)
        )
    return [verdicts[case] for case in splits["test"]]
