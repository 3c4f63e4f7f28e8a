"""From a PDF's lines to paragraphs: running headers go, and wrapped lines are joined, also across pages."""

import re
from collections import Counter
from statistics import median, quantiles

from finspacy.readers.blocks import FIGURES, Block
from finspacy.readers.formats.pdf.columns import by_column, without_side_bar
from finspacy.readers.formats.pdf.lines import WORDING, Line
from finspacy.readers.joining import join, runs_on
from finspacy.readers.prose import is_contents_line
from finspacy.readers.wording import (
    CLAUSE,
    NUMBERING,
    has_sentence,
    is_finished,
    is_marked,
    is_statement,
)

PAGE_NUMBER = re.compile(r"(?i)[\W_]*(?:p|page)?\W*\d{1,4}(?:\W+(?:of )?\d{1,4})?\W*")
MAX_FOOTNOTES = 12


def paragraphs(pages: list[list[Line]]) -> tuple[list[Block], int]:
    """The paragraphs, and the number of lines left out as the labels of a side bar or a chart."""
    running = _running_lines(pages)
    groups: list[list[Line]] = []
    previous_margin = 0.0
    labels = 0
    for page in pages:
        lines, side_bar = without_side_bar(
            by_column([line for line in page if not _is_furniture(line, running)])
        )
        labels += len(side_bar)
        margin = _right_margin(lines)
        size = median(line.size for line in lines) if lines else 0
        for line in lines:
            is_first = line is lines[0]
            if is_first:
                _hold_footnotes_back(groups, line)
            if groups and (
                _continues(groups[-1], line, previous_margin if is_first else margin)
                or _is_rest_of_title(groups[-1][-1], line, size, margin)
            ):
                groups[-1].append(line)
            else:
                groups.append([line])
        previous_margin = margin or previous_margin
    body = [line for group in groups for line in group if WORDING.search(line.text)]
    body = body or [group[0] for group in groups]
    if not body:
        return [], labels
    left_margin = sorted(line.left for line in body)[len(body) // 4]
    body_size = median(line.size for line in body)
    columns = {(line.page, round(line.left / body_size)) for line in body}
    blocks = []
    for group in groups:
        block, first = join([Block(line.text, ((line.page, 0),)) for line in group]), group[0]
        # Column heads and chart labels stand away from the margin, where only a title in large type belongs.
        is_apart = first.left > left_margin + 7 * body_size and first.size < 1.1 * body_size
        is_apart = is_apart and (first.page, round(first.left / body_size)) not in columns
        is_label = is_apart and not any(test(block.text) for test in (is_marked, has_sentence, is_statement))
        is_dropped = (first.is_table_row or is_label) and not is_contents_line(block.text)
        labels += is_dropped and not first.is_table_row
        blocks.append(FIGURES if is_dropped else block)
    return blocks, labels


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.bottom / 10)


def _running_lines(pages: list[list[Line]]) -> set[tuple[str, int]]:
    counts = Counter(
        pattern for page in pages for pattern in {_pattern(line) for line in page if line.in_margin}
    )
    return {pattern for pattern, count in counts.items() if count >= max(2, min(len(pages) / 3, 8))}


def _is_furniture(line: Line, running: set[tuple[str, int]]) -> bool:
    if not line.in_margin:
        return False
    # A two-page note has its header only once, on the second page.
    is_title = line.page > 0 and bool(re.search(r"\(\d[\dA-Z]{3}\).*決算短信", line.text))
    return is_title or _pattern(line) in running or bool(PAGE_NUMBER.fullmatch(line.text))


def _right_margin(lines: list[Line]) -> float:
    """Where the page's prose wraps; with little prose, how far its other lines reach."""
    worded = [line.right for line in lines if WORDING.search(line.text)]
    edges = worded if len(worded) > 3 else [line.right for line in lines]
    return quantiles(edges, n=10, method="inclusive")[-1] if len(edges) > 3 else max(edges, default=0)


def _hold_footnotes_back(groups: list[list[Line]], first: Line) -> None:
    """Put small print at the foot of a page before the paragraph that it interrupts."""
    for back in range(1, min(len(groups), MAX_FOOTNOTES) + 1):
        last = groups[-back][-1]
        if last.size > 0.93 * first.size:
            if len(groups[-back]) > 1 and not is_finished(last.text):
                groups.append(groups.pop(-back))
            return


def _continues(group: list[Line], line: Line, margin: float) -> bool:
    first, last, em = group[0], group[-1], group[-1].size
    is_next_column = line.page > last.page or (line.left > last.right and line.bottom > last.bottom + 3 * em)
    is_below = (
        0.5 * em < last.bottom - line.bottom < 2.8 * em and last.left < line.right and line.left < last.right
    )
    if not (is_below or is_next_column) or not 0.75 < line.size / em < 1.33:
        return False
    if last.is_table_row or is_contents_line(last.text):
        return False
    is_aligned = is_next_column or line.left < last.left + em / 2
    slack = 5 * em if line.text[0].isascii() else 2.5 * em  # a Latin word or a figure moves down whole
    is_full = last.right > margin - slack and last.right - last.left > 15 * em
    if is_finished(last.text):
        return is_full and is_below and is_aligned and not is_marked(line.text) and line.text[0] not in "(（"
    if line.is_table_row or (len(group) == 1 and _is_heading(last, line, margin)):
        return False
    if is_marked(line.text):
        # ・ and (1) also occur in mid-sentence, where they stand left of the paragraph's indent.
        return is_full and line.left < first.left - em / 2 and not is_marked(first.text)
    is_worded = len(group) > 1 or bool(WORDING.search(last.text + line.text))
    if is_full:
        return is_worded or has_sentence(line.text)
    # In a cell or a column, the lines themselves show where the edge is.
    edge = max(line.right, group[max(0, len(group) - 2)].right)
    is_wrapped = last.right > edge - slack and (
        len(group) > 1 or is_aligned or abs(last.right - line.right) < em
    )
    return (is_wrapped and is_worded and len(last.text) > 8) or runs_on(last.text, line.text)


def _is_rest_of_title(last: Line, line: Line, body_size: float, margin: float) -> bool:
    em = last.size
    is_large = em > 1.2 * body_size and abs(line.size - em) < 0.03 * em and line.page == last.page
    is_below = 0.8 * em < last.bottom - line.bottom < 1.7 * em and abs(line.left - last.left) < em
    is_long = last.right - last.left > 0.5 * (margin - last.left) and not is_finished(last.text)
    return is_large and is_below and is_long and not is_marked(line.text) and not last.is_table_row


def _is_heading(line: Line, following: Line, margin: float) -> bool:
    """A long heading can come near the margin, but has no clause in it."""
    if CLAUSE.search(line.text) or runs_on(line.text, following.text):
        return False
    stops_short = line.right < margin - line.size and abs(line.right - following.right) > line.size
    is_bracketed = line.text[0] in "（(【＜<" and line.text[-1] in "）)】＞>"
    return stops_short and (is_bracketed or bool(NUMBERING.match(line.text)))
