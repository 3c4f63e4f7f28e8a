"""Cuts Docs into windows of whole sentences, and aligns their tokens with the wordpieces."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH
from spacy.tokens import Doc

from finspacy.annotations import find_sentences
from finspacy.ml.transformer import wordpieces
from finspacy.ml.transformer.wordpieces import Frame, Pieces

MAX_CHARACTERS = 2_000  # in one call of the tokenizer: Sudachi has a limit, and aligning is not linear
OVERHANGS = 4  # a wordpiece reaches 0, 1, 2 or more characters past each end of a token
WORD_ROWS = 4_096
MARK_ROWS = OVERHANGS**2 + WORD_ROWS


class Window(NamedTuple):
    frame: Frame
    ids: list[int]
    first: int  # among the batch's wordpieces

    @property
    def size(self) -> int:
        return len(self.frame.before) + len(self.ids) + len(self.frame.after)


class Windows:
    """Every wordpiece of the Docs is in exactly one window of at most `size`.

    A wordpiece such as の影響で covers several tokens, which would then have one and the same vector, so that
    no span could end between them. `marks` tells them apart, by their place in the piece and their spelling.
    """

    def __init__(self, tokenizer: Any, docs: Sequence[Doc], questions: Sequence[str] | None, size: int):
        self.windows: list[Window] = []
        self.piece_count = 0
        # Attention costs the square of the length, and only a question needs many sentences at once.
        self._gathered = size // 2 if questions is None else size
        texts = [doc.text for doc in docs]
        cuts = [_cuts(doc, len(text)) for doc, text in zip(docs, texts, strict=True)]
        parts = [text[a:b] for text, at in zip(texts, cuts, strict=True) for a, b in pairwise(at)]
        pieces = iter(wordpieces.split(tokenizer, parts))
        if questions is None:
            frames = [wordpieces.frame(tokenizer, None, size)] * len(docs)
        else:
            frames = [wordpieces.frame(tokenizer, question, size // 2) for question in questions]
        tables = [
            self._add(doc, list(islice(pieces, len(at) - 1)), at[:-1], frame, size)
            for doc, at, frame in zip(docs, cuts, frames, strict=True)
        ]
        table = np.concatenate(tables)
        # For each token: its first wordpiece, how many it touches, and two rows of an embedding table.
        self.firsts, self.counts, self.marks = table[:, 0], table[:, 1], table[:, 2:]

    def _add(
        self, doc: Doc, sentences: list[Pieces], starts: list[int], frame: Frame, size: int
    ) -> np.ndarray:
        lengths = [len(pieces.ids) for pieces in sentences]
        offsets = np.array([pair for pieces in sentences for pair in pieces.offsets], dtype=np.int64)
        table = _align(doc, offsets.reshape(-1, 2) + np.repeat(starts, lengths).astype(np.int64)[:, None])
        table[:, 0] += self.piece_count
        ids = list(chain.from_iterable(pieces.ids for pieces in sentences))
        room = size - len(frame.before) - len(frame.after)
        for start, end in pairwise(_window_bounds(lengths, room, min(room, self._gathered))):
            self.windows.append(Window(frame, ids[start:end], self.piece_count + start))
        self.piece_count += len(ids)
        return table

    def batches(self, most_pieces: int) -> Iterator[list[Window]]:
        """Windows of similar length together, so that little is padding."""
        ordered = sorted(self.windows, key=lambda window: -window.size)
        done = 0
        while done < len(ordered):
            count = max(1, most_pieces // ordered[done].size)
            yield ordered[done : done + count]
            done += count


def _cuts(doc: Doc, length: int) -> list[int]:
    """Offsets that divide the whole text into sentences, each with the space before it."""
    ends = [0, *(sentence.end_char for sentence in find_sentences(doc)[:-1]), length]
    return [cut for start, end in pairwise(ends) for cut in range(start, end, MAX_CHARACTERS)] + [length]


def _window_bounds(lengths: list[int], room: int, gathered: int) -> Iterator[int]:
    """Sentences share a window up to `gathered`. Only one longer than `room` is divided, into equal parts."""
    yield 0
    start = end = 0
    for length in filter(None, lengths):
        parts = ceil(length / room)
        for part in range(parts):
            step = (length + part) // parts
            if end > start and end + step - start > gathered:
                yield (start := end)
            end += step
    if end:
        yield end


def _align(doc: Doc, offsets: np.ndarray) -> np.ndarray:
    starts, lengths, words = doc.to_array([IDX, LENGTH, ORTH]).astype(np.int64).T
    ends = starts + lengths
    piece_starts, piece_ends = np.maximum.accumulate(offsets).T
    firsts = piece_ends.searchsorted(starts, "right")
    stops = np.maximum(piece_starts.searchsorted(ends), firsts)
    left = starts - np.append(piece_starts, 0)[firsts]
    right = np.append(0, piece_ends)[stops] - ends
    places = left.clip(0, OVERHANGS - 1) * OVERHANGS + right.clip(0, OVERHANGS - 1)
    return np.stack([firsts, stops - firsts, places, OVERHANGS**2 + words % WORD_ROWS], 1)
