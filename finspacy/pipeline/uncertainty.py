"""fin_uncertainty: how uncertain each sentence, and the document, sounds."""

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.lang import rules_for
from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import beside, group_log_softmax, group_sum
from finspacy.ml.layout import Layout, find_sentences
from finspacy.pipeline.annotations import chances, rounded, sentence_labels
from finspacy.pipeline.base import HeadPipe
from finspacy.results import UNCERTAINTY

DISPELLED = 0.1  # of its score is left to a sentence that says a fear is gone
CHECKED = 0.1  # lower scores need no check


class Uncertainty(HeadPipe):
    factory = "fin_uncertainty"
    gold_keys = (UNCERTAINTY,)

    def read(self, rows: Tensor, layout: Layout) -> list[np.ndarray]:
        return layout.by_doc(chances(self.head(rows, layout)))

    def write(self, doc: Doc, result: np.ndarray | None) -> None:
        if result is not None:
            sentences, dispelled = find_sentences(doc), rules_for(doc.lang_).dispelled
            for i in np.flatnonzero(result >= CHECKED):
                # The head often hears the fear, and misses the last word that takes it back.
                result[i] *= DISPELLED if dispelled.match(sentences[i].text) else 1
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
