"""Running headers and footers in a document that marks its page breaks."""

import re
from collections import Counter
from collections.abc import Iterator

from finspacy.readers.blocks import PAGE_BREAK, Block
from finspacy.readers.wording import has_sentence, is_furniture

EDGE_BLOCKS = 6  # a header can have this many lines
LONGEST_HEADER = 200
FEWEST_REPEATS = 3
NOT_A_LETTER = re.compile(r"[\W\d_]+")
CONTINUED = re.compile(r"(?i)\((?:continued|cont'?d\.?)\)$|table of contents|form 10-[KQ]\W*\d*$")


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
    fewest = max(2, min(FEWEST_REPEATS, len(pages) - 1))
    for _ in ("tops", "feet"):
        edges = [list(_edge(page)) for page in pages]
        counts = Counter(pattern for edge in edges for pattern in set(edge))
        for page, edge in zip(pages, edges, strict=True):
            # A report also repeats sentences that matter, though not on a tenth of its pages.
            needed = (max(fewest, len(pages) / 10) if pattern[-1:] == "." else fewest for pattern in edge)
            kept = (i for i, least in enumerate(needed) if edge[i] and counts[edge[i]] < least)
            del page[: next(kept, len(edge))]
            page.reverse()
    return [block for page in pages for block in (*page, PAGE_BREAK)]


def _edge(page: list[Block]) -> Iterator[str]:
    """What to compare of each leading line that could be a header; "" for one that surely is."""
    for block in page[:EDGE_BLOCKS]:
        text = block.text or " ".join(cell for row in (block.grid or [])[:4] for cell in row)
        if not text or len(text) > LONGEST_HEADER or (block.grid and len(block.grid) > 3):
            return
        if is_furniture(text) or (len(text) < 100 and CONTINUED.search(text) and text[-1] != "."):
            yield ""
        elif has_sentence(text):
            yield text + "."  # sentences that differ in a figure are different
        else:
            yield NOT_A_LETTER.sub("", text)
