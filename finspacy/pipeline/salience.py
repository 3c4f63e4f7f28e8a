"""fin_salience: a weight for each sentence, and the document's polarity."""

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.ml.heads import choice_loss, flag_loss
from finspacy.ml.layout import Layout
from finspacy.pipeline.annotations import rounded, sentence_labels
from finspacy.pipeline.base import HeadPipe
from finspacy.results import POLARITIES, ROUTINE, SALIENCE


class Salience(HeadPipe):
    factory = "fin_salience"
    gold_keys = (POLARITIES[0], SALIENCE, ROUTINE)

    def read(self, rows: Tensor, layout: Layout) -> list[tuple[np.ndarray, np.ndarray]]:
        polarity, salience, _ = (scores.exp().cpu().numpy() for scores in self.head(rows, layout))
        return list(zip(polarity, layout.by_doc(salience), strict=True))

    def write(self, doc: Doc, result: tuple[np.ndarray, np.ndarray] | None) -> None:
        polarity, salience = result or ((0, 1, 0), ())
        doc.cats.update(zip(POLARITIES, rounded(polarity), strict=True))
        doc.user_data[SALIENCE] = rounded(salience)

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        polarity, salience, routine = self.head(rows, layout)
        sides = np.array([[gold.cats.get(key, 0.0) for key in POLARITIES] for gold in references])
        return (
            choice_loss(polarity, sides)
            + choice_loss(salience, sentence_labels(layout, references, SALIENCE))
            + flag_loss(routine, sentence_labels(layout, references, ROUTINE))
        )
