"""spaCy's Japanese tokens and annotations, without Sudachi's length limit, and safe under threads."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, groupby, pairwise
from pathlib import Path
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import LEMMA, MORPH, NORM, POS, TAG
from spacy.lang.ja import DetailedToken, JapaneseTokenizer, resolve_pos
from spacy.lang.ja.tag_bigram_map import TAG_BIGRAM_MAP
from spacy.tokens import Doc
from spacy.vocab import Vocab
from sudachipy import Dictionary, Morpheme, SplitMode
from sudachipy.errors import SudachiError

from finspacy.errors import InputError, PipelineError
from finspacy.lang.ja.characters import RADICALS

MAX_CHARACTERS = 12_000  # at four bytes each, within Sudachi's 49,149
MAX_ENTRIES = 100_000
SPACE_TAG = "空白"
RADICAL = re.compile("[⺀-⿕]")
CUTS = ("。", "\n", "、", " ")
# With the surface, as numerals that Sudachi joined have no word id of their own.
KEY_FIELDS: tuple[Any, ...] = (Morpheme.word_id, Morpheme.part_of_speech_id, Morpheme.reading_form)
ATTRIBUTES = Struct("5Q")  # TAG, LEMMA, NORM, MORPH and POS
Key = tuple[Any, ...]


class Entry(NamedTuple):
    """What every occurrence of a word shares."""

    attributes: bytes  # as ATTRIBUTES
    tag: str
    sub_tokens: Any


BLANK = Entry(b"", SPACE_TAG, None)  # stands for a morpheme that is all space, until those are joined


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
        self._entries: dict[Key, Entry] = {}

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
        if len(self._entries) > MAX_ENTRIES:
            self._entries = {}
        # Strings added inside a memory zone die with it, so their hashes must not be remembered.
        known = {} if self.vocab.in_memory_zone else self._entries  # type: ignore[attr-defined]
        analysed = text.translate(RADICALS) if RADICAL.search(text) else text
        words: list[str] = []
        entries: list[Any] = []
        for start, morphemes in self._morphemes(analysed):
            # Slicing the text is quicker than asking for each surface.
            piece = text[start : start + MAX_CHARACTERS]
            surfaces = [piece[a:b] for a, b in pairwise([0, *map(Morpheme.end, morphemes)])]
            columns = [surfaces, *(list(map(field, morphemes)) for field in KEY_FIELDS)]
            found = list(map(known.get, zip(*columns, strict=True)))
            for i in [i for i, entry in enumerate(found) if entry is None]:
                if (key := tuple([column[i] for column in columns])) not in known:
                    known[key] = self._entry(self._details(morphemes[i])) if key[0].strip() else BLANK
                found[i] = known[key]
            words += surfaces
            entries += found
        return self._with_gaps(words, entries, known)

    def _with_gaps(
        self, words: list[str], entries: list[Any], known: dict[Key, Entry]
    ) -> tuple[list[str], list[bool], list[Entry]]:
        """A run of blank morphemes is one token, less a first single space, which its word owns."""
        spaces, kept = [False] * len(words), [True] * len(words)
        blanks = [i for i, entry in enumerate(entries) if entry is BLANK]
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

    def _morphemes(self, text: str) -> Iterator[tuple[int, list[Morpheme]]]:
        """Piece by piece, each after its offset."""
        start, size = 0, MAX_CHARACTERS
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
            yield start, list(morphemes)
            start = end

    def _details(self, morpheme: Morpheme, with_parts: bool = True) -> DetailedToken:
        """As the base class's `_get_dtokens` gives them, in half the time."""
        parts = None
        if with_parts and self.need_subtokens and len(short := morpheme.split(SplitMode.A)) > 1:
            parts = [[self._details(part, False) for part in short if part.surface()]]
            if self.split_mode == "C":
                middle = morpheme.split(SplitMode.B) or [morpheme]
                same = len(middle) == len(short)
                parts.append(parts[0] if same else [self._details(p, False) for p in middle if p.surface()])
        return DetailedToken(
            morpheme.surface(),
            *_tag_and_inflection(morpheme.part_of_speech()),
            morpheme.dictionary_form(),
            morpheme.normalized_form(),
            morpheme.reading_form(),
            parts,
        )

    def _entry(self, token: DetailedToken) -> Entry:
        morph = {
            "Inflection": token.inf,
            "Reading": (token.reading or "").replace("=", "_").replace("|", "_"),
        }
        add = self.vocab.strings.add
        attributes = (
            add(token.tag),
            add(token.lemma or token.surface),
            add(token.norm),
            self.vocab.morphology.add({name: value for name, value in morph.items() if value}),
            resolve_pos(token.surface, token.tag, None)[0],
        )
        return Entry(ATTRIBUTES.pack(*attributes), token.tag, token.sub_tokens)


@cache
def _tag_and_inflection(part_of_speech: tuple[str, ...]) -> tuple[str, str]:
    tag, inflection = (
        [name for name in half if name != "*"] for half in (part_of_speech[:4], part_of_speech[4:])
    )
    return "-".join(tag), ";".join(inflection)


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
