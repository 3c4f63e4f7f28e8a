"""CSV that Japanese Excel opens as it is."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO

from finspacy.reports.records import Record
from finspacy.reports.tables import rows_with_details, table_for

CELL_LIMIT = 32_767  # Excel's, in UTF-16 units; what is past it spills into new rows
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?[0-9][0-9,]*(?:\.[0-9]+)?%?")


def write(records: Iterable[Record], kind: str, stream: BinaryIO, rows: str) -> None:
    table = table_for(kind, rows)
    write_table((row for record in records for row in rows_with_details(record, table)), table[0], stream)


def write_table(rows: Iterable[Record], columns: Sequence[str], stream: BinaryIO) -> None:
    """The header needs every row's keys, so the rows wait on disk. They are written even if `rows` fails."""
    names = dict.fromkeys(columns)
    with TemporaryFile() as waiting:
        try:
            for row in rows:
                names.update(dict.fromkeys(row))
                waiting.write(json.dumps([_cell(row.get(name)) for name in names]).encode() + b"\n")
        finally:
            waiting.seek(0)
            writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
            for cells in chain([list(map(_cell, names))], map(json.loads, waiting)):
                writer.writerow(cells + [""] * (len(names) - len(cells)))


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    )
    text = text.replace("\0", "")
    if FORMULA.match(text) and not NUMBER.fullmatch(text):
        text = "'" + text
    if len(text) > CELL_LIMIT // 2 and len(units := text.encode("utf-16-le", "replace")) > 2 * CELL_LIMIT:
        kept = units[: 2 * (CELL_LIMIT - 50)].decode("utf-16-le", "ignore")
        text = f"{kept}… [{len(text) - len(kept):,} more characters]"
    return text
