"""fin_clues: which で, から, により or "as" is causal."""

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import Labels, set_clues, targets
from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import ranges
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import probabilities, token_runs
from finspacy.pipeline.base import HeadPipe

Clue = tuple[int, int, float]  # start and end in tokens, and the score


def clue_targets(layout: Layout, labels: list[Labels]) -> np.ndarray:
    """[token]: 1 inside a labelled clue."""
    inside = np.zeros(layout.doc_lengths.sum())
    for doc, gold in enumerate(labels):
        if clues := targets.clues(gold):
            starts, ends = layout.rows(doc, clues).T
            inside[ranges(starts, ends - starts)] = 1
    return inside


class Clues(HeadPipe):
    factory = "fin_clues"
    label_keys = ("relations", "clues")
    label_names = ("clue",)
    threshold: float

    def read(self, rows: Tensor, layout: Layout) -> list[list[Clue]]:
        found: list[list[Clue]] = [[] for _ in layout.docs]
        for start, end, score in token_runs(probabilities(self.head(rows)[:, 0]), self.threshold, layout):
            doc = layout.doc_of(start)
            first = int(layout.doc_starts[doc])
            found[doc].append((start - first, end - first, score))
        return found

    def write(self, doc: Doc, result: list[Clue] | None) -> None:
        set_clues(doc, result or [])

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        return flag_loss(self.head(rows)[:, 0], clue_targets(layout, labels))
