"""From a document's blocks to its prose: paragraphs, and the headings that have prose beneath them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from finspacy.errors import InputError
from finspacy.readers.wording import glue, has_sentence, runs_on

CONTENTS_LINE = re.compile(r"(?:[…‥]{3}|[.．・･·]{6}|(?:\. ){6}) ?[PpＰ]?[.． ]?\d{1,3}$|[…‥]{8}")
UNIT = re.compile(r"[(（〔]?(?:金額)?単位\s?[:：].{1,12}$|(?i:\((?:\w+ )?in (?:mill|thous).*\))$")
FURNITURE = re.compile(
    r"以\s*上|記|.{0,8}目\s*次.?|(?i:table of contents)|(?:P|Page )?[\d\W]*|.{0,60}\| \d{1,3}"
)
NUMBER = re.compile(r"\d[\d,.，．]*")
LIST_ITEM = re.compile(r"[・･•▪◦➢➤]\s?\S|- \S")
TABLE_NOTE = re.compile(r"[(（]注")
TICK_BOX = re.compile(r"[:：] ?[有無](?: |$)|[☐☒]")
LONGEST_HEADING = 100
MOST_HEADINGS = 6  # more in a row than this are the labels of a chart


@dataclass
class Block:
    text: str
    page_starts: tuple[tuple[int, int], ...] = ()  # (page, offset in the text), for PDFs


FIGURES = Block("")  # stands where a numeric table was


def rejoin(blocks: Iterable[Block]) -> Iterator[Block]:
    """Mend sentences that the author or a page break split over several paragraphs."""
    pieces: list[str] = []
    for block in blocks:
        if _is_furniture(block.text):
            continue
        if pieces and block.text and runs_on(pieces[-1], block.text):
            pieces += [glue(pieces[-1], block.text), block.text]
            continue
        if pieces:
            yield Block("".join(pieces))
        pieces = [block.text] if block.text else []
        if not pieces:
            yield block
    if pieces:
        yield Block("".join(pieces))


def compose(blocks: Iterable[Block]) -> tuple[str, tuple[int, ...]]:
    """The prose with a blank line between blocks, and the offset at which each page starts."""
    kept = _keep_prose(blocks)
    if not kept:
        raise InputError("no prose: it has only tables, figures or headings")
    page_starts: list[int] = []
    offset = 0
    for block in kept:
        for page, start in block.page_starts:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(block.text) + 2
    return "\n\n".join(block.text for block in kept), tuple(page_starts)


def _keep_prose(blocks: Iterable[Block]) -> list[Block]:
    kept: list[Block] = []
    headings: list[Block] = []
    above_figures: list[Block] = []  # a segment's heading often has its table before its prose
    for block in blocks:
        text = block.text
        if CONTENTS_LINE.search(text) and "。" not in text:
            headings, above_figures = [], []
        elif _is_furniture(text):
            continue
        elif above_figures and not headings and TABLE_NOTE.match(text):
            kept += [block] if _is_prose(text) else []
        elif _is_prose(text):
            kept += [*(headings or above_figures)[-MOST_HEADINGS:], block]
            headings, above_figures = [], []
        elif (
            text
            and len(text) <= LONGEST_HEADING
            and len(NUMBER.findall(text)) < 8
            and not TICK_BOX.search(text)
        ):
            headings.append(block)
        elif headings:
            headings, above_figures = [], headings
    return kept


def _is_furniture(text: str) -> bool:
    return bool(text and (FURNITURE.fullmatch(text) or UNIT.match(text))) and "。" not in text


def _is_prose(text: str) -> bool:
    if has_sentence(text):
        return True
    # Notes and slides state things without a full stop.
    grammar = len(re.findall(r"[ぁ-ん]+|\b[a-z]{2,}", text[:400]))
    return (grammar >= 8 and len(text) > 50) or (
        bool(LIST_ITEM.match(text)) and len(NUMBER.findall(text)) < 4 + grammar
    )
