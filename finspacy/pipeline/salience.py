"""fin_salience: a weight for each sentence, and the document's polarity."""

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.lang import rules_for
from finspacy.ml.attention import PolarityAttention, WordAttention
from finspacy.ml.heads import choice_loss, flag_loss
from finspacy.ml.layout import Layout, find_sentences
from finspacy.pipeline.annotations import rounded, sentence_labels
from finspacy.pipeline.base import HeadPipe
from finspacy.results import POLARITIES, ROUTINE, SALIENCE, WORD_WEIGHTS
from finspacy.spans import text_of

RESTATEMENT = 1e-6  # of its weight is left to such a sentence


class Salience(HeadPipe):
    factory = "fin_salience"
    gold_keys = (*POLARITIES, SALIENCE, ROUTINE)

    def read(self, rows: Tensor, layout: Layout) -> list[tuple[np.ndarray, ...]]:
        polarity, salience, words = (scores.exp().cpu().numpy() for scores in self.head(rows, layout))
        by_doc = np.split(words, layout.doc_starts[1:])  # only WordAttention's are of words
        return list(zip(polarity, layout.by_doc(salience), by_doc, strict=True))

    def write(self, doc: Doc, result: tuple[np.ndarray, ...] | None) -> None:
        polarity, salience = (result[0], _without_restatements(doc, result[1])) if result else ((0, 1, 0), ())
        doc.cats.update(zip(POLARITIES, rounded(polarity), strict=True))
        doc.user_data[SALIENCE] = rounded(salience)
        doc.user_data.pop(WORD_WEIGHTS, None)
        if isinstance(self.head, WordAttention):
            doc.user_data[WORD_WEIGHTS] = [
                {"word": [token.idx, token.idx + len(token)], "weights": rounded(weights)}
                for token, weights in zip(doc, result[2] if result else (), strict=False)
                if weights.any()
            ]

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        polarity, salience, routine = self.head(rows, layout)
        sides = np.array([[gold.cats.get(key, 0.0) for key in POLARITIES] for gold in references])
        if isinstance(self.head, PolarityAttention):  # two classes: neutral documents teach nothing
            return choice_loss(polarity[:, ::2], sides[:, ::2])
        return (
            choice_loss(polarity, sides)
            + choice_loss(salience, sentence_labels(layout, references, SALIENCE))
            + flag_loss(routine, sentence_labels(layout, references, ROUTINE))
        )


def _without_restatements(doc: Doc, salience: np.ndarray) -> np.ndarray:
    """The head takes their lists of sales and profits, up and down, for results."""
    if len(salience) > 1 and (
        marks := [m.start() for m in rules_for(doc.lang_).restatement.finditer(text_of(doc))]
    ):
        starts = np.array([sentence.start_char for sentence in find_sentences(doc)])
        salience = salience.astype(float)
        salience[starts.searchsorted(marks, "right") - 1] *= RESTATEMENT
        return salience / salience.sum()
    return salience
