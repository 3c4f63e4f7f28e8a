"""CSV and TSV, with whichever separator gives the table its header."""

import csv
from collections.abc import Iterable
from itertools import chain, count, islice

from finspacy.readers.columns import Rows
from finspacy.readers.filings import edinet_csv
from finspacy.readers.formats.tables.header import HEADER_ROWS, Cells, documents, header_rank, named_rows
from finspacy.readers.limits import MOST_LINE_CHARACTERS
from finspacy.readers.sources import Results, Source

SEPARATORS = ",\t;|"


def read(source: Source) -> Results:
    all_rows = rows(source)
    first = list(islice(all_rows, 1))
    is_filing = first and isinstance(first[0], tuple) and edinet_csv.COLUMNS.issubset(first[0][1])
    yield from (edinet_csv.read if is_filing else documents)(source, chain(first, all_rows))


def rows(source: Source) -> Rows:
    # The module's limit is global, and lower than a long report.
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_CHARACTERS))
    with source.lines() as lines:
        top = list(islice(lines, 2 * HEADER_ROWS))
        separator = max(SEPARATORS, key=lambda separator: _rank(top, separator, source))
        yield from named_rows(source, _cells(source, chain(top, lines), separator))


def _rank(top: list[str], separator: str, source: Source) -> tuple[tuple[int, int], int]:
    table = [row for _, row in _cells(source, top, separator) if isinstance(row, list)]
    best_header = max((header_rank(row, source.columns) for row in table), default=(0, 0))
    return best_header, 0 if best_header[0] else sum(len(row) > 1 for row in table)


def _cells(source: Source, lines: Iterable[str], separator: str) -> Cells:
    """Rows are numbered as a spreadsheet would, where a cell of several lines is in one row."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    for number in count(1):
        try:
            yield number, [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield number, source.error(f"a quotation mark is out of place or never closed ({error})", number)
