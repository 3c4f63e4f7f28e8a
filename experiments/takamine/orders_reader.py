"""The paper's reader (§3.1): an encoder reads question and passage, and one layer points to start and end."""

from collections.abc import Sequence

import torch
from spacy.tokens import Span
from spacy.util import minibatch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from experiments.takamine.questions_scores import Question
from finspacy.ml.shim import shim_of
from finspacy.ml.transformer.encoder import MARK_WIDTH, TransformerEncoder
from finspacy.ml.transformer.precision import forget_copies
from finspacy.ml.transformer.reader import QUESTIONS_AT_ONCE

ENCODER_RATE = 2e-5
NEW_LAYERS_RATE = 1e-3  # at the encoder's rate, a few hundred steps would leave them nearly as they began
WARMUP_SHARE = 0.1
WINDOW = 256
LONGEST_ANSWER = 50  # words
NOWHERE = -1e4


class Reader:
    def __init__(self, encoder: str):
        self.encoder = TransformerEncoder(encoder, WINDOW, "auto", rate=1.0)
        self.encoder.initialize()
        self.network = self.encoder.source.transformer
        self.pointer = nn.Linear(self.network.config.hidden_size + MARK_WIDTH, 2)
        self.new_layers = nn.ModuleList([self.pointer, shim_of(self.encoder).module]).to(self.network.device)

    def fine_tune(self, batches: Sequence[Sequence[Question]]) -> None:
        """One stage: a fresh Adam, warmed up and then decayed to zero."""
        rates = {self.network: ENCODER_RATE, self.new_layers: NEW_LAYERS_RATE}
        groups = [{"params": list(part.parameters()), "lr": rate} for part, rate in rates.items()]
        optimizer = torch.optim.Adam(groups, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, int(WARMUP_SHARE * len(batches)), len(batches))
        weights = [weight for part in rates for weight in part.parameters()]
        for batch in batches:
            edges = torch.tensor([[q.span.start, q.span.end - 1] for q in batch], device=self.network.device)
            nn.functional.cross_entropy(self._edge_scores(batch, learning=True), edges).backward()
            nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        forget_copies(self.network)

    @torch.no_grad()
    def answer(self, questions: Sequence[Question]) -> list[Span]:
        answers = []
        for batch in minibatch(questions, QUESTIONS_AT_ONCE):
            for question, scores in zip(batch, self._edge_scores(batch, learning=False).cpu(), strict=True):
                passage = question.span.doc
                starts, ends = scores[: len(passage)].T
                pairs = starts[:, None] + ends
                allowed = torch.ones_like(pairs, dtype=torch.bool).triu().tril(LONGEST_ANSWER - 1)
                start, last = divmod(int(pairs.masked_fill(~allowed, NOWHERE).argmax()), len(passage))
                answers.append(passage[start : last + 1])
        return answers

    def _edge_scores(self, batch: Sequence[Question], learning: bool) -> Tensor:
        """[question, word, start or end]"""
        passages = [question.span.doc for question in batch]
        rows = self.encoder.encode(passages, [question.text for question in batch], learning)
        scores = self.pointer(rows).split([len(passage) for passage in passages])
        return pad_sequence(list(scores), batch_first=True, padding_value=NOWHERE)
