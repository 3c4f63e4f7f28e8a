"""fin_clues: which で, から, により or "as" is causal."""

import numpy as np
from spacy.tokens import Doc, Span
from torch import Tensor

from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import ranges
from finspacy.ml.layout import Layout
from finspacy.pipeline.annotations import chances, rounded, runs
from finspacy.pipeline.base import HeadPipe
from finspacy.results import CLUE_SCORES, CLUES, RELATIONS
from finspacy.spans import set_group

CLUE_THRESHOLD = 0.4


def clue_labels(layout: Layout, references: list[Doc]) -> np.ndarray:
    """1 for each token of a labelled clue."""
    labels = np.zeros(layout.doc_lengths.sum())
    for i, gold in enumerate(references):
        bounds = [(clue.start_char, clue.end_char) for clue in gold.spans.get(CLUES, ())]
        bounds += [relation["clue"] for relation in gold.user_data.get(RELATIONS, ()) if relation["clue"]]
        starts, ends = layout.rows(i, bounds).T
        labels[ranges(starts, ends - starts)] = 1
    return labels


class Clues(HeadPipe):
    factory = "fin_clues"
    gold_keys = (CLUES, RELATIONS)

    def read(self, rows: Tensor, layout: Layout) -> list[list[tuple[int, int, float]]]:
        found: list[list[tuple[int, int, float]]] = [[] for _ in layout.docs]
        for start, end, chance in zip(
            *runs(chances(self.head(rows)[:, 0]), CLUE_THRESHOLD, layout), strict=True
        ):
            doc = layout.doc_of(start)
            found[doc].append((start - layout.doc_starts[doc], end - layout.doc_starts[doc], chance))
        return found

    def write(self, doc: Doc, result: list[tuple[int, int, float]] | None) -> None:
        set_group(doc, CLUES, (Span(doc, start, end, "clue") for start, end, _ in result or ()))
        doc.user_data[CLUE_SCORES] = rounded(chance for _, _, chance in result or ())

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        return flag_loss(self.head(rows)[:, 0], clue_labels(layout, references))
