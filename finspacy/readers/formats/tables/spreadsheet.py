"""Excel and OpenDocument workbooks. Cells are read as the text that a CSV export would hold."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from html import unescape
from itertools import chain, islice
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from finspacy.errors import InputError
from finspacy.metadata import normalise_date
from finspacy.readers.columns import Rows
from finspacy.readers.formats.tables.header import SAMPLE_ROWS, Cells, documents, named_rows
from finspacy.readers.limits import MAX_CELLS, check_limit
from finspacy.readers.sources import LeftOut, Results, Source
from finspacy.readers.wording import has_sentence, is_statement
from finspacy.readers.zips import open_zip

STATED_CORNER = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^<>]*+(?<!/)>(?!</)')
INDEX_PARTS = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")


class Sheet(NamedTuple):
    values: CalamineSheet
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # the corners of each range, as (row, column)


def read(source: Source) -> Results:
    """Every visible sheet with a text column. The name of a later one is part of its rows' source."""
    unread: list[tuple[InputError, InputError | LeftOut]] = []
    is_first = True
    with _workbook(source) as (workbook, sizes):
        for about in workbook.sheets_metadata:
            named = replace(source, name=f"{source.name}:{about.name}")
            if about.visible != SheetVisibleEnum.Visible:
                yield LeftOut(named.name, "sheet", "that the workbook hides")
                continue
            sheet = None
            try:
                sheet = _sheet(workbook, about.name, sizes)
                results = (
                    _documents(source if is_first else named, sheet) if sheet.values.height else iter(())
                )
                first = list(islice(results, 1))
            except InputError as refusal:
                is_loss = sheet is None or _has_prose(sheet)
                unread.append(
                    (
                        refusal,
                        named.error(refusal) if is_loss else LeftOut(named.name, "sheet", "with no text"),
                    )
                )
                continue
            is_first = is_first and not first
            yield from chain(first, results)
    if is_first and not any(isinstance(report, InputError) for _, report in unread[1:]):
        raise unread[0][0] if unread else InputError("the workbook is empty")
    yield from (report for _, report in unread)


def rows(source: Source) -> Rows:
    with _workbook(source) as (workbook, sizes):
        for about in workbook.sheets_metadata:
            if (
                about.visible == SheetVisibleEnum.Visible
                and (sheet := _sheet(workbook, about.name, sizes)).values.height
            ):
                return named_rows(source, _cells(sheet))
    raise InputError("the workbook is empty")


@contextmanager
def _workbook(source: Source) -> Iterator[tuple[CalamineWorkbook, dict[str, int] | None]]:
    """The workbook, and the number of cells in each sheet of an xlsx (None for OpenDocument)."""
    content = source.content()
    sizes = _sizes(source) if content.startswith(b"PK") else {}
    try:
        yield CalamineWorkbook.from_filelike(io.BytesIO(content)), sizes
    except CalamineError as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("the workbook is encrypted; save a copy without a password") from None
        raise InputError(f"not a workbook, or a damaged one ({error})") from None


def _sheet(workbook: CalamineWorkbook, name: str, sizes: dict[str, int] | None) -> Sheet:
    # The library allocates the whole rectangle, so one stray value in a far corner would exhaust memory.
    check_limit(sizes.get(name, max(sizes.values())) if sizes else 0, MAX_CELLS, "cells in a sheet")
    values = workbook.get_sheet_by_name(name, load_merged_cells=sizes is not None)
    return Sheet(values, [] if sizes is None else values.merged_cell_ranges)


def _documents(source: Source, sheet: Sheet) -> Results:
    return documents(source, lambda: named_rows(source, _cells(sheet)))


def _cells(sheet: Sheet) -> Cells:
    """A cell that is merged downwards gives its value to each of its rows that has anything else in it."""
    first_column = (sheet.values.start or (0, 0))[1]
    starts = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged:
        if bottom > top and 0 <= left - first_column < sheet.values.width:
            starts[top].append((left - first_column, bottom))
    merged: list[tuple[int, int, str]] = []
    for index, row in enumerate(sheet.values.iter_rows()):
        cells = list(map(_as_text, row))
        if starts:
            merged = [each for each in merged if each[1] >= index]
            for column, _, value in merged if any(cells) else ():
                cells[column] = value
            merged += [(column, bottom, cells[column]) for column, bottom in starts.get(index, ())]
        yield index + 1, cells


def _has_prose(sheet: Sheet) -> bool:
    top = (cell for _, row in islice(_cells(sheet), SAMPLE_ROWS) if isinstance(row, list) for cell in row)
    return any(has_sentence(cell) or is_statement(cell) for cell in top)


def _sizes(source: Source) -> dict[str, int] | None:
    with open_zip(source) as (_, members):
        if "content.xml" in members:
            return None
        index = "".join(
            members[name].content().decode(errors="replace") for name in INDEX_PARTS if name in members
        )
        tags = [dict(re.findall(r'([\w:]+)="([^"]*)"', tag)) for tag in re.findall(r"<[^<>]+>", index)]
        names = {tag["r:id"]: unescape(tag["name"]) for tag in tags if "r:id" in tag and "name" in tag}
        parts = {tag.get("Target", "").rpartition("/")[2]: names.get(tag.get("Id", "")) for tag in tags}
        sheets = {
            path: member for path, member in members.items() if re.fullmatch(r"xl/worksheets/[^/]+", path)
        }
        return {parts.get(path.rpartition("/")[2]) or path: _size(member) for path, member in sheets.items()}


def _size(sheet: Source) -> int:
    """The stated range also covers cells that have only a style, so a large one is measured."""
    stated = STATED_CORNER.search(sheet.head(4096))
    if (size := _column_number(stated[1]) * int(stated[2]) if stated else 0) <= MAX_CELLS:
        return size
    columns, height = {b"A"}, 0
    for cell in FILLED_CELL.finditer(sheet.head(sheet.size)):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    return max(map(_column_number, columns)) * height


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date):
        return normalise_date(cell) or ""
    return str(cell)
