"""spaCy's Japanese tokens and annotations, without Sudachi's length limit, and safe under threads."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, compress, groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import LEMMA, MORPH, NORM, POS, TAG
from spacy.lang.ja import DetailedToken, JapaneseTokenizer, resolve_pos
from spacy.lang.ja.tag_bigram_map import TAG_BIGRAM_MAP
from spacy.tokens import Doc
from spacy.vocab import Vocab
from sudachipy import Dictionary, Morpheme
from sudachipy.errors import SudachiError

from finspacy.errors import InputError, PipelineError
from finspacy.lang.ja.characters import RADICALS

MOST_CHARACTERS = 12_000  # at four bytes each, within Sudachi's 49,149
MOST_ENTRIES = 100_000
SPACE_TAG = "空白"
RADICAL = re.compile("[⺀-⿕]")
CUTS = ("。", "\n", "、", " ")
KEY_FIELDS: tuple[Any, ...] = (
    Morpheme.raw_surface,
    Morpheme.word_id,
    Morpheme.part_of_speech_id,
    Morpheme.reading_form,
)
Key = tuple[Any, ...]


class Entry(NamedTuple):
    """What every occurrence of a word shares."""

    attributes: bytes  # TAG, LEMMA, NORM, MORPH and POS, as uint64
    tag: str
    sub_tokens: Any


@cache
def _dictionary(user_dictionary: str | None) -> Dictionary:
    if user_dictionary is None:
        return Dictionary()
    path = Path(user_dictionary).resolve()
    # Sudachi panics on a text file, such as the CSV that a dictionary is built from.
    if not path.is_file() or b"\0" not in path.read_bytes():
        raise PipelineError(
            f"{user_dictionary}: not a Sudachi user dictionary; build one with `sudachipy ubuild`"
        )
    return Dictionary(config=json.dumps({"userDict": [str(path)]}))


class SudachiTokenizer(JapaneseTokenizer):
    def __init__(self, vocab: Vocab, split_mode: str | None = None, user_dictionary: str | None = None):
        self.vocab = vocab
        self._set_config({"split_mode": split_mode, "user_dictionary": user_dictionary})

    def __reduce__(self) -> tuple[Any, ...]:
        return SudachiTokenizer, (self.vocab, self.split_mode, self.user_dictionary)

    def _get_config(self) -> dict[str, Any]:
        return {"split_mode": self.split_mode, "user_dictionary": self.user_dictionary}

    def _set_config(self, config: dict[str, Any] | None = None) -> None:
        config = config or {}
        self.split_mode = config.get("split_mode")
        self.user_dictionary = config.get("user_dictionary")
        self.need_subtokens = self.split_mode not in (None, "A")
        self._threads = threading.local()
        self._entries: dict[Key, Entry | None] = {}

    @property
    def tokenizer(self) -> Any:
        """This thread's Sudachi: one instance cannot serve two."""
        if not hasattr(self._threads, "sudachi"):
            self._threads.sudachi = _dictionary(self.user_dictionary).create(self.split_mode or "A")
        return self._threads.sudachi

    @tokenizer.setter
    def tokenizer(self, stock: Any) -> None:
        """The base class assigns a stock Sudachi on loading, which lacks the user dictionary."""

    def __call__(self, text: str) -> Doc:
        words, spaces, entries = self._read(text)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        if words:
            attributes = bytearray().join([entry.attributes for entry in entries])
            table = np.frombuffer(attributes, np.uint64).reshape(len(words), -1)
            _resolve_pos_in_context(words, [entry.tag for entry in entries], table[:, -1])
            doc.from_array([TAG, LEMMA, NORM, MORPH, POS], table)  # type: ignore[arg-type]
        if self.need_subtokens:
            doc.user_data["sub_tokens"] = [entry.sub_tokens for entry in entries]
        return doc

    def _read(self, text: str) -> tuple[list[str], list[bool], list[Entry]]:
        if len(self._entries) > MOST_ENTRIES:
            self._entries = {}
        # Strings added inside a memory zone die with it, so their hashes must not be remembered.
        known = {} if self.vocab.in_memory_zone else self._entries  # type: ignore[attr-defined]
        analysed = text.translate(RADICALS) if RADICAL.search(text) else text
        words: list[str] = []
        entries: list[Any] = []
        for morphemes in self._morphemes(analysed):
            # Numerals that Sudachi joined have no word id of their own.
            columns = [list(map(field, morphemes)) for field in KEY_FIELDS]
            for key, morpheme in zip(zip(*columns, strict=True), morphemes, strict=True):
                if key not in known:
                    known[key] = self._entry(self._get_dtokens([morpheme])[0]) if key[0].strip() else None
                entries.append(known[key])
            words += columns[0]
        if analysed is not text:
            words = [text[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
        return self._with_gaps(words, entries, known)

    def _with_gaps(
        self, words: list[str], entries: list[Any], known: dict[Key, Entry | None]
    ) -> tuple[list[str], list[bool], list[Entry]]:
        """A run of blank morphemes is one token, less a first single space, which its word owns."""
        spaces, kept = [False] * len(words), [True] * len(words)
        blanks = [i for i, entry in enumerate(entries) if entry is None]
        for _, run in groupby(enumerate(blanks), lambda pair: pair[1] - pair[0]):
            places = [i for _, i in run]
            first, pieces = places[0], [words[i] for i in places if words[i]]
            if first and pieces[:1] == [" "]:
                spaces[first - 1] = bool(pieces.pop(0))
            gap = words[first] = "".join(pieces)
            kept[first : places[-1] + 1] = [bool(gap)] + [False] * (len(places) - 1)
            if gap and (gap,) not in known:
                known[gap,] = self._entry(DetailedToken(gap, SPACE_TAG, "", gap, gap, None, None))
            entries[first] = known.get((gap,))
        return list(compress(words, kept)), list(compress(spaces, kept)), list(compress(entries, kept))

    def _morphemes(self, text: str) -> Iterator[list[Morpheme]]:
        start, size = 0, MOST_CHARACTERS
        while start < len(text):
            end = _cut(text, start, size)
            try:
                morphemes = self.tokenizer.tokenize(text[start:end])
            except UnicodeEncodeError as error:
                raise InputError(
                    f"the text is not valid Unicode at character {start + error.start}"
                ) from None
            except SudachiError:
                # Normalising can lengthen text past a second limit: ㈱ becomes three characters.
                if size < 1_000:
                    raise
                size //= 2
                continue
            yield list(morphemes)
            start = end

    def _entry(self, token: DetailedToken) -> Entry:
        morph = {"Inflection": token.inf, "Reading": re.sub("[=|]", "_", token.reading or "")}
        add = self.vocab.strings.add
        attributes = (
            add(token.tag),
            add(token.lemma or token.surface),
            add(token.norm),
            self.vocab.morphology.add({name: value for name, value in morph.items() if value}),
            resolve_pos(token.surface, token.tag, None)[0],
        )
        return Entry(np.array(attributes, dtype=np.uint64).tobytes(), token.tag, token.sub_tokens)


def _cut(text: str, start: int, size: int) -> int:
    end = start + size
    if end >= len(text):
        return len(text)
    return next((found + 1 for mark in CUTS if (found := text.rfind(mark, start + size // 2, end)) > 0), end)


def _resolve_pos_in_context(words: list[str], tags: Sequence[str], pos: np.ndarray) -> None:
    """Some tags take their universal part of speech from the next one, and may fix that one's too."""
    fixed = -1
    for i in compress(range(len(tags)), map(TAG_BIGRAM_MAP.__contains__, pairwise(tags))):
        if i != fixed:
            pos[i], following = resolve_pos(words[i], tags[i], tags[i + 1])
            if following:
                fixed = i + 1
                pos[fixed] = following
