"""Where the sentences of a batch of Docs lie, once its tokens are rows of one matrix."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.attrs import IS_SPACE, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from finspacy.annotations import find_sentences, token_bounds

BULLETS = np.array([get_string_id(mark) for mark in "・•●○〇◎■□◆◇※"], dtype=np.uint64)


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

    def doc_of(self, token: int) -> int:
        return int(self.doc_starts.searchsorted(token, "right")) - 1

    def rows(self, doc: int, characters: Sequence[Sequence[int]]) -> np.ndarray:
        """Spans of one Doc, from its characters to the batch's tokens."""
        return token_bounds(self.docs[doc], characters) + self.doc_starts[doc]

    def characters(self, doc: int, start: int, end: int) -> list[int] | None:
        """The reverse of `rows`, for one span. A negative start means that there is none."""
        if start < 0:
            return None
        span = self.docs[doc][start - self.doc_starts[doc] : end - self.doc_starts[doc]]
        return [span.start_char, span.end_char]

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
