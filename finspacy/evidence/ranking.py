"""The learnt ranker: the probability that a pair's cause explains a query."""

import torch
from torch import Tensor, nn

MEMBERS = 5
WIDTH = 32


class Scorer(nn.Module):
    """Judges each query word by where it matches, pools them by importance, then judges the pair."""

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.LazyLinear(WIDTH), nn.ReLU(), nn.Dropout(0.1))
        self.importance = nn.Linear(WIDTH, 1)
        self.pair = nn.Sequential(nn.LazyLinear(WIDTH), nn.ReLU(), nn.Dropout(0.1), nn.Linear(WIDTH, 1))

    def forward(self, by_word: Tensor, by_pair: Tensor, present: Tensor) -> Tensor:
        """Logits [pair], from [pair, query word, feature] and [pair, feature].

        `present` is [pair, query word]: False where a short query was padded.
        """
        words = self.word(by_word) * present[:, :, None]
        weights = self.importance(words).sigmoid() * present[:, :, None]
        pooled = (words * weights).sum(1) / (weights.sum(1) + 0.3)
        return self.pair(torch.cat([pooled, words.amax(1), by_pair], 1))[:, 0]


class Ranker(nn.Module):
    """The mean of several scorers, which is steadier than one."""

    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(Scorer() for _ in range(MEMBERS))

    def forward(self, by_word: Tensor, by_pair: Tensor) -> Tensor:
        """Probabilities [pair]."""
        present = torch.ones(by_word.shape[:2], dtype=torch.bool)
        return torch.stack([member(by_word, by_pair, present) for member in self.members]).mean(0).sigmoid()
