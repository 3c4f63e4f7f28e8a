"""fin_salience: a weight for each sentence, and the document's polarity."""

from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import POLARITIES, Labels, WordWeights, rounded, set_polarity, set_salience, targets
from finspacy.ml.heads import choice_loss, flag_loss
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import sentence_targets
from finspacy.pipeline.base import HeadPipe


class Found(NamedTuple):
    polarity: list[float]
    salience: list[float]
    words: np.ndarray | None  # [token, attention head], from a head that attends to words


class Salience(HeadPipe):
    """The head gives log-probabilities of polarity [doc, 3] and of salience [sentence], and a third output.

    That is the logits of boilerplate [sentence], unless the head sets `polarity_only`, as Yamaoka's do. If it
    sets `weighs_words`, it is their log-weights [token, attention head].
    """

    factory = "fin_salience"
    label_keys = ("stance", "polarity", "key_sentence", "salience_scores", "routine")
    label_names = POLARITIES

    def read(self, rows: Tensor, layout: Layout) -> list[Found]:
        polarity, salience, third = self.head(rows, layout)
        words: list = [None] * len(layout.docs)
        if getattr(self.head, "weighs_words", False):
            words = np.split(third.exp().cpu().numpy(), layout.doc_starts[1:])
        by_doc = (weights.tolist() for weights in layout.by_doc(salience.exp().cpu().numpy()))
        return list(map(Found, polarity.exp().tolist(), by_doc, words))

    def write(self, doc: Doc, result: Found | None) -> None:
        no_words = np.zeros(0) if result is None and getattr(self.head, "weighs_words", False) else None
        polarity, salience, words = result or Found([0, 1, 0], [], no_words)
        set_polarity(doc, polarity)
        set_salience(doc, salience, None if words is None else _word_weights(doc, words))

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        polarity, salience, routine = self.head(rows, layout)
        sides = np.array([np.zeros(3) if side is None else side for side in map(targets.polarity, labels)])
        if getattr(self.head, "polarity_only", False):  # two classes: neutral documents teach nothing
            return choice_loss(polarity[:, ::2], sides[:, ::2])
        return (
            choice_loss(polarity, sides)
            + choice_loss(salience, sentence_targets(layout, labels, targets.salience))
            + flag_loss(routine, sentence_targets(layout, labels, targets.routine))
        )


def _word_weights(doc: Doc, words: np.ndarray) -> list[WordWeights]:
    return [
        {"word": [token.idx, token.idx + len(token)], "weights": rounded(weights)}
        for token, weights in zip(doc, words, strict=False)
        if weights.any()
    ]
