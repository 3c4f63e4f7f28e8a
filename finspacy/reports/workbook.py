"""An Excel workbook, in which numbers are numbers, dates are dates, and text is never anything else."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from itertools import chain, count, islice
from math import isfinite
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from finspacy.reports.records import Record
from finspacy.reports.spool import Spool

MAX_ROWS = 1_048_575  # of a sheet, under its header; the rest go on to "facts 2" and so on
LARGEST_EXACT = 10**15  # Excel keeps 15 digits, so a longer id has to be text
WIDTH_SAMPLE, NARROWEST, WIDEST = 200, 8, 50
SUMS = ("sales", "profit", "value", "price")  # the endings of the columns that hold money
STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": "#E9EDF2", "bottom": 1},
    "sum": {"num_format": "#,##0;[Red]-#,##0"},
    "change": {"num_format": "+#,##0.0;[Red]-#,##0.0;0.0"},
    "day": {"num_format": "yyyy-mm-dd"},
    "time": {"num_format": "yyyy-mm-dd hh:mm"},
}


def write(
    rows: Iterable[tuple[str, Record]],
    sheets: Mapping[str, Sequence[str]],
    stream: BinaryIO,
    cautions: Iterable[str] = (),
) -> None:
    """Each row comes with the name of its sheet. Those named in `sheets` are made even if they are empty."""
    with ExitStack() as stack:
        spools = {name: stack.enter_context(closing(Spool(columns))) for name, columns in sheets.items()}
        for name, row in chain(rows, (("cautions", {"caution": caution}) for caution in cautions)):
            if name not in spools:
                spools[name] = stack.enter_context(closing(Spool(())))
            spools[name].add(row)
        options = {"constant_memory": True, "tmpdir": stack.enter_context(TemporaryDirectory())}
        with Workbook(stream, options | {"use_zip64": True}) as book:
            styles = {name: book.add_format(style) for name, style in STYLES.items()}
            for name, spool in spools.items():
                waiting = iter(spool)
                for part in count(1):
                    first = list(islice(waiting, min(WIDTH_SAMPLE, MAX_ROWS)))
                    if part > 1 and not first:
                        break
                    sheet = book.add_worksheet(f"{name} {part}" if part > 1 else name)
                    _fill(sheet, list(spool.columns), first, islice(waiting, MAX_ROWS - len(first)), styles)


def _fill(
    sheet: Worksheet, columns: list[str], first: list[list], rest: Iterable[list], styles: Record
) -> None:
    for place, column in enumerate(columns):
        widest = max(cell_len(str(cell)) for cell in (column, *(cells[place] for cells in first)))
        sheet.set_column(place, place, min(max(widest + 4, NARROWEST), WIDEST))
        _write_text(sheet, 0, place, column, styles["header"])
    row = 0
    for row, cells in enumerate(chain(first, rest), 1):
        for place, (column, cell) in enumerate(zip(columns, cells, strict=True)):
            if cell is not None:
                _write_cell(sheet, row, place, column, cell, styles)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, max(len(columns) - 1, 0))


def _write_cell(sheet: Worksheet, row: int, place: int, column: str, cell: Any, styles: Record) -> None:
    if isinstance(cell, bool):
        return sheet.write_boolean(row, place, cell)
    if isinstance(cell, int | float) and abs(cell) < LARGEST_EXACT and isfinite(cell):
        is_sum = column.endswith(SUMS) and cell == int(cell)
        style = "change" if column.endswith("change_percent") else "sum" if is_sum else ""
        return sheet.write_number(row, place, cell, styles.get(style))
    if column in ("published", "evidence_published"):
        with suppress(ValueError):  # the time is as written, since Excel knows no time zones
            moment = datetime.fromisoformat(str(cell)).replace(tzinfo=None)
            return sheet.write_datetime(row, place, moment, styles["time" if "T" in cell else "day"])
    return _write_text(sheet, row, place, str(cell), None)


def _write_text(sheet: Worksheet, row: int, place: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # write_string would take it for rich text's XML
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, place, text, style)
