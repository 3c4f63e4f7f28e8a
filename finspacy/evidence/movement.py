"""A small learnt tagger: which words of a phrase name a thing, and which way that thing moves.

Facts cover a company's line items. This covers any phrase, such as 原材料高 or 円安の一服, and reads the
words that a store keeps, so a query needs no encoder pass over its candidates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from finspacy.evidence.lexicon import SPELLING_BUCKETS, Lexicon

# OVER is for a state that has ended or eased, as in 円安の一服. A loss that grows is DOWN, as in facts.
DIRECTIONS = STILL, UP, DOWN, OVER = range(4)
THING, PRICE = 4, 5  # the two further outputs
WIDTH = 48
SPELLING_WIDTH = 16
MAX_WORDS = 48  # of a phrase that are read together


class Movements(NamedTuple):
    """Probabilities for the words of some phrases, one phrase after another."""

    directions: np.ndarray  # [word, direction]
    is_thing: np.ndarray  # [word]: it names what moves, rather than the movement
    is_price: np.ndarray  # [word]: what moves is a price or a cost


class MovementTagger(nn.Module):
    def __init__(self, vector_width: int):
        super().__init__()
        self.meaning = nn.Linear(vector_width, WIDTH)
        self.spelling = nn.EmbeddingBag(SPELLING_BUCKETS, SPELLING_WIDTH)
        self.context = nn.GRU(WIDTH + SPELLING_WIDTH, WIDTH, bidirectional=True)
        self.output = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, PRICE + 1))
        self.dropout = nn.Dropout(0.15)

    def forward(self, vectors: Tensor, spellings: Tensor, lengths: np.ndarray) -> Tensor:
        """From [word, vector width] and [word, 3], for phrases of these lengths, to logits [word, output]."""
        meanings, spelt = self.meaning(self.dropout(vectors) * 8), self.spelling(spellings)
        if self.training:  # so that a word that it never saw is read by its vector
            spelt = spelt * (torch.rand(len(spelt), 1) > 0.4)
        rows = self.dropout(torch.cat([meanings, spelt], 1))
        order = _packed_order(lengths)
        states = self.context(order._replace(data=rows[order.data]))[0].data
        return self.output(states)[order.data.argsort()]

    def tag(self, lexicon: Lexicon, phrases: Sequence[Sequence[str]]) -> Movements:
        entries = lexicon.entries(word for phrase in phrases for word in phrase)
        logits = torch.zeros(0, PRICE + 1)
        if len(entries):
            with torch.inference_mode():
                logits = self(*inputs_of(lexicon, entries), np.array([len(phrase) for phrase in phrases]))
        return Movements(logits[:, :THING].softmax(1).numpy(), *logits[:, THING:].sigmoid().numpy().T)


def inputs_of(lexicon: Lexicon, entries: np.ndarray) -> tuple[Tensor, Tensor]:
    """The tagger's inputs: vectors [word, vector width] and hashed spellings [word, 3]."""
    return torch.from_numpy(lexicon.vectors(entries)), torch.from_numpy(entries["spelling"].astype(np.int64))


def _packed_order(lengths: np.ndarray) -> PackedSequence:
    """The words' numbers, in the order in which the GRU takes them. A long phrase is cut from its end."""
    ends = np.concatenate(
        [
            np.arange(end, end - length, -MAX_WORDS)[::-1]
            for end, length in zip(lengths.cumsum(), lengths, strict=True)
        ]
    )
    sizes = np.diff(ends, prepend=0)
    numbers = (ends - sizes) + np.arange(sizes.max())[:, None]  # [place, phrase]
    return pack_padded_sequence(torch.from_numpy(numbers), torch.from_numpy(sizes), enforce_sorted=False)
