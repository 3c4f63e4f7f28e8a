"""Where the sentences of a batch of Docs lie, once its tokens are rows of one matrix."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import find_sentences, text_of, token_bounds
from finspacy.lang.sentences import BULLET, LINE
from finspacy.ml.bilstm import Padding
from finspacy.ml.layers import Bags, groups_of

BULLETS = np.array([get_string_id(mark) for mark in "・•●○〇◎■□◆◇※"], dtype=np.uint64)
STOPS = tuple("。．.!?！？")


class Place(IntEnum):
    """Where a sentence stands on the page."""

    WITHIN_LINE = 0
    STARTS_LINE = 1
    LIST_ITEM = 2  # the first sentence after a bullet or a number
    HEADING = 3  # a whole line without a full stop


class Layout:
    def __init__(self, docs: Sequence[Doc]):
        self.docs = docs
        self.doc_lengths = np.array([len(doc) for doc in docs], dtype=np.int64)
        self.doc_starts = self.doc_lengths.cumsum() - self.doc_lengths
        sentences = [find_sentences(doc) for doc in docs]
        self.sentence_counts = np.array([len(spans) for spans in sentences], dtype=np.int64)
        self.first_sentences = self.sentence_counts.cumsum() - self.sentence_counts
        self.sentence_docs = groups_of(self.sentence_counts)
        bounds = np.array([(s.start, s.end) for spans in sentences for s in spans], dtype=np.int64)
        self.starts, self.ends = (bounds.reshape(-1, 2) + self.doc_starts[self.sentence_docs, None]).T
        self.lengths = self.ends - self.starts
        self._indices: dict[tuple, Any] = {}

    def attribute(self, name: int) -> np.ndarray:
        """[token]: one of spacy.attrs."""
        return np.concatenate([doc.to_array(name) for doc in self.docs])

    @cached_property
    def texts(self) -> list[str]:
        return [text_of(doc) for doc in self.docs]

    @cached_property
    def token_sentences(self) -> np.ndarray:
        """Each token's sentence. Space between two counts with the earlier."""
        return np.maximum(self.starts.searchsorted(np.arange(self.doc_lengths.sum()), "right") - 1, 0)

    @cached_property
    def in_sentence(self) -> np.ndarray:
        tokens = np.arange(len(self.token_sentences))
        return (tokens >= self.starts[self.token_sentences]) & (tokens < self.ends[self.token_sentences])

    @cached_property
    def is_space(self) -> np.ndarray:
        return self.attribute(IS_SPACE).astype(bool)

    @cached_property
    def can_bound_span(self) -> np.ndarray:
        """Space cannot, nor a bullet."""
        can = self.in_sentence & ~self.is_space
        firsts = self.attribute(ORTH)[self.starts]
        can[self.starts[(firsts[:, None] == BULLETS).any(1)]] = False
        return can

    @cached_property
    def offsets(self) -> np.ndarray:
        """[token, 2]: each token's start and end in the characters of its Doc."""
        return np.concatenate([doc.to_array([IDX, LENGTH]) for doc in self.docs]).astype(np.int64).cumsum(1)

    @cached_property
    def places(self) -> np.ndarray:
        """[sentence]: its Place."""
        bounds = np.stack([self.offsets[self.starts, 0], self.offsets[self.ends - 1, 1]], 1)
        places: list[int] = []
        for text, sentences in zip(self.texts, self.by_doc(bounds), strict=True):
            places += _places(text, sentences.tolist())
        return np.array(places, dtype=np.int64)

    @cached_property
    def lines(self) -> np.ndarray:
        """[sentence]: the number of its line in the batch. Wrapped lines count as one."""
        return (self.places != Place.WITHIN_LINE).cumsum()

    @cached_property
    def line_places(self) -> np.ndarray:
        """[sentence]: the Place of the first sentence in its line."""
        return self.places[self.lines.searchsorted(self.lines)]

    @cached_property
    def introduces_list(self) -> np.ndarray:
        """[sentence]: whether it stands just before the first item of a list."""
        introduces = self.line_places != Place.LIST_ITEM
        introduces[:-1] &= self.places[1:] == Place.LIST_ITEM
        introduces[self.first_sentences + self.sentence_counts - 1] = False
        return introduces

    def sentence_bags(self, slices: int, like: Tensor) -> Bags:
        """For pooling each sentence's tokens."""
        return self._shared(slices, like, lambda: Bags.of(self.starts, self.lengths, slices, like))

    def doc_padding(self, like: Tensor) -> Padding:
        """For an LSTM over each Doc's sentences."""
        return self._shared(None, like, lambda: Padding(self.sentence_counts[self.sentence_counts > 0], like))

    def _shared(self, name: object, like: Tensor, build: Callable[[], Any]) -> Any:
        """Indices that several heads need. Those made for prediction cannot take part in training."""
        key = name, like.device, torch.is_inference_mode_enabled()
        if key not in self._indices:
            self._indices[key] = build()
        return self._indices[key]

    def doc_of(self, token: int) -> int:
        return int(self.doc_starts.searchsorted(token, "right")) - 1

    def rows(self, doc: int, characters: Sequence[Sequence[int]]) -> np.ndarray:
        """Spans of one Doc, from its characters to the batch's tokens."""
        return token_bounds(self.docs[doc], characters) + self.doc_starts[doc]

    def characters(self, doc: int, start: int, end: int) -> list[int] | None:
        """The reverse of `rows`, for one span. A negative start means that there is none."""
        if start < 0:
            return None
        return [self.offsets.item(start, 0), self.offsets.item(end - 1, 1)]

    def window(self, sentences: np.ndarray, before: int, after: int) -> tuple[np.ndarray, np.ndarray]:
        """[start, end) in tokens of each sentence with its neighbours in the same Doc."""
        docs = self.sentence_docs[sentences]
        first = self.first_sentences[docs]
        last = first + self.sentence_counts[docs] - 1
        return self.starts[np.maximum(sentences - before, first)], self.ends[
            np.minimum(sentences + after, last)
        ]

    def by_doc(self, per_sentence: np.ndarray) -> list[np.ndarray]:
        return [per_sentence[a:b] for a, b in pairwise([*self.first_sentences.tolist(), None])]


def _places(text: str, sentences: list[list[int]]) -> list[Place]:
    gaps = (text[end:start] for (_, end), (start, _) in pairwise(sentences))
    breaks = [True, *(bool(gap) and not LINE.fullmatch(gap) for gap in gaps), True]
    return [
        Place.WITHIN_LINE if not starts_line
        else Place.LIST_ITEM if BULLET.match(text, start, end)
        else Place.HEADING if ends_line and not text.endswith(STOPS, start, end)
        else Place.STARTS_LINE
        for (start, end), (starts_line, ends_line) in zip(sentences, pairwise(breaks), strict=False)
    ]  # fmt: skip
