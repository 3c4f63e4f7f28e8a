"""The learnt ranker: the chance that a pair's cause explains a query."""

from functools import cache

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from finspacy.evidence.matching import Matches
from finspacy.evidence.phrases import PhraseReader
from finspacy.ml.weights import pretrained_file

MEMBERS = 5
WIDTH = 32
WEIGHTS = "fin_evidence"


class Scorer(nn.Module):
    """Judges each query word by where it matches, pools them by importance, then judges the pair."""

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.LazyLinear(WIDTH), nn.ReLU(), nn.Dropout(0.1))
        self.importance = nn.Linear(WIDTH, 1)
        self.pair = nn.Sequential(nn.LazyLinear(WIDTH), nn.ReLU(), nn.Dropout(0.1), nn.Linear(WIDTH, 1))

    def forward(self, by_word: Tensor, by_pair: Tensor, present: Tensor) -> Tensor:
        """`present` is [pair, word]: False where a short query was padded."""
        words = self.word(by_word) * present[:, :, None]
        weights = self.importance(words).sigmoid() * present[:, :, None]
        pooled = (words * weights).sum(1) / (weights.sum(1) + 0.3)
        return self.pair(torch.cat([pooled, words.amax(1), by_pair], 1))[:, 0]


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(Scorer() for _ in range(MEMBERS))

    def chances(self, matches: Matches) -> np.ndarray:
        by_word, by_pair = torch.from_numpy(matches.by_word), torch.from_numpy(matches.by_pair)
        with torch.no_grad():
            present = torch.ones(by_word.shape[:2], dtype=torch.bool)
            logits = torch.stack([member(by_word, by_pair, present) for member in self.members]).mean(0)
        # A rise never explains a fall.
        return logits.sigmoid().numpy() * ~matches.opposed


@cache
def reader_for(lang: str, pretrained: str) -> PhraseReader:
    return PhraseReader(lang, pretrained)


@cache
def ranker_for(lang: str, pretrained: str) -> Ranker:
    ranker = Ranker()
    ranker.load_state_dict(safetensors.torch.load_file(pretrained_file(pretrained, lang, WEIGHTS)))
    return ranker.eval()
