"""Columns and side bars, which some programs draw row by row across the page."""

import re
from statistics import median

from finspacy.readers.formats.pdf.lines import WORDING, Line
from finspacy.readers.wording import has_sentence, is_finished, is_marked, is_statement

GRAMMAR = re.compile(r"[ぁ-ん][^ぁ-ん]+[ぁ-ん]|[ぁ-ん][、。]| [a-z]+,? [a-z]")
MAX_BETWEEN = 4  # lines of other columns, between two lines of a paragraph
MIN_LABELS = 3
SHORTEST_COLUMN = 10  # in ems


def by_column(lines: list[Line]) -> list[Line]:
    """Each column whole, left to right, wherever another column's lines cut a paragraph."""
    for _ in range(len(lines)):
        if not (cut := _first_cut(lines)):
            break
        index, gutter = cut
        start = end = index
        while start and not _crosses(lines[start - 1], gutter):
            start -= 1
        while end < len(lines) and not _crosses(lines[end], gutter):
            end += 1
        ordered = sorted(lines[start:end], key=lambda line: line.left > gutter)
        if ordered == lines[start:end]:
            break
        lines = lines[:start] + ordered + lines[end:]
    return lines


def without_side_bar(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The page's own lines, and the labels and figures that stand beside all of its prose."""
    prose = [line for line in lines if _is_prose(line)]
    if len(prose) < 2:
        return lines, []
    left, right = median(line.left for line in prose), max(line.right for line in prose)
    low, high = min(line.bottom for line in prose), max(line.bottom for line in prose)
    labels = [
        line
        for line in lines
        if (line.right < left - line.size or line.left > right + line.size)
        and not any(test(line.text) for test in (WORDING.search, has_sentence, is_statement, is_marked))
    ]
    # A column of prose has headings too, and labels without a figure among them head a table's rows.
    size = median(line.size for line in prose)
    labels = [line for line in labels if not any(abs(line.left - other.left) < size for other in prose)]
    # Past the first page, labels in the prose's own type are those of a table's rows.
    labels = [line for line in labels if line.page == 0 or line.size < 0.95 * size]
    beside = [line for line in labels if low - size < line.bottom < high + size]
    has_figures = any(character.isdigit() for line in labels for character in line.text)
    if len(beside) < MIN_LABELS - 1 or len(labels) < MIN_LABELS or not has_figures:
        return lines, []
    dropped = set(map(id, labels))
    return [line for line in lines if id(line) not in dropped], labels


def _first_cut(lines: list[Line]) -> tuple[int, float] | None:
    """A line whose sentence goes on only after lines beside it, and the gutter between them."""
    for index, line in enumerate(lines[:-2]):
        if not _is_apart(line, lines[index + 1]) or is_finished(line.text) or not _is_prose(line):
            continue
        for below in lines[index + 2 : index + 2 + MAX_BETWEEN]:
            if not _is_apart(line, below):
                if 0.5 < (line.bottom - below.bottom) / line.size < 2.8:
                    edge = min(line.right, lines[index + 1].right)
                    nearby = lines[index : index + 2 * MAX_BETWEEN]
                    return index, min(each.left for each in nearby if each.left > edge) - line.size / 4
                break
    return None


def _is_prose(line: Line) -> bool:
    is_wide = line.right - line.left > SHORTEST_COLUMN * line.size
    return is_wide and not line.is_table_row and bool(GRAMMAR.search(line.text))


def _is_apart(one: Line, other: Line) -> bool:
    return one.right < other.left or other.right < one.left


def _crosses(line: Line, gutter: float) -> bool:
    return line.left < gutter < line.right
