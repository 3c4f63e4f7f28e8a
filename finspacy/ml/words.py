"""Turns a token into the rows of the small encoder's two embedding tables."""

import zlib
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from finspacy.lang import rules_for

HASHED_ROWS = 12_288
WORD_COLUMNS = 2  # the first and last known piece of the word; the hashed features follow
LONGEST_PIECE = 12
UNKNOWN = 0


class Words:
    def __init__(self, lang: str, words: list[str]):
        self.describe = rules_for(lang).describe
        self.rows = {word: row for row, word in enumerate(words)}
        self.features = lru_cache(maxsize=100_000)(self._features)

    def _features(self, text: str, norm: str, tag: str) -> tuple[int, ...]:
        word, features = self.describe(text, norm, tag)
        hashed = (zlib.crc32(feature.encode(), seed) % HASHED_ROWS for seed, feature in enumerate(features))
        return (*self.pieces(word), *hashed)

    def pieces(self, word: str) -> tuple[int, int]:
        """An unknown compound is read by its two ends, which also evens out Sudachi's split modes."""
        if word in self.rows:
            return self.rows[word], self.rows[word]
        sizes = range(min(len(word) - 1, LONGEST_PIECE), 2 if word.isascii() else 0, -1)
        first = next((self.rows[word[:size]] for size in sizes if word[:size] in self.rows), UNKNOWN)
        last = next((self.rows[word[-size:]] for size in sizes if word[-size:] in self.rows), UNKNOWN)
        return first, last


_indexed: WeakKeyDictionary[Any, tuple[Any, Words]] = WeakKeyDictionary()


def words_of(encoder: Any, lang: str) -> Words:
    """The index of an encoder's word table. It is kept off the encoder, which must stay picklable."""
    table, words = _indexed.get(encoder, (None, None))
    if words is None or table is not encoder.words:
        words = Words(lang, encoder.word_list())
        _indexed[encoder] = encoder.words, words
    return words
