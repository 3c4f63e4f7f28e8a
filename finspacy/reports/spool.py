"""Rows that wait on disk, because a table's header needs the keys of them all."""

import json
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

from finspacy.reports.records import Record

CELL_LIMIT = 32_767  # Excel's, in UTF-16 units


class Spool:
    def __init__(self, columns: Iterable[str]):
        self.columns = dict.fromkeys(columns)
        self._file = TemporaryFile()  # noqa: SIM115

    def add(self, row: Record) -> None:
        self.columns.update(dict.fromkeys(row))
        self._file.write(json.dumps([_cell(row.get(name)) for name in self.columns]).encode() + b"\n")

    def __iter__(self) -> Iterator[list[Any]]:
        """Each cell is None, a number, a truth value or text that Excel can hold."""
        self._file.seek(0)
        for cells in map(json.loads, self._file):
            yield cells + [None] * (len(self.columns) - len(cells))

    def close(self) -> None:
        self._file.close()


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    )
    text = text.replace("\0", "").encode(errors="replace").decode()
    if len(text) > CELL_LIMIT // 2 and len(units := text.encode("utf-16-le")) > 2 * (CELL_LIMIT - 1):
        kept = units[: 2 * (CELL_LIMIT - 50)].decode("utf-16-le", "ignore")
        text = f"{kept}… [{len(text) - len(kept):,} more characters]"
    return text
