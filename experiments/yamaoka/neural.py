"""fin_salience with each of its models: the paper's two, and our default."""

import random
from typing import Any

import numpy as np
from spacy.training import Example
from spacy.util import minibatch
from spacy.vectors import Vectors
from thinc.api import Adam, warmup_linear

from experiments.yamaoka.task import Answer, Fold, Note
from finspacy.annotations import SALIENCE
from finspacy.ml.cpu import one_thread
from finspacy.ml.lstm_encoder import VECTOR_WIDTH
from finspacy.ml.shim import shim_of
from finspacy.training.own.starts import FROM_SCRATCH
from finspacy.training.own.word2vec import fill_word_table

DOCUMENTS_PER_BATCH = 16
PUBLISHED_RATE = 0.004  # the paper gives none


def published(fold: Fold, architecture: str) -> list[Answer]:
    task = fold.task
    task.nlp.vocab.vectors = _spacy_vectors(fold)
    model = {
        "@architectures": architecture,
        "tok2vec": {"@architectures": "finspacy.WordVectors.v1", "width": VECTOR_WIDTH},
        "width": task.sizes.width,
        "skip": sorted(task.skip),
    }
    pipe = task.nlp.create_pipe("fin_salience", config={"model": model, "pretrained": None})
    return _train_and_answer(pipe, fold, task.sizes.epochs, PUBLISHED_RATE, key_labels=False)


def default_from_scratch(fold: Fold, key_labels: bool) -> list[Answer]:
    """The default architecture on the fold's word2vec, with no pretraining."""
    task = fold.task
    encoder = {"rate": 1.0, **dict(task.sizes.default_encoder)}
    pipe: Any = task.nlp.create_pipe(
        "fin_salience", config={"model": {"tok2vec": encoder}, "pretrained": None}
    )
    fill_word_table(shim_of(pipe.model.get_ref("tok2vec")).module, fold.vectors)
    return _train_and_answer(pipe, fold, task.sizes.default_epochs, FROM_SCRATCH.learn_rate, key_labels)


def default_as_shipped(fold: Fold) -> list[Answer]:
    return _answer(fold.task.nlp.create_pipe("fin_salience"), fold.test)


def _spacy_vectors(fold: Fold) -> Vectors:
    """spaCy looks a token up by its norm, which differs from word2vec's form in digits and case."""
    vectors = Vectors(data=fold.vectors.vectors, attr="NORM")
    rows = fold.vectors.key_to_index
    for note in (*fold.train, *fold.task.dev, *fold.test):
        pairs = zip(note.doc.to_array("NORM").tolist(), note.forms, strict=True)
        vectors.key2row.update((key, rows[form]) for key, form in pairs if form in rows)
    return vectors


def _example(note: Note, key_labels: bool) -> Example:
    reference = note.reference.copy()
    if key_labels and any(note.is_key):
        reference.user_data[SALIENCE] = (np.array(note.is_key) / sum(note.is_key)).tolist()
    return Example(note.doc, reference)


def _train_and_answer(pipe: Any, fold: Fold, epochs: int, rate: float, key_labels: bool) -> list[Answer]:
    """With the weights of the epoch that is best at dev's polarity."""
    examples = [_example(note, key_labels) for note in fold.train]
    pipe.initialize(lambda: examples)
    steps = epochs * -(-len(examples) // DOCUMENTS_PER_BATCH)
    rates: Any = warmup_linear(rate, steps // 10, steps + 1)
    optimizer = Adam(rates, beta2=0.98, L2=0.01, use_averages=False)
    best_score, best = -1, b""
    for _ in range(epochs):
        with one_thread():
            for batch in minibatch(random.sample(examples, len(examples)), DOCUMENTS_PER_BATCH):
                pipe.update(batch, drop=0.2, sgd=optimizer)
                optimizer.step_schedules()
        answers = zip(_answer(pipe, fold.task.dev), fold.task.dev, strict=True)
        score = sum(answer.positive == note.positive for answer, note in answers)
        if score >= best_score:
            best_score, best = score, pipe.model.to_bytes()
    pipe.model.from_bytes(best)
    return _answer(pipe, fold.test)


def _answer(pipe: Any, notes: list[Note]) -> list[Answer]:
    return [
        Answer(
            doc._.fin.polarity.positive > doc._.fin.polarity.negative, int(np.argmax(doc.user_data[SALIENCE]))
        )
        for doc in pipe.pipe(note.doc for note in notes)
    ]
