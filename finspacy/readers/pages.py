"""Running headers and footers in a document that marks its page breaks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from finspacy.readers.blocks import PAGE_BREAK, Block
from finspacy.readers.joining import LOWER_CASE
from finspacy.readers.wording import has_sentence, is_finished, is_furniture

EDGE_BLOCKS = 6  # a header can have this many lines
LONGEST_HEADER = 200
MIN_REPEATS = 3
NOT_A_LETTER = re.compile(r"[\W\d_]+")
CONTINUED = re.compile(r"(?i)\((?:continued|cont'?d\.?)\)$|table of contents|form 10-[KQ]\W*\d*$")
SEE_NOTES = re.compile(r"(?:See|Refer to|The) (?:the )?accompanying [Nn]otes ")


def without_running_lines(blocks: list[Block]) -> list[Block]:
    """Drops what repeats at the top or the foot of several pages, whatever the numbers in it."""
    pages: list[list[Block]] = [[]]
    for block in blocks:
        if block is PAGE_BREAK:
            pages.append([])
        else:
            pages[-1].append(block)
    if len(pages) == 1:
        return blocks
    fewest = max(2, min(MIN_REPEATS, len(pages) - 1))
    for _ in ("tops", "feet"):
        edges = [list(_edge(page)) for page in pages]
        counts = Counter(pattern for edge in edges for pattern in set(edge))
        for page, edge in zip(pages, edges, strict=True):
            # A report also repeats sentences that matter, though not on a tenth of its pages.
            needed = (max(fewest, len(pages) / 10) if pattern[-1:] == "." else fewest for pattern in edge)
            kept = (i for i, least in enumerate(needed) if edge[i] and counts[edge[i]] < least)
            del page[: next(kept, len(edge))]
            page.reverse()
    for page, following in pairwise(pages):
        _hold_footnotes_back(page, following)
    return [block for page in pages for block in (*page, PAGE_BREAK)]


def _hold_footnotes_back(page: list[Block], following: list[Block]) -> None:
    """Puts the notes at the foot of a page before the paragraph that goes on overleaf."""
    if following and LOWER_CASE.match(following[0].text):
        for index in range(len(page) - 1, max(len(page) - 1 - EDGE_BLOCKS, -1), -1):
            if len(text := page[index].text) > LONGEST_HEADER / 2 and not is_finished(text):
                page.append(page.pop(index))
                return


def _edge(page: list[Block]) -> Iterator[str]:
    """What to compare of each leading line that could be a header; "" for one that surely is."""
    for block in page[:EDGE_BLOCKS]:
        text = block.text or " ".join(cell for row in (block.grid or [])[:4] for cell in row)
        if not text or len(text) > LONGEST_HEADER or (block.grid and len(block.grid) > 3):
            return
        if (
            is_furniture(text)
            or SEE_NOTES.match(text)
            or (len(text) < 100 and CONTINUED.search(text) and text[-1] != ".")
        ):
            yield ""
        elif has_sentence(text):
            yield text + "."  # sentences that differ in a figure are different
        else:
            yield NOT_A_LETTER.sub("", text)
