"""What CSV and spreadsheets share: a header somewhere near the top, and one document a row."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice

from finspacy.errors import InputError
from finspacy.readers.columns import (
    Rows,
    column_values,
    find_columns,
    required_columns,
    row_document,
    text_columns,
)
from finspacy.readers.dates import date_reader
from finspacy.readers.sources import LeftOut, Results, Source

HEADER_ROWS = 30  # titles, notes and empty rows may stand above the header
SAMPLE_ROWS = 100
# Nothing, or what a row of totals or units has in its text column.
NO_TEXT = re.compile(
    r"|[総合小]?\s?計|(?i:(?:grand |sub)?total)|[(（]?単位[:：].{1,12}|[(（](?:[百千万億]*円|[%％]|件)[)）]"
)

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


def documents(source: Source, read_rows: Callable[[], Rows]) -> Results:
    """`read_rows` is called again only if a date is ambiguous, to see what the rest of its column proves."""
    rows = read_rows()
    top = list(islice(rows, SAMPLE_ROWS))
    if not top:
        raise InputError("the table has no rows below its header")
    sample = [row[1] for row in top if isinstance(row, tuple)]
    columns = required_columns(list(sample[0]), source.columns) if sample else {}
    if sample and "text" not in source.columns:
        columns["text"], others = _text_column(sample, columns["text"])
        if others:
            cause = f"({', '.join(others)}), as the text is in {columns['text']}; choose with --text-column"
            yield LeftOut(source.name, "column", cause, len(others))
    read_date = date_reader(source.day_first, lambda: column_values(read_rows(), "published", source.columns))
    first_blank = blanks = seen = 0
    for row in chain(top, rows):
        seen += 1
        if isinstance(row, InputError):
            yield row
            continue
        number, values = row
        columns = columns or required_columns(list(values), source.columns)
        text = values[columns["text"]]
        if NO_TEXT.fullmatch(text) or text == columns["text"]:
            first_blank, blanks = first_blank or number, blanks + 1
        else:
            yield from row_document(source, number, values, columns, read_date)
    if blanks == seen:
        raise InputError(f"the column {columns['text']!r} is empty; name another with --text-column")
    if blanks:
        yield LeftOut(f"{source.name}, from row {first_blank}", "row", "with no text", blanks)


def _text_column(sample: list[dict[str, str]], preferred: str) -> tuple[str, list[str]]:
    """The preferred column, unless another has far more text; and the others that a user may have meant."""
    lengths = {name: sum(len(row.get(name, "")) for row in sample) for name in text_columns(sample[0])}
    chosen = max(lengths, key=lambda name: lengths[name] * (2 if name == preferred else 1))
    return chosen, [name for name in lengths if name != chosen and (lengths[name] or name == preferred)]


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
