"""The clue list, and where its clues stand in a sentence."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Span

from finspacy.errors import InputError

SHIPPED = Path(__file__).with_name("causal_clues.tsv")
KINDS = ("link", "noun", "closing", "opening", "leading")
CONTEXT = 20  # characters before a clue that `after` sees


class Entry(NamedTuple):
    kind: str
    probability: float
    clue: re.Pattern[str]
    after: re.Pattern[str]


class Clue(NamedTuple):
    start: int  # in characters of the sentence
    end: int
    kind: str
    probability: float


def read_clue_list(path: str | None) -> list[Entry]:
    file = SHIPPED if path is None else Path(path)
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', 'save the clue list as UTF-8')}") from None
    entries = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#"):
            try:
                entries.append(_entry(line.split()))
            except (ValueError, re.error) as error:
                raise InputError(f"{file}, line {number}: {error}") from None
    if not entries:
        raise InputError(f"{file}: the clue list is empty")
    return entries


def _entry(fields: list[str]) -> Entry:
    if len(fields) not in (3, 4):
        raise ValueError("write a kind, a probability and a clue, as in: link 0.9 により")
    kind, probability, clue, *after = fields
    if kind not in KINDS:
        raise ValueError(f"the kinds are {', '.join(KINDS)}, not {kind!r}")
    if not re.fullmatch(r"0(\.\d+)?|1(\.0+)?", probability):
        raise ValueError(f"the probability must be from 0 to 1, not {probability!r}")
    return Entry(kind, float(probability), re.compile(clue), re.compile(f"(?:{''.join(after)})$"))


def find_clues(sentence: Span, entries: Sequence[Entry]) -> Iterator[Clue]:
    """Whole tokens only. Of clues that overlap: the leftmost, then the longest, then the first listed."""
    text, offset = sentence.text, sentence.start_char
    edges = {token.idx - offset + shift for token in sentence for shift in (0, len(token))}
    matches = [
        Clue(start, end, entry.kind, entry.probability)
        for entry in entries
        for start, end in map(re.Match.span, entry.clue.finditer(text))
        if start < end and {start, end} <= edges and entry.after.search(text, max(start - CONTEXT, 0), start)
    ]
    done = 0
    for clue in sorted(matches, key=lambda clue: (clue.start, -clue.end)):
        if clue.start >= done:
            done = clue.end
            yield clue
