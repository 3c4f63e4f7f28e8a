"""From a document's blocks to its text: each paragraph, heading and bullet on a line of its own."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from finspacy.errors import InputError
from finspacy.readers.blocks import Block
from finspacy.readers.wording import has_sentence, is_furniture, is_statement

CONTENTS_LINE = re.compile(r"(?:[…‥]{3}|[.．・･·]{6}|(?:\. ){6}) ?[PpＰ]?[.． ]?\d{1,3}$|[…‥]{8}")
NUMBER = re.compile(r"\d[\d,.，．]*")
LIST_ITEM = re.compile(r"[・･•▪◦●➢➤]\s?\S|- \S")
TABLE_NOTE = re.compile(r"[(（]注")
TICK_BOX = re.compile(r"[:：] ?[有無](?: |$)|[☐☒]")
LONGEST_HEADING = 100
MAX_HEADINGS = 6  # in a report, more in a row than this are the labels of a chart


class Prose(NamedTuple):
    text: str  # with a blank line between blocks
    page_starts: tuple[int, ...]
    labels: int  # how many lines were left out, since they only label a table or a chart


def compose(blocks: Iterable[Block], is_note: bool) -> Prose:
    """A note keeps every line but its tables' captions; a report, only headings with prose beneath."""
    lines = [block for block in blocks if not is_furniture(block.text)]
    kept = _keep_prose(lines, is_note)
    if not kept:
        raise InputError("no prose: it has only tables, figures or headings")
    page_starts: list[int] = []
    offset = 0
    for block in kept:
        for page, start in block.page_starts:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(block.text) + 2
    labels = sum(bool(block.text) for block in lines) - len(kept)
    return Prose("\n\n".join(block.text for block in kept), tuple(page_starts), labels)


def _keep_prose(blocks: list[Block], is_note: bool) -> list[Block]:
    kept: list[Block] = []
    headings: list[Block] = []
    above_figures: list[Block] = []  # a segment's heading often has its table before its prose
    for block in blocks:
        text = block.text
        if not text:
            if is_note:
                kept += headings[:-1]
                del headings[:-1]
            headings, above_figures = [], headings or above_figures
        elif is_contents_line(text):
            headings, above_figures = [], []
        elif above_figures and not headings and TABLE_NOTE.match(text):
            kept += [block] if is_note or _is_prose(text) else []
        elif _is_prose(text):
            kept += [
                *(headings if is_note and headings else (headings or above_figures)[-MAX_HEADINGS:]),
                block,
            ]
            headings, above_figures = [], []
        elif is_note or _is_heading(text):
            headings.append(block)
        elif headings:
            headings, above_figures = [], headings
    return kept + headings if is_note else kept


def is_contents_line(text: str) -> bool:
    may_be = text[-1].isdigit() or "…" in text or "‥" in text
    return may_be and "。" not in text and bool(CONTENTS_LINE.search(text))


def _is_heading(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and len(NUMBER.findall(text)) < 8 and not TICK_BOX.search(text)


def _is_prose(text: str) -> bool:
    if has_sentence(text) or is_statement(text):
        return True
    grammar = len(re.findall(r"[ぁ-ん]+|\b[a-z]{2,}", text[:400]))
    return (grammar >= 8 and len(text) > 50) or (
        bool(LIST_ITEM.match(text)) and len(NUMBER.findall(text)) < 4 + grammar
    )
