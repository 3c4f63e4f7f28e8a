"""fin_uncertainty: how uncertain each sentence, and the document, sounds, and about what."""

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import TOPICS, UNCERTAINTY, Labels, rounded, set_uncertainty, targets
from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import group_log_softmax, group_sum
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import probabilities, sentence_targets
from finspacy.pipeline.base import HeadPipe

TOPIC_WEIGHT = 3  # few sentences have topics labelled


class Uncertainty(HeadPipe):
    """The head gives logits [sentence], or [sentence, 1 + topic] with those of TOPICS, given uncertainty."""

    factory = "fin_uncertainty"
    label_keys = ("uncertain", "uncertainty", "uncertainty_scores", "topics")
    label_names = (UNCERTAINTY,)

    def _logits(self, rows: Tensor, layout: Layout) -> Tensor:
        """[sentence, 1], or [sentence, 1 + topic]."""
        return self.head(rows, layout).reshape(len(layout.starts), -1)

    def read(self, rows: Tensor, layout: Layout) -> list[np.ndarray]:
        scores = probabilities(self._logits(rows, layout))
        scores[:, 1:] *= scores[:, :1]
        return layout.by_doc(scores)

    def write(self, doc: Doc, result: np.ndarray | None) -> None:
        if result is None:
            return set_uncertainty(doc, [])
        topics = None
        if result.shape[1] > 1:
            topics = [dict(zip(TOPICS, rounded(row), strict=True)) for row in result[:, 1:].tolist()]
        return set_uncertainty(doc, result[:, 0].tolist(), topics)

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        if self.head.training and any(gold.get("topics") for gold in labels):
            self.head.knows_topics.fill_(True)
        outputs = self._logits(rows, layout)
        logits, topics = outputs[:, 0], outputs[:, 1:]
        loss = flag_loss(logits, sentence_targets(layout, labels, targets.uncertainty))
        if topics.shape[1]:
            loss = loss + TOPIC_WEIGHT * flag_loss(
                topics, sentence_targets(layout, labels, targets.topics, len(TOPICS))
            )
        # A label for the whole document says that its most uncertain sentences are uncertain.
        docs, count = torch.as_tensor(layout.sentence_docs, device=rows.device), len(labels)
        peaks = group_sum(group_log_softmax(logits, docs, count).exp() * logits, docs, count)
        return loss + flag_loss(peaks, np.array([_document_target(gold) for gold in labels]))


def _document_target(labels: Labels) -> float:
    by_sentence = "uncertain" in labels or "uncertainty_scores" in labels
    return np.nan if by_sentence else labels.get("uncertainty", np.nan)
