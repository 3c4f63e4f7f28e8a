"""fin_forecast: the writer's own forecasts, and the reason for each."""

from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import (
    ASKED,
    FORECAST_ROLES,
    ForecastSpans,
    Labels,
    results_of,
    rounded,
    set_forecasts,
    targets,
)
from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import pick, ranges
from finspacy.ml.layout import Layout
from finspacy.ml.pointer import ABSENT, TAGGED_ROLES, Anchors, ReasonPointer
from finspacy.pipeline.arrays import probabilities, role_tokens, sentence_targets
from finspacy.pipeline.base import HeadPipe

ROLE_WEIGHT = 0.03  # it counts every token, where the other losses count sentences


class Found(NamedTuple):
    forecasts: list[ForecastSpans]
    sentence_scores: list[float]


class Forecasts(HeadPipe):
    factory = "fin_forecast"
    label_keys = ("forecasts", "forecast", "other_forecasts", "forecast_scores")
    label_names = FORECAST_ROLES
    threshold: float  # for a sentence's score

    def read(self, rows: Tensor, layout: Layout) -> list[Found]:
        sentence_scores = probabilities(self.head(rows, layout))
        found = [Found([], scores.tolist()) for scores in layout.by_doc(sentence_scores)]
        spans, scores = self._forecasts(rows, layout, sentence_scores)
        if len(spans):
            reasons = self.head.reason.point(rows, layout, Anchors(*spans.T))[0][:, 0]
            for span, reason, score in zip(spans.tolist(), reasons.tolist(), rounded(scores), strict=True):
                doc = layout.doc_of(span[0])
                row: Any = {
                    "forecast": layout.characters(doc, *span),
                    "reason": layout.characters(doc, *reason),
                }
                found[doc].forecasts.append(row | {"score": score})
        return found

    def _forecasts(self, rows: Tensor, layout: Layout, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[forecast, 2] and their scores: those that the caller asks about; in the other Docs, our own."""
        asked = [results_of(doc).get(ASKED) for doc in layout.docs]
        searched = np.array([spans is None for spans in asked])[layout.sentence_docs]
        sentences = ((scores >= self.threshold) & searched).nonzero()[0]
        spans = np.zeros((0, 2), dtype=np.int64)
        if len(sentences):
            spans = self.head.span.point(rows, layout, _sentence_ends(layout, sentences))[0][:, 0]
        found = spans[:, 0] != ABSENT
        given = [layout.rows(doc, some) for doc, some in enumerate(asked) if some]
        scores = np.append(scores[sentences[found]], np.ones(sum(map(len, given))))
        return np.concatenate([spans[found], *given]), scores

    def write(self, doc: Doc, result: Found | None) -> None:
        set_forecasts(doc, *(result or Found([], [])))

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        spans = role_tokens(layout, [gold.get("forecasts", ()) for gold in labels], FORECAST_ROLES)
        forecasts, reasons = spans[:, :1], spans[:, 1:]  # each [forecast, 1, 2]
        sentences = layout.token_sentences[forecasts[:, 0, 1] - 1]
        flags = sentence_targets(layout, labels, _sentence_flags)
        soft = np.array(["forecast_scores" in gold for gold in labels])[layout.sentence_docs]
        flags[sentences[~soft[sentences]]] = 1
        return (
            flag_loss(self.head(rows, layout), flags)
            + self.head.span.loss(rows, layout, _sentence_ends(layout, sentences), forecasts)
            + self.head.reason.loss(rows, layout, Anchors(*forecasts[:, 0].T), reasons)
            + self._role_loss(rows, layout, labels)
        )

    def _role_loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor | float:
        """For a reason pointer that tags the parts of causal relations."""
        labelled = np.array(["relations" in gold for gold in labels]).repeat(layout.doc_lengths)
        if not (isinstance(self.head.reason, ReasonPointer) and labelled.any()):
            return 0.0
        roles = role_tokens(layout, [gold.get("relations", ()) for gold in labels], TAGGED_ROLES)
        tags = np.zeros((len(rows), len(TAGGED_ROLES)))
        for role, (starts, ends) in enumerate(roles.transpose(1, 2, 0)):
            tags[ranges(starts, ends - starts), role] = 1
        logits = self.head.reason.role_logits(pick(rows, labelled.nonzero()[0]))
        return ROLE_WEIGHT * flag_loss(logits, tags[labelled])


def _sentence_flags(labels: Labels) -> np.ndarray | None:
    """Where the sentences were not labelled one by one, the labelled forecasts are all that there are."""
    flags = targets.forecast(labels)
    return targets.flags(labels, ()) if flags is None and not labels.get("asked") else flags


def _sentence_ends(layout: Layout, sentences: np.ndarray) -> Anchors:
    return Anchors(layout.ends[sentences], layout.ends[sentences])
