"""CSV and TSV, with whichever separator gives the table its header."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

from finspacy.readers.columns import Rows
from finspacy.readers.formats.tables.header import HEADER_ROWS, Cells, documents, header_rank, named_rows
from finspacy.readers.limits import MAX_LINE_CHARACTERS
from finspacy.readers.sources import OVERLONG_LINE, Results, Source

EDINET_COLUMNS = {"要素ID", "コンテキストID", "値"}
CODE_OR_DATE = re.compile(r'\s*"?(?:[A-Z]{1,5}|[A-Za-z-]{0,8}\d[\w/.:-]{0,20})"?\s*', re.ASCII)
SEPARATORS = ",\t;|"


def read(source: Source) -> Results:
    all_rows = rows(source)
    first = list(islice(all_rows, 1))
    is_filing = first and isinstance(first[0], tuple) and EDINET_COLUMNS.issubset(first[0][1])
    if is_filing:
        from finspacy.readers.filings.edinet import read_csv

        return read_csv(source, chain(first, all_rows))
    unread = [chain(first, all_rows)]
    return documents(source, lambda: unread.pop() if unread else rows(source))


def rows(source: Source) -> Rows:
    # The module's limit is global, and lower than a long report.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    with source.lines() as lines:
        top = list(islice(lines, 2 * HEADER_ROWS))
        separator = max(SEPARATORS, key=lambda separator: _rank(top, separator, source))
        yield from named_rows(source, _cells(source, chain(top, lines), separator))


def _rank(top: list[str], separator: str, source: Source) -> tuple[tuple[int, int], int]:
    table = [row for _, row in _cells(source, top, separator) if isinstance(row, list)]
    best_header = max((header_rank(row, source.columns) for row in table), default=(0, 0))
    return best_header, 0 if best_header[0] else sum(len(row) > 1 for row in table)


def _cells(source: Source, lines: Iterable[str], separator: str) -> Cells:
    """Rows are numbered as a spreadsheet would, where a cell of several lines is in one row.

    A stray quotation mark would swallow the rows after it, so we read its line literally and go on.
    """
    unread = iter(lines)
    again: deque[str] = deque()
    record: list[str] = []  # the lines that the reader took for the current row

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            record.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True)

    reader = new_reader()
    for number in count(1):
        record.clear()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if record[0] is OVERLONG_LINE:
            yield number, source.overlong(number)
        elif cells is not None and (len(record) == 1 or not _are_rows(record, separator)):
            yield number, [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
        else:
            if len(record) == 1 or _are_rows(record[:2], separator):
                yield number, [_unquoted(cell) for cell in record[0].rstrip("\r\n").split(separator)]
            else:
                yield number, source.error("a quotation mark is out of place or never closed", number)
            again.extendleft(reversed(record[1:]))
            reader = new_reader()


def _are_rows(lines: list[str], separator: str) -> bool:
    """Whether lines are each a whole row: as many cells and, as prose has commas, a code or date in one."""
    rows = [line.split(separator) for line in lines if not line.isspace()]
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    columns = zip(*rows, strict=True)
    return separator == "\t" or any(all(map(CODE_OR_DATE.fullmatch, column)) for column in columns)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
