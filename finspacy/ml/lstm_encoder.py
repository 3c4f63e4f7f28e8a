"""The small encoder: fixed word vectors and hashed features, then a BiLSTM over each sentence."""

from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.bilstm import BiLSTM, Padding
from finspacy.ml.cpu import SMALL_ENCODER_IN_BFLOAT16
from finspacy.ml.layers import Dropout, Linear, pick
from finspacy.ml.numbers import COMPARISONS
from finspacy.ml.upgrades import zeros_where_missing
from finspacy.ml.words import HASHED_ROWS, WORD_COLUMNS

VECTOR_WIDTH = 160
VECTOR_SCALE = 32  # vectors are stored as int8: unit variance times this
HASHED_WIDTH = 48
MARK_SCALE = 8  # lets `comparison_marks`, embeddings that start at zero, grow as large as a word's


class LstmEncoder(nn.Module):
    vectors: Tensor
    words: Tensor

    def __init__(self, width: int = 192, depth: int = 2, dropout: float = 0.15):
        super().__init__()
        self.register_buffer("vectors", torch.zeros(1, VECTOR_WIDTH, dtype=torch.int8))
        self.register_buffer("words", torch.zeros(0, dtype=torch.uint8))  # UTF-8, a word a line
        self.hashed = nn.Parameter(torch.randn(HASHED_ROWS, HASHED_WIDTH) * 0.3)
        self._add_layers(width, depth)
        self.dropout = Dropout(dropout)
        self.register_load_state_dict_pre_hook(LstmEncoder._take_shape)
        zeros_where_missing(self, "comparison_marks")

    def _add_layers(self, width: int, depth: int) -> None:
        self.mix = Linear(2 * VECTOR_WIDTH + 4 * HASHED_WIDTH, width)
        self.mix.least_rows = 1  # bfloat16 would magnify a last digit that varied with the batch
        self.comparison_marks = nn.Parameter(torch.zeros(COMPARISONS, width))
        self.lstms = nn.ModuleList(BiLSTM(width, width) for _ in range(depth))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))

    def _take_shape(self, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        """Loaded weights set the width and depth, so that those of any release fit."""
        width = len(state[f"{prefix}mix.bias"])
        depth = sum(name.startswith(f"{prefix}norms.") for name in state) // 2 - 1
        if (width, depth) != (self.mix.out_features, len(self.lstms)):
            self._add_layers(width, depth)
            self.to(self.hashed.device).train(self.training)

    def embed(self, features: Tensor) -> Tensor:
        """From table indices [token, 6] (two word rows, then four hashed rows) to [token, width]."""
        vectors = pick(self.vectors, features[:, :WORD_COLUMNS]) / VECTOR_SCALE
        hashed = pick(self.hashed, features[:, WORD_COLUMNS:])
        return self.mix(torch.cat([vectors.flatten(1), hashed.flatten(1)], dim=1))

    def contextualise(self, rows: Tensor, lengths: np.ndarray, comparisons: np.ndarray | None) -> Tensor:
        """The residual BiLSTM layers, over [token, width]. `comparisons` is [token]; see ml/numbers.py."""
        padding = Padding(lengths, rows)
        rows = self.norms[0](rows)
        if comparisons is not None:
            rows = rows.add(pick(self.comparison_marks, comparisons), alpha=MARK_SCALE)
        for lstm, norm in zip(self.lstms, self.norms[1:], strict=True):  # type: ignore[arg-type]
            inputs = self.dropout(rows.bfloat16() if torch.is_autocast_enabled("cpu") else rows)
            # An LSTM's output is much smaller than its normalised input.
            rows = norm(rows.add(lstm(inputs, padding), alpha=3))
        return rows

    def forward(self, rows: Tensor, lengths: np.ndarray, comparisons: np.ndarray | None = None) -> Tensor:
        """From embeddings [token, width] of sentences of these lengths, to vectors of the same shape."""
        if self.training:
            # Word dropout, so that a head relies on context and copes with unseen terms.
            rows = rows * (torch.rand_like(rows[:, :1]) > self.dropout.p / 3)
        with torch.autocast("cpu") if SMALL_ENCODER_IN_BFLOAT16 and rows.is_cpu else nullcontext():
            return self.contextualise(rows, lengths, comparisons)

    def word_list(self) -> list[str]:
        return self.words.cpu().numpy().tobytes().decode().split("\n")
