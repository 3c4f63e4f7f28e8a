"""What the shipped weights must beat. Each answers on our sentences, and is scored as they are."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from spacy.training import Example

from benchmarks.figures import Figures
from benchmarks.splits import Polarities
from experiments.takamine.labels import digest
from finspacy.annotations import POLARITIES, SALIENCE, SENTENCES, UNCERTAINTY
from finspacy.epu.terms import load_terms, plain
from finspacy.scorers import Scores, score_salience, score_uncertainty
from finspacy.training.records import Record

Rule = Callable[[list[str]], Sequence[float]]  # a value for each sentence of a document
KEY_SENTENCE_RULES: dict[str, Rule] = {
    "the first sentence": lambda sentences: [i == 0 for i in range(len(sentences))],
    "the longest": lambda sentences: list(map(len, sentences)),
}
COMMON_FROM = 1_000  # texts; among fewer, even a useful n-gram is rare


def by_rule(examples: list[Example], key: str, rule: Rule) -> Iterator[Example]:
    for example in examples:
        doc = example.predicted.copy()
        doc.user_data[key] = list(rule([sentence.text for sentence in doc.spans[SENTENCES]]))
        yield Example(doc, example.reference)


def key_sentences(examples: list[Example]) -> dict[str, Scores]:
    return {
        name: score_salience(by_rule(examples, SALIENCE, rule)) for name, rule in KEY_SENTENCE_RULES.items()
    }


def regression(texts: Sequence[str], labels: ArrayLike, classifier: LogisticRegression) -> Pipeline:
    least = 5 if len(texts) >= COMMON_FROM else 1
    return make_pipeline(
        TfidfVectorizer(
            analyzer="char", ngram_range=(1, 3), min_df=least, sublinear_tf=True, dtype=np.float32
        ),
        classifier,
    ).fit(texts, labels)


def uncertainty(examples: list[Example], lang: str, train: list[Record]) -> dict[str, Scores]:
    terms = load_terms(lang, None).uncertainty
    labelled = [
        (record["text"][start:end], i in record["uncertain"])
        for record in train
        for i, (start, end) in enumerate(record["sentences"])
    ]
    texts, flags = zip(*labelled, strict=True)
    model = regression(texts, flags, LogisticRegression(class_weight="balanced", C=10))
    rules: dict[str, Rule] = {
        "the EPU words": lambda sentences: [bool(terms.search(plain(text))) for text in sentences],
        f"n-grams of {len(labelled):,} sentences": lambda sentences: model.predict_proba(sentences)[:, 1],
    }
    return {name: score_uncertainty(by_rule(examples, UNCERTAINTY, rule)) for name, rule in rules.items()}


def polarity(figures: Figures, train: list[Record], test: list[Record]) -> dict[str, Scores]:
    train, test = (sorted(records, key=lambda record: record["id"]) for records in (train, test))

    def score() -> Scores:
        classifier = LogisticRegression(solver="saga", tol=0.01, random_state=0)
        model = regression([r["text"] for r in train], np.sign([r["stance"] for r in train]), classifier)
        chances = model.predict_proba([record["text"] for record in test])[:, ::-1].tolist()
        return score_salience(Polarities(test, [dict(zip(POLARITIES, row, strict=True)) for row in chances]))

    return {f"n-grams of {len(train):,} comments": figures.once(("polarity", digest((train, test))), score)}
