"""fin_uncertainty: how uncertain each sentence, and the document, sounds."""

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import beside, group_log_softmax, group_sum
from finspacy.ml.layout import Layout
from finspacy.pipeline.annotations import chances, rounded, sentence_labels
from finspacy.pipeline.base import HeadPipe
from finspacy.results import UNCERTAINTY


class Uncertainty(HeadPipe):
    factory = "fin_uncertainty"
    gold_keys = (UNCERTAINTY,)

    def read(self, rows: Tensor, layout: Layout) -> list[np.ndarray]:
        return layout.by_doc(chances(self.head(rows, layout)))

    def write(self, doc: Doc, result: np.ndarray | None) -> None:
        doc.user_data[UNCERTAINTY] = [] if result is None else rounded(result)
        doc.cats[UNCERTAINTY] = 0.0 if result is None else rounded([result.mean()])[0]

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        logits = self.head(rows, layout)
        # A label for the whole document says that its most uncertain sentences are uncertain.
        docs, count = beside(layout.sentence_docs, rows), len(references)
        peaks = group_sum(group_log_softmax(logits, docs, count).exp() * logits, docs, count)
        whole = [np.nan if UNCERTAINTY in gold.user_data else gold.cats[UNCERTAINTY] for gold in references]
        return flag_loss(logits, sentence_labels(layout, references, UNCERTAINTY)) + flag_loss(
            peaks, np.array(whole)
        )
