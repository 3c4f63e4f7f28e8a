"""fin_forecast: the writer's own forecasts, and the reason for each."""

from typing import Any

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.ml.heads import flag_loss
from finspacy.ml.layout import Layout
from finspacy.ml.pointer import ABSENT, Anchors
from finspacy.pipeline.annotations import chances, role_rows, rounded, sentence_labels, show_roles
from finspacy.pipeline.base import HeadPipe
from finspacy.results import ASKED, FORECAST_FLAGS, FORECAST_ROLES, FORECASTS

THRESHOLD = 0.6


class Forecasts(HeadPipe):
    factory = "fin_forecast"
    gold_keys = (FORECASTS, FORECAST_FLAGS)

    def read(self, rows: Tensor, layout: Layout) -> list[list[dict[str, Any]]]:
        spans, scores = self._forecasts(rows, layout)
        reasons = self.head.reason.point(rows, layout, Anchors(*spans.T))[0][:, 0]
        found: list[list[dict[str, Any]]] = [[] for _ in layout.docs]
        for span, reason, score in zip(spans, reasons, rounded(scores), strict=True):
            doc = layout.doc_of(span[0])
            forecast = {"forecast": layout.characters(doc, *span), "reason": layout.characters(doc, *reason)}
            found[doc].append(forecast | {"score": score})
        return found

    def _forecasts(self, rows: Tensor, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """The spans that the caller asks about; in the other Docs, those that we find."""
        asked = np.array([ASKED in doc.user_data for doc in layout.docs])
        flags = chances(self.head(rows, layout))
        sentences = np.flatnonzero((flags >= THRESHOLD) & ~asked[layout.sentence_docs])
        spans = self.head.span.point(rows, layout, _sentence_ends(layout, sentences))[0][:, 0]
        found = spans[:, 0] != ABSENT
        given = [layout.rows(i, doc.user_data[ASKED]) for i, doc in enumerate(layout.docs) if asked[i]]
        scores = np.append(flags[sentences[found]], np.ones(sum(map(len, given))))
        return np.concatenate([spans[found], *given]), scores

    def write(self, doc: Doc, result: list[dict[str, Any]] | None) -> None:
        doc.user_data[FORECASTS] = result or []
        show_roles(doc, FORECASTS, FORECAST_ROLES)

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        records = [gold.user_data.get(FORECASTS, ()) for gold in references]
        gold = np.concatenate([role_rows(layout, i, some, FORECAST_ROLES) for i, some in enumerate(records)])
        sentences = layout.token_sentences[gold[:, 0, 1] - 1]
        flags = sentence_labels(layout, references, FORECAST_FLAGS)
        # Without flags, the labelled forecasts are all that there are.
        flags[np.array([FORECAST_FLAGS not in doc.user_data for doc in references])[layout.sentence_docs]] = 0
        flags[sentences] = 1
        return (
            flag_loss(self.head(rows, layout), flags)
            + self.head.span.loss(rows, layout, _sentence_ends(layout, sentences), gold[:, :1])
            + self.head.reason.loss(rows, layout, Anchors(*gold[:, 0].T), gold[:, 1:])
        )


def _sentence_ends(layout: Layout, sentences: np.ndarray) -> Anchors:
    return Anchors(layout.ends[sentences], layout.ends[sentences])
