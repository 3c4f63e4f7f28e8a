"""fin_causal: the cause, effect and subject of each clue, and relations that have no clue."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.ml.heads import flag_loss
from finspacy.ml.layout import Layout
from finspacy.ml.pointer import ABSENT, Anchors
from finspacy.pipeline.annotations import chances, role_rows, rounded, runs, show_roles
from finspacy.pipeline.base import HeadPipe
from finspacy.pipeline.clues import CLUE_THRESHOLD, clue_labels
from finspacy.results import CLUE_SCORES, CLUES, RELATION_ROLES, RELATIONS

IMPLICIT_THRESHOLD = 0.4
LEAST_SCORE = 0.4


class Causal(HeadPipe):
    factory = "fin_causal"
    gold_keys = (RELATIONS,)

    def read(self, rows: Tensor, layout: Layout) -> list[list[dict[str, Any]]]:
        found: list[list[dict[str, Any]]] = [[] for _ in layout.docs]
        anchors = sorted(self._anchors(rows, layout))
        starts, ends = np.array([anchor[:2] for anchor in anchors], dtype=np.int64).reshape(-1, 2).T
        spans, span_chances = self.head.arguments.point(rows, layout, Anchors(starts, ends))
        for (start, end, chance), (cause, effect, subject), sure in zip(
            anchors, spans, span_chances, strict=True
        ):
            score = chance * sure[0] * sure[1]
            if score >= LEAST_SCORE:
                doc = layout.doc_of(end - 1)
                parts = (cause, effect, (start if start < end else ABSENT, end), subject)
                relation = {
                    role: layout.characters(doc, *p) for role, p in zip(RELATION_ROLES, parts, strict=True)
                }
                found[doc].append(relation | {"score": rounded([score])[0]})
        return found

    def _anchors(self, rows: Tensor, layout: Layout) -> Iterator[tuple[int, int, float]]:
        """Clues, from fin_clues where it has run, and the empty gap after each implicit cause."""
        in_clue, ends_cause = chances(self.head.anchors(rows)).T
        clues = [
            clue
            for clue in zip(*runs(in_clue, CLUE_THRESHOLD, layout), strict=True)
            if CLUES not in layout.docs[layout.doc_of(clue[0])].spans
        ]
        for doc, first in zip(layout.docs, layout.doc_starts, strict=True):
            given = doc.spans.get(CLUES, ())
            scores = doc.user_data.get(CLUE_SCORES, ())
            scores = scores if len(scores) == len(given) else [1.0] * len(given)
            clues += [(first + c.start, first + c.end, score) for c, score in zip(given, scores, strict=True)]
        yield from clues
        for start, end, _ in clues:
            ends_cause[max(start - 1, 0) : end] = 0
        for _, end, chance in zip(*runs(ends_cause, IMPLICIT_THRESHOLD, layout), strict=True):
            yield end, end, chance

    def write(self, doc: Doc, result: list[dict[str, Any]] | None) -> None:
        doc.user_data[RELATIONS] = result or []
        show_roles(doc, RELATIONS, RELATION_ROLES)

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        gold = np.concatenate(
            [
                role_rows(layout, i, doc.user_data[RELATIONS], RELATION_ROLES)
                for i, doc in enumerate(references)
            ]
        )
        clues, cause_ends = gold[:, 2], gold[:, 0, 1]
        implicit = clues[:, 0] == ABSENT
        ends_cause = np.zeros(len(rows))
        ends_cause[cause_ends[implicit] - 1] = 1
        tags = flag_loss(self.head.anchors(rows), np.stack([clue_labels(layout, references), ends_cause], 1))
        anchors = Anchors(*np.where(implicit[:, None], cause_ends[:, None], clues).T)
        return tags + self.head.arguments.loss(rows, layout, anchors, gold[:, [0, 1, 3]])
