"""Where the sentences of a batch of Docs lie, once its tokens are rows of one matrix."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from finspacy.annotations import find_sentences, text_of, token_bounds
from finspacy.lang.sentences import BULLET, LINE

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
        self.doc_starts = np.cumsum(self.doc_lengths) - self.doc_lengths
        sentences = [find_sentences(doc) for doc in docs]
        self.sentence_counts = np.array([len(spans) for spans in sentences], dtype=np.int64)
        self.first_sentences = np.cumsum(self.sentence_counts) - self.sentence_counts
        self.sentence_docs = np.repeat(np.arange(len(docs)), self.sentence_counts)
        bounds = np.array([(s.start, s.end) for spans in sentences for s in spans], dtype=np.int64)
        self.starts, self.ends = (bounds.reshape(-1, 2) + self.doc_starts[self.sentence_docs, None]).T
        self.lengths = self.ends - self.starts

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
        return np.concatenate([doc.to_array(IS_SPACE) for doc in self.docs]).astype(bool)

    @cached_property
    def can_bound_span(self) -> np.ndarray:
        """Space cannot, nor a bullet."""
        can = self.in_sentence & ~self.is_space
        firsts = np.concatenate([doc.to_array(ORTH) for doc in self.docs])[self.starts]
        can[self.starts[np.isin(firsts, BULLETS)]] = False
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
        for doc, sentences in zip(self.docs, self.by_doc(bounds), strict=True):
            places += _places(text_of(doc), sentences.tolist())
        return np.array(places, dtype=np.int64)

    @cached_property
    def lines(self) -> np.ndarray:
        """[sentence]: the number of its line in the batch. Wrapped lines count as one."""
        return np.cumsum(self.places != Place.WITHIN_LINE)

    @cached_property
    def introduces_list(self) -> np.ndarray:
        """[sentence]: whether it stands just before the first item of a list."""
        is_item = self.places == Place.LIST_ITEM
        in_item = np.isin(self.lines, self.lines[is_item])
        return np.append(is_item[1:] & (np.diff(self.sentence_docs) == 0), False) & ~in_item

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
        return np.split(per_sentence, self.first_sentences[1:])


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
