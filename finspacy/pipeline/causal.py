"""fin_causal: the cause, effect and subject of each clue, and relations that have no clue."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import RELATION_ROLES, Labels, RelationSpans, get_clues, rounded, set_relations
from finspacy.errors import InputError
from finspacy.ml.heads import flag_loss
from finspacy.ml.layout import Layout
from finspacy.ml.lists import later_items
from finspacy.ml.pointer import ABSENT, Anchors
from finspacy.pipeline.arrays import probabilities, role_tokens, token_runs
from finspacy.pipeline.base import HeadPipe
from finspacy.pipeline.clues import Clue, clue_targets

ARGUMENTS = ("cause", "effect", "subject")  # in the order that the head points to them


class Causal(HeadPipe):
    factory = "fin_causal"
    label_keys = ("relations",)
    label_names = RELATION_ROLES
    threshold: float  # for a relation's score
    clue_threshold: float  # for its own clues, where fin_clues has not run
    implicit_threshold: float  # for the end of a cause that no clue follows

    def read(self, rows: Tensor, layout: Layout) -> list[list[RelationSpans]]:
        found: list[list[Any]] = [[] for _ in layout.docs]
        if not (anchors := sorted(self._anchors(rows, layout))):
            return found
        starts, ends = np.array([anchor[:2] for anchor in anchors], dtype=np.int64).T
        spans, span_scores = self.head.arguments.point(rows, layout, Anchors(starts, ends))
        for (start, end, clue_score), (cause, effect, subject), (cause_score, effect_score, _) in zip(
            anchors, spans.tolist(), span_scores.tolist(), strict=True
        ):
            score = clue_score * cause_score * effect_score
            if score >= self.threshold and ABSENT not in (cause[0], effect[0]):
                doc = layout.doc_of(end - 1)
                parts = (cause, effect, (start if start < end else ABSENT, end), subject)
                relation = {
                    role: layout.characters(doc, *p) for role, p in zip(RELATION_ROLES, parts, strict=True)
                }
                causes = [relation["cause"]]
                if layout.token_sentences[cause[0]] > layout.token_sentences[end - 1]:
                    causes += later_items(layout, layout.token_sentences[cause[0]])
                found[doc] += [relation | {"cause": each, "score": rounded([score])[0]} for each in causes]
        return found

    def _anchors(self, rows: Tensor, layout: Layout) -> Iterator[Clue]:
        """Clues, from fin_clues where it has run, and the empty gap after each implicit cause."""
        in_clue, ends_cause = probabilities(self.head.anchors(rows)).T
        given = [get_clues(doc) for doc in layout.docs]
        own = token_runs(in_clue, self.clue_threshold, layout) if None in given else []
        clues = [clue for clue in own if given[layout.doc_of(clue[0])] is None]
        for some, first in zip(given, layout.doc_starts.tolist(), strict=True):
            clues += [(first + span.start, first + span.end, score) for span, score in some or ()]
        yield from clues
        for start, end, _ in clues:
            ends_cause[max(start - 1, 0) : end] = 0
        for _, end, score in token_runs(ends_cause, self.implicit_threshold, layout):
            yield end, end, score

    def write(self, doc: Doc, result: list[RelationSpans] | None) -> None:
        set_relations(doc, result or [])

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        roles = role_tokens(layout, [gold["relations"] for gold in labels], ("clue", *ARGUMENTS))
        clues, arguments = roles[:, 0], roles[:, 1:]  # [relation, 2] and [relation, argument, 2]
        if (arguments[:, :2] == ABSENT).any():
            raise InputError(f"{self.name} needs a cause and an effect in each labelled relation")
        implicit, cause_ends = clues[:, 0] == ABSENT, arguments[:, 0, 1]
        ends_cause = np.zeros(len(rows))
        ends_cause[cause_ends[implicit] - 1] = 1
        tags = flag_loss(self.head.anchors(rows), np.stack([clue_targets(layout, labels), ends_cause], 1))
        anchors = Anchors(*np.where(implicit[:, None], cause_ends[:, None], clues).T)
        return tags + self.head.arguments.loss(rows, layout, anchors, arguments)
