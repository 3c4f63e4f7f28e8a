"""A small bidirectional LSTM language model, which stands in for ELMo."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

WORDS_PER_ROW, ROWS_PER_BATCH = 32, 32


class LanguageModel(nn.Module):
    """One LSTM predicts the next word and one the previous. As in ELMo, they share both word layers."""

    def __init__(self, vectors: np.ndarray, width: int, layers: int):
        super().__init__()
        words, depth = vectors.shape
        self.embed = nn.Embedding.from_pretrained(torch.tensor(vectors / vectors.std()), freeze=False)
        self.directions = nn.ModuleList(nn.LSTM(depth, width, layers, batch_first=True) for _ in range(2))
        self.predict = nn.AdaptiveLogSoftmaxWithLoss(width, words, [1 + words // 25, 2 + words // 5])

    def learn(self, stream: list[int], epochs: int) -> None:
        rows = torch.tensor(stream).unfold(0, WORDS_PER_ROW + 1, WORDS_PER_ROW)
        batches = [batch for _ in range(epochs) for batch in torch.randperm(len(rows)).split(ROWS_PER_BATCH)]
        optimizer = torch.optim.Adam(self.parameters(), 5e-3, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, len(batches))
        for batch in batches:
            optimizer.zero_grad()
            for lstm, ids in zip(self.directions, (rows[batch], rows[batch].flip(1)), strict=True):
                states = lstm(self.embed(ids[:, :-1]))[0]
                self.predict(states.flatten(0, 1), ids[:, 1:].flatten()).loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()

    @torch.no_grad()
    def states(self, forwards: list[list[int]], backwards: list[list[int]]) -> np.ndarray:
        """Every layer's state, once each direction has read its words."""
        found: list[Tensor] = []
        for lstm, texts in zip(self.directions, (forwards, backwards), strict=True):
            words = pack_sequence([self.embed(torch.tensor(ids)) for ids in texts], enforce_sorted=False)
            found += lstm(words)[1][0]
        return torch.cat(found, 1).numpy()
