"""What is worth reading in a table of an HTML or Word document."""

import re
from collections.abc import Iterator

from finspacy.readers.prose import FIGURES, Block, rejoin
from finspacy.readers.wording import has_sentence, is_marked

FIGURE = re.compile(r"[\W\d]*\d[\W\d]*(?:[百千万億兆]*[円株人件倍]|ポイント|pt)?\W*")
Cell = list[Block]


def table_blocks(rows: list[list[Cell]]) -> Iterator[Block]:
    """The sentences in cells, each row's under its label; or a heading that was set in a box."""
    filled = [cells for row in rows if (cells := [cell for cell in row if cell])]
    if all(len(row) == 1 for row in filled):
        yield from (block for row in filled for block in row[0])
        return
    for row in filled:
        label = " ".join(block.text for block in row[0])
        is_marker = len(label) <= 5 and is_marked(label)
        prose = [cell for cell in row if any(has_sentence(block.text) for block in rejoin(cell))]
        if len(row) == 2 and is_marker and not FIGURE.fullmatch(row[1][0].text):
            yield from [Block(f"{label} {row[1][0].text}"), *row[1][1:]]
        elif prose:
            if row[0] not in prose and not FIGURE.fullmatch(label):
                yield Block(label)
            yield from (block for cell in prose for block in cell)
        elif len(filled) == 1 and len(row) <= 2 and not FIGURE.fullmatch(row[-1][0].text):
            yield Block(" ".join(block.text for cell in row for block in cell))
        else:
            yield FIGURES
