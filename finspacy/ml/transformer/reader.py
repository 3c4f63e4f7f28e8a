"""Takamine §3: the reason reader. The encoder reads each why-question together with the text around it."""

import numpy as np
import torch
from spacy.tokens import Doc, Span
from thinc.api import Model
from torch import Tensor

from finspacy.annotations import SENTENCES
from finspacy.errors import PipelineError
from finspacy.ml.architectures import with_head
from finspacy.ml.heads import ForecastHead
from finspacy.ml.layout import Layout
from finspacy.ml.pointer import ABSENT, Anchors, SpanPointer
from finspacy.ml.transformer.listener import Listener

QUESTIONS_AT_ONCE = 128
QUESTION_MARKS = ("?", "？")


def build_forecast_model(tok2vec: Model, question: str, width: int, dropout: float, rate: float) -> Model:
    if not isinstance(tok2vec, Listener):
        raise PipelineError("the reason reader needs finspacy.TransformerListener.v1 as its tok2vec")
    if "{}" not in question:
        raise PipelineError(f"the question {question!r} needs {{}} where the forecast goes")
    head = ForecastHead(width, dropout)
    head.reason = ReasonReader(tok2vec, question, head.reason, width, dropout)  # type: ignore[assignment]
    return with_head(tok2vec, head, rate)


class ReasonReader(SpanPointer):
    """Points within a passage for each forecast, whose vectors have seen the question."""

    def __init__(self, listener: Listener, question: str, like: SpanPointer, width: int, dropout: float):
        super().__init__(0, 1, like.before, like.after, width, dropout)
        self.listener, self.question = listener, question

    def loss(self, rows: Tensor, layout: Layout, anchors: Anchors, spans: np.ndarray) -> Tensor:
        firsts, stops = self.window(layout, anchors)
        starts, ends = spans[:, 0].T
        kept = (starts == ABSENT) | ((starts >= firsts) & (ends <= stops))
        # Calibration freezes the head, and would otherwise run the encoder at each of its iterations.
        if not kept.any() or not self.edges.weight.requires_grad:
            return rows.new_zeros(())
        *reading, shifts = self._read(layout, Anchors(anchors.starts[kept], anchors.ends[kept]))
        return super().loss(*reading, _shifted(spans[kept], shifts))  # type: ignore[arg-type, call-arg]

    def point(self, rows: Tensor, layout: Layout, anchors: Anchors) -> tuple[np.ndarray, np.ndarray]:
        spans, scores = np.full((len(anchors.ends), 1, 2), ABSENT), np.zeros((len(anchors.ends), 1))
        for first in range(0, len(spans), QUESTIONS_AT_ONCE):
            part = slice(first, first + QUESTIONS_AT_ONCE)
            *reading, shifts = self._read(layout, Anchors(anchors.starts[part], anchors.ends[part]))
            found, scores[part] = super().point(*reading)  # type: ignore[arg-type]
            spans[part] = _shifted(found, -shifts)
        return spans, scores

    def _read(self, layout: Layout, anchors: Anchors) -> tuple[Tensor, Layout, Anchors, np.ndarray]:
        """The passages' vectors, layout and anchors, and how far each passage's tokens have moved."""
        firsts, stops = self.window(layout, anchors)
        passages = Layout([_passage(layout, first, stop) for first, stop in zip(firsts, stops, strict=True)])
        forecasts = (_span(layout, start, end).text for start, end in zip(*anchors, strict=True))
        questions = [
            text if text.endswith(QUESTION_MARKS) else self.question.replace("{}", text) for text in forecasts
        ]
        upstream = self.listener.upstream
        rows = upstream.model.encode(
            passages.docs, questions, torch.is_grad_enabled() and bool(upstream.batch)
        )
        shifts = passages.doc_starts - firsts
        return rows, passages, Anchors(*(edge.clip(firsts, stops) + shifts for edge in anchors)), shifts


def _span(layout: Layout, start: int, end: int) -> Span:
    doc = layout.doc_of(start)
    return layout.docs[doc][start - layout.doc_starts[doc] : end - layout.doc_starts[doc]]


def _passage(layout: Layout, first: int, stop: int) -> Doc:
    """Span.as_doc would copy the whole Doc's annotations for each forecast."""
    tokens = _span(layout, first, stop)
    doc = Doc(tokens.vocab, words=[t.text for t in tokens], spaces=[bool(t.whitespace_) for t in tokens])
    sentences = slice(layout.token_sentences[first], layout.token_sentences[stop - 1] + 1)
    bounds = np.stack([layout.starts[sentences], layout.ends[sentences]], 1).clip(first, stop) - first
    doc.spans[SENTENCES] = [Span(doc, start, end) for start, end in bounds.tolist() if start < end]
    return doc


def _shifted(spans: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return np.where(spans == ABSENT, ABSENT, spans + shifts[:, None, None])
