"""Turns a token into the rows of the small encoder's two embedding tables."""

import zlib
from struct import Struct
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.strings import StringStore

from finspacy.lang import rules_for
from finspacy.ml.numbers import value_of

HASHED_ROWS = 12_288
WORD_COLUMNS = 2  # the first and last known piece of the word; the hashed features follow
LONGEST_PIECE = 12
UNKNOWN = 0
MAX_KNOWN = 100_000  # words that are remembered, each as a KEY and a RECORD
KEY, RECORD = Struct("3Q"), Struct("6qd")


class Words:
    def __init__(self, lang: str, words: list[str]):
        self.describe = rules_for(lang).describe
        self.rows = dict(zip(words, range(len(words)), strict=True))
        self._known: dict[bytes, bytes] = {}

    def look_up(self, keys: np.ndarray, strings: StringStore) -> tuple[np.ndarray, np.ndarray]:
        """From [word, 3], the ids of each text, norm and tag: `features` [word, 6], and values [word]."""
        if len(self._known) > MAX_KNOWN:
            self._known = {}
        known, packed = self._known, keys.view(f"V{KEY.size}").ravel().tolist()
        for key in set(packed).difference(known):
            text, norm, tag = (strings[part] for part in KEY.unpack(key))
            known[key] = RECORD.pack(*self.features(text, norm, tag), value_of(norm))
        records = np.frombuffer(bytearray().join(map(known.__getitem__, packed)), np.int64).reshape(
            len(keys), -1
        )
        return records[:, :-1], records[:, -1].view(np.float64)

    def features(self, text: str, norm: str, tag: str) -> tuple[int, ...]:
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
