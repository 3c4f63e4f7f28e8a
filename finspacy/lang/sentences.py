"""Sentence offsets: lines are unwrapped here, and each language says where its sentences end."""

import re
from collections.abc import Iterator

from finspacy.lang import Rules

LINE = re.compile(r"[^\n\r\f\v\x85\u2028\u2029]+")
BULLET = re.compile(
    r"\s*(?:[・･•●○◎■□◆◇▼▽▲△★☆※＊*【<＜①-⑳⑴-⒇]|[-–—－]\s|[(（]?(?:\d{1,2}|[a-zア-ン])[)）]|\d{1,2}[.．](?!\d))"
)
STOP = re.compile(r"[。．.]\s*$|。")  # lines without one are list items, even if equally long
WRAP_WIDTHS = range(50, 161)  # in columns, as editors and mail programs wrap


def sentence_bounds(text: str, rules: Rules) -> list[tuple[int, int]]:
    """[start, end) of each sentence, without the space around it."""
    bounds = []
    for offset, stop in paragraph_bounds(text, rules):
        paragraph = text[offset:stop]
        start = 0
        for end in [*rules.sentence_ends(paragraph), len(paragraph)]:
            piece = paragraph[start:end]
            if stripped := piece.strip():
                first = offset + end - len(piece.lstrip())
                bounds.append((first, first + len(stripped)))
            start = end
    return bounds


def paragraph_bounds(text: str, rules: Rules) -> Iterator[tuple[int, int]]:
    """[start, end) of each line, or of each run of lines that were wrapped."""
    lines = [line for line in LINE.finditer(text) if not line[0].isspace()]
    if not lines:
        return
    full = _full_lines([line[0] for line in lines]) if len(lines) > 1 else []
    start = lines[0].start()
    for line, following, is_full in zip(lines, lines[1:], full, strict=False):
        adjacent = text[line.end() : following.start()] in ("\n", "\r\n", "\r")
        wrapped = (is_full and not following[0][0].isspace()) or rules.continues(line[0], following[0])
        if not (adjacent and wrapped) or BULLET.match(following[0]):
            yield start, line.end()
            start = following.start()
    yield start, lines[-1].end()


def _full_lines(lines: list[str]) -> list[bool]:
    """Which lines reach the margin, in text that was wrapped at one."""
    widths = [(len(line) + len(line.encode(errors="replace"))) // 2 for line in lines]
    margin = max(widths)
    # Spaced text wraps at a word, so its edge is more ragged.
    full = [
        width >= margin - (14 if line.isascii() else 4) for line, width in zip(lines, widths, strict=True)
    ]
    return (
        full
        if margin in WRAP_WIDTHS and sum(full[:-1]) >= 2 and any(map(STOP.search, lines))
        else [False] * len(lines)
    )
