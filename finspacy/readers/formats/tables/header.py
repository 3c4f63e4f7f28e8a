"""What CSV and spreadsheets share: a header somewhere near the top, and one document a row."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from finspacy.errors import InputError
from finspacy.readers.columns import Rows, find_columns, required_columns, row_document
from finspacy.readers.sources import Results, Source

HEADER_ROWS = 30  # titles, notes and empty rows may stand above the header

Cells = Iterator[tuple[int, list[str] | InputError]]


def header_rank(cells: Sequence[str], named: Mapping[str, str]) -> tuple[int, int]:
    """How much a row looks like the header: its known names, then its width."""
    known = find_columns(cells, named)
    return len(known), sum(bool(cell.strip()) for cell in cells) if known else 0


def named_rows(source: Source, cells: Cells) -> Rows:
    """The rows below the header, by column name, without empty rows and repeats of the header."""
    filled = (row for row in cells if isinstance(row[1], InputError) or any(cell.strip() for cell in row[1]))
    top = list(islice(filled, HEADER_ROWS))
    if candidates := [(number, row) for number, row in top if isinstance(row, list)]:
        header_number, header = _header(candidates, source.columns)
    else:
        raise InputError("the table is empty")
    names = _unique_names(header)
    for number, row in chain(top, filled):
        if number <= header_number or row == header:
            continue
        if isinstance(row, InputError):
            yield row
        elif any(cell.strip() for cell in row[len(names) :]):
            yield source.error(
                f"{len(row)} cells under {len(names)} columns; quote text that holds the separator", number
            )
        else:
            padded = zip(names, chain(row, [""] * len(names)), strict=False)
            yield number, {name: cell.strip() for (name, is_named), cell in padded if is_named or cell}


def documents(source: Source, rows: Rows) -> Results:
    columns: dict[str, str] | None = None
    for row in rows:
        if isinstance(row, InputError):
            columns = columns or {}
            yield row
            continue
        number, values = row
        columns = columns or required_columns(list(values), source.columns)
        yield from row_document(source, number, values, columns)
    if columns is None:
        raise InputError("the table has no rows below its header")


def _header(rows: list[tuple[int, list[str]]], named: Mapping[str, str]) -> tuple[int, list[str]]:
    best = max(rows, key=lambda row: header_rank(row[1], named))
    if header_rank(best[1], named)[0]:
        return best
    return max(rows, key=lambda row: min(2, sum(bool(cell.strip()) for cell in row[1])))


def _unique_names(header: list[str]) -> list[tuple[str, bool]]:
    """Each column's name, and whether the file gave it one."""
    names: dict[str, bool] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"{name or 'column'} {position}"] = bool(name)
    return list(names.items())
