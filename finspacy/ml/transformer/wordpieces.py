"""Text as an encoder's wordpieces, with the characters that each stands for."""

import threading
from typing import Any, NamedTuple

import numpy as np
from spacy_alignments import get_alignments

from finspacy.lang.ja.characters import RADICALS

PLACEHOLDER = "a"
# Sudachi, and a Rust tokenizer whose truncation changes, cannot serve two threads.
_tokenizing = threading.Lock()


class Pieces(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]


class Frame(NamedTuple):
    """What stands around a window's wordpieces: special tokens, and perhaps a question."""

    before: list[int]
    after: list[int]
    types: list[int] | None  # the segment of each piece of `before`, and then of all the rest


def split(tokenizer: Any, texts: list[str]) -> list[Pieces]:
    texts = [text.translate(RADICALS) for text in texts]
    with _tokenizing:
        if not (tokenizer.is_fast and texts):
            return [_split_without_offsets(tokenizer, text) for text in texts]
        batch = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    return [Pieces(*row) for row in zip(batch["input_ids"], batch["offset_mapping"], strict=True)]


def _split_without_offsets(tokenizer: Any, text: str) -> Pieces:
    """For tokenizers written in Python, as those with MeCab or Sudachi are."""
    pieces = tokenizer.tokenize(text)
    spellings = ["" if piece == tokenizer.unk_token else piece.removeprefix("##") for piece in pieces]
    characters = get_alignments(spellings, list(text))[0]
    # An unknown piece stands for whatever lies between its neighbours.
    following = np.minimum.accumulate([len(text), *(min(c, default=len(text)) for c in characters[::-1])])
    offsets, done = [], 0
    for own, next_start in zip(characters, following[-2::-1].tolist(), strict=True):
        offsets.append((own[0], own[-1] + 1) if own else (done, max(done, next_start)))
        done = own[-1] + 1 if own else done
    return Pieces(tokenizer.convert_tokens_to_ids(pieces), offsets)


def frame(tokenizer: Any, question: str | None, longest: int) -> Frame:
    """Learnt from the tokenizer's own output, since each family of encoders has its own special tokens."""
    with _tokenizing:
        inner = tokenizer(PLACEHOLDER, add_special_tokens=False)["input_ids"]
        whole = (
            tokenizer(PLACEHOLDER)
            if question is None
            else tokenizer(question[-longest:], PLACEHOLDER, truncation="longest_first", max_length=longest)
        )
    ids, types = whole["input_ids"], whole.get("token_type_ids")
    at = max(i for i in range(len(ids)) if ids[i : i + len(inner)] == inner)
    return Frame(ids[:at], ids[at + len(inner) :], types and types[: at + 1])
