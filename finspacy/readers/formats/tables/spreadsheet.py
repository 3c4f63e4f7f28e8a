"""Excel and OpenDocument workbooks. Cells are read as the text that a CSV export would hold."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from finspacy.errors import InputError
from finspacy.metadata import normalise_date
from finspacy.readers.columns import Rows
from finspacy.readers.formats.tables.header import Cells, documents, named_rows
from finspacy.readers.limits import MOST_CELLS, check_limit
from finspacy.readers.sources import Results, Source
from finspacy.readers.zips import open_zip

LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read(source: Source) -> Results:
    """Every visible sheet with a text column. The name of a later one is part of its rows' source."""
    refusals = []
    is_first = True
    for name, cells in _sheets(source):
        sheet = source if is_first else replace(source, name=f"{source.name}:{name}")
        results = documents(sheet, named_rows(sheet, cells))
        try:
            first = next(results)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        is_first = False
        yield from chain([first], results)
    if is_first:
        raise refusals[0] if refusals else InputError("the workbook is empty")


def rows(source: Source) -> Rows:
    for _, cells in _sheets(source):
        return named_rows(source, cells)
    raise InputError("the workbook is empty")


def _sheets(source: Source) -> Iterator[tuple[str, Cells]]:
    content = source.content()
    if content.startswith(b"PK"):
        _check_size(source)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.height:
                    yield about.name, enumerate((list(map(_as_text, row)) for row in sheet.iter_rows()), 1)
    except CalamineError as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("the workbook is encrypted; save a copy without a password") from None
        raise InputError(f"not a workbook, or a damaged one ({error})") from None


def _check_size(source: Source) -> None:
    """The library allots the whole rectangle, so one stray cell in a far corner would exhaust memory."""
    with open_zip(source) as (archive, _):
        for name in archive.namelist():
            with archive.open(name) as part:
                if last := LAST_CELL.search(part.read(4096)):
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    check_limit(width * int(last[2]), MOST_CELLS, "cells in a sheet")


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date):
        return normalise_date(cell) or ""
    return str(cell).replace("\r\n", "\n")
