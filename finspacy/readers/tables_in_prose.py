"""What is worth reading in a table of an HTML or Word document."""

import re
from collections.abc import Iterator
from itertools import groupby

from finspacy.readers.blocks import FIGURES, Block
from finspacy.readers.joining import rejoin
from finspacy.readers.wording import has_sentence, is_marked, is_statement

FIGURE = re.compile(r"[^\w\d]*+\d[\W\d]*+(?:[百千万億兆]*[円株人件倍]|ポイント|pt)?\W*")
BEFORE_AND_AFTER = re.compile(r"\W*(?:[訂修]正前\W*[訂修]正後|誤\W*正)\W*")
DETAILS = re.compile(r"【(?:提出|会社名)|コード|会社名")
PROFIT = re.compile(r"(?:営業|経常|純|当期|四半期|中間)(?:利益|損失|損益)")
OTHER_STATEMENT = re.compile(r"期首残高|活動による|外部顧客|期中平均株式数|繰延税金|資産合計|負債合計")
FORECAST_OR_KEY_FIGURES = re.compile("予想|見通|決算年月")
SMALL_TABLE_ROWS = 3  # a page's header may be set as a table

Cell = list[Block]


def table_blocks(rows: list[list[Cell]]) -> Iterator[Block]:
    """The sentences in cells, each row's under its label; or a heading that was set in a box."""
    if rows and len(rows[0]) == 2 and BEFORE_AND_AFTER.fullmatch(_text(rows[0][0]) + _text(rows[0][1])):
        # A correction: each column is read whole, so that withdrawn text stays under its heading.
        yield from (
            block for side in (0, 1) for row in rows for cell in row[side : side + 1] for block in cell
        )
        return
    filled = [cells for row in rows if (cells := [cell for cell in row if cell])]
    if all(len(row) == 1 for row in filled):
        yield from (block for row in filled for block in row[0])
        return
    blocks = [(row, list(_row_blocks(row, is_alone=len(filled) == 1))) for row in filled]
    for has_text, group in groupby(blocks, key=lambda item: bool(item[1])):
        if has_text:
            yield from (block for _, found in group for block in found)
        else:
            yield Block("", grid=[[_text(cell) for cell in row] for row, _ in group])


def is_worth_a_grid(text: str) -> bool:
    """Whether a table with this text may hold results, or a cover's details."""
    if "益" not in text and "損" not in text:
        return bool(DETAILS.search(text, 0, 2000))
    return bool(PROFIT.search(text)) and bool(
        FORECAST_OR_KEY_FIGURES.search(text) or not OTHER_STATEMENT.search(text)
    )


def worded_rows(table: Block) -> list[Block]:
    """A table without a figure in it, as a line for each row: in a note, that is text like any other."""
    if not table.grid or any(FIGURE.fullmatch(cell) for row in table.grid for cell in row):
        return [FIGURES]
    return [Block(text) for row in table.grid if (text := " ".join(filter(None, dict.fromkeys(row))))]


def _row_blocks(row: list[Cell], is_alone: bool) -> Iterator[Block]:
    label = _text(row[0])
    is_marker = len(label) <= 5 and is_marked(label)
    if len(row) == 2 and is_marker and not FIGURE.fullmatch(row[1][0].text):
        yield from [Block(f"{label} {row[1][0].text}"), *row[1][1:]]
    elif prose := [cell for cell in row if _is_prose(cell, is_label=cell is row[0])]:
        if prose[0] is not row[0] and label and not FIGURE.fullmatch(label):
            yield Block(label)
        yield from (block for cell in prose for block in cell)
    elif is_alone and len(row) <= 2 and not FIGURE.fullmatch(row[-1][0].text):
        yield Block(" ".join(map(_text, row)))


def _is_prose(cell: Cell, is_label: bool) -> bool:
    blocks = rejoin(cell) if len(cell) > 1 else cell
    return any(has_sentence(block.text) or (not is_label and is_statement(block.text)) for block in blocks)


def _text(cell: Cell) -> str:
    return " ".join(block.text for block in cell if block.text)
