"""Words as arrays: their vectors, their letters, and what the glossary says of them."""

import math
import struct
import zlib
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from finspacy.evidence.words import FIGURE
from finspacy.lang.vocabulary import vocabulary_for

LETTERS = 8  # of a word that are compared
LETTER_BUCKETS = 4096
SPELLING_BUCKETS = 2048
COMMONEST, RAREST = 20, 50_000  # ranks by frequency, past which rarity hardly changes
ENTRY = np.dtype(
    [
        ("key", "<u4"),  # equal for equal words
        ("pieces", "<i4", 2),  # rows of the word vectors, for the word's two ends
        ("concept", "<i4"),  # its number in the glossary, or 0
        ("rarity", "<f4"),
        ("figure", "<f4"),  # the logarithm of an amount, or NaN
        ("letters", "<i2", LETTERS),  # hashed, and padded with 0
        ("spelling", "<i2", 3),  # the whole word, its start and its end, hashed
    ]
)
PACKED_ENTRY = struct.Struct(f"<I2iiff{LETTERS}h3h")
PART, WHOLE = 0.8, 0.5  # how well a word stands for a query's word, as a part of it or as its whole


class Lexicon:
    def __init__(self, lang: str, table: np.ndarray, pieces: Callable[[str], tuple[int, int]]):
        """`table` is [word, width], by falling frequency, and `pieces` gives a word's rows."""
        self.table, self.pieces = table, pieces
        self.glossary = vocabulary_for(lang).glossary
        # [concept, query's concept]
        self.kinship = np.eye(len(self.glossary.concepts) + 1, dtype=np.float32)
        self.kinship[0, 0] = 0
        for concept in self.glossary.concepts:
            for part in concept.parts:
                self.kinship[part.number, concept.number], self.kinship[concept.number, part.number] = (
                    PART,
                    WHOLE,
                )
        self._packed = lru_cache(maxsize=200_000)(self._pack)

    def entries(self, words: Iterable[str]) -> np.ndarray:
        """[word] of ENTRY"""
        return np.frombuffer(b"".join(map(self._packed, words)), ENTRY)

    def vectors(self, entries: np.ndarray) -> np.ndarray:
        """[word, width], each of unit length or zero."""
        rows = self.table[entries["pieces"]].sum(1, dtype=np.float32)
        return rows / (np.sqrt(np.einsum("wd,wd->w", rows, rows))[:, None] + 1e-9)

    def _pack(self, word: str) -> bytes:
        is_figure = word.startswith(FIGURE)
        plain = "0" if is_figure else word
        first, last = self.pieces(plain)
        rank = max(first, last) if first and last else RAREST
        # Kanji carry meaning one by one; letters and kana only in threes.
        grams = [c for c in word if c >= "一"] or [word[i : i + 3] for i in range(max(len(word) - 2, 1))]
        letters = [1 + _hash(gram) % (LETTER_BUCKETS - 1) for gram in dict.fromkeys(grams)][:LETTERS]
        size = 3 if plain.isascii() else 1
        spelling = (plain, f"{plain[:size]}-", f"-{plain[-size:]}")
        concept = self.glossary.concept(word)
        return PACKED_ENTRY.pack(
            _hash(self.glossary.key(word)),
            first,
            last,
            concept.number if concept else 0,
            0.7 if is_figure else min(math.log(rank + COMMONEST) / math.log(RAREST), 1.0),
            math.log(min(float(word[1:]), 1e30) + 0.01) if is_figure else math.nan,
            *letters,
            *[0] * (LETTERS - len(letters)),
            *(_hash(part) % SPELLING_BUCKETS for part in spelling),
        )


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
