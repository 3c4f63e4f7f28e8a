"""The methods that are not neural."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import tomotopy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.text_rank import TextRankSummarizer

from experiments.yamaoka.task import Answer, Fold
from finspacy.annotations import find_sentences


def first_sentence(fold: Fold) -> list[Answer]:
    return [Answer(None, 0) for _ in fold.test]


def text_rank(fold: Fold) -> list[Answer]:
    tokenizer, answers = SimpleNamespace(to_words=str.split), []
    for note in fold.test:
        sentences = [Sentence(" ".join(words), tokenizer) for words in note.sentence_words]
        (best,) = TextRankSummarizer()(ObjectDocumentModel([Paragraph(sentences)]), 1)
        answers.append(Answer(None, sentences.index(best)))
    return answers


def supervised_lda(fold: Fold) -> list[Answer]:
    """§4.1: the key sentence is the one whose estimate is nearest the document's true label."""
    sizes = fold.task.sizes
    model = tomotopy.SLDAModel(
        k=sizes.topics,
        vars="b",
        glm_param=[sizes.label_weight],
        nu_sq=[10],
        alpha=5,
        eta=0.5,
        min_df=2,
        seed=0,
    )
    for note in fold.train:
        model.add_doc(note.words, y=[float(note.positive)])
    model.train(sizes.sweeps, workers=1)
    known = set(model.used_vocabs)

    def estimate(words: list[str]) -> float:
        if known.isdisjoint(words):
            return 0.5
        doc = model.make_doc(words)
        model.infer(doc, iterations=30, workers=1)
        return float(model.estimate(doc)[0])

    return [
        Answer(
            estimate(note.words) > 0.5,
            int(np.argmin([abs(estimate(words) - note.positive) for words in note.sentence_words])),
        )
        for note in fold.test
    ]


def logistic_regression(fold: Fold) -> list[Answer]:
    """On TF-IDF of words and pairs of words. The key sentence leans furthest to the predicted side."""
    vectorizer = TfidfVectorizer(min_df=2, sublinear_tf=True, analyzer=_one_and_two_words)
    model = make_pipeline(vectorizer, LogisticRegression(C=10, solver="liblinear"))
    model.fit([note.forms for note in fold.train], [note.positive for note in fold.train])
    answers = []
    for note in fold.test:
        parts = [note.forms[sentence.start : sentence.end] for sentence in find_sentences(note.doc)]
        whole, *sentences = model.decision_function([note.forms, *parts])
        answers.append(Answer(bool(whole > 0), int(np.argmax(np.sign(whole) * np.array(sentences)))))
    return answers


def _one_and_two_words(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]
