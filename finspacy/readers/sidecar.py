"""A table that gives the company, date, kind and name of files, by path, name, folder or id."""

import unicodedata
from collections import defaultdict
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.columns import column_values, find_columns, json_safe, plain_name, row_details
from finspacy.readers.dates import date_reader
from finspacy.readers.rows import read_rows
from finspacy.readers.sources import LeftOut

FILE_NAMES = ("path", "filepath", "file", "filename", "source", "パス", "ファイル", "ファイル名")
FOLDER_NAMES = ("folder", "フォルダ", "フォルダ名")


class Entry(NamedTuple):
    row: int
    id: str
    path: str
    details: dict[str, Any]


class Sidecar:
    """Remembers which of its rows were used, so that the others can be reported."""

    def __init__(self, table: str | PathLike[str] | None, day_first: bool | None = None):
        self.name = table
        self.path = Path(table).resolve() if table else None
        self.entries: dict[str, list[Entry]] = {}
        self.used: set[int] = set()
        if table:
            # Callers that read file by file would otherwise parse it once a file.
            status = Path(table).stat() if Path(table).is_file() else None
            self.entries = _load(
                Path(table), day_first, status and (self.path, status.st_mtime_ns, status.st_size)
            )

    def details(self, document: Document, document_id: str) -> dict[str, Any]:
        """A file's entry wins over its folder's, a longer path over a shorter, and the id's over all."""
        if not self.entries:
            return {}
        source = document.source or ""
        is_whole_file = document.row is None and document.id is None
        folder_keys, file_keys = _keys_of(source)
        # A row with an id speaks of one document, never of all those in a file or folder.
        matches = [entry for key in folder_keys for entry in self.entries.get(key, ()) if entry.path == key]
        matches += [entry for key in file_keys for entry in self.entries.get(key, ())]
        matches = [entry for entry in matches if not entry.id or is_whole_file]
        own_id = _key(document_id)
        for entry in self.entries.get(own_id, ()):
            is_same_file = not entry.path or PurePosixPath(entry.path).name in folder_keys + file_keys
            if is_same_file if entry.id == own_id else not entry.id and document.id is None:
                matches.append(entry)
        self.used.update(entry.row for entry in matches)
        return {field: value for entry in matches for field, value in entry.details.items()}

    def unmatched(self) -> LeftOut | None:
        unused = {
            entry.row: entry for each in self.entries.values() for entry in each if entry.row not in self.used
        }
        if not unused:
            return None
        first = unused[min(unused)]
        place = f"{self.name}, from row {first.row} ({first.id or first.path})"
        return LeftOut(place, "sidecar row", "that matched no document", len(unused))


@lru_cache(maxsize=1)
def _load(path: Path, day_first: bool | None, version: object) -> dict[str, list[Entry]]:
    """Each entry under its id and under its path."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    known: dict[tuple[str, str], Entry] = {}
    read_date = date_reader(day_first, partial(column_values, read_rows(path), "published", {}))
    for number, values in read_rows(path):
        try:
            details = row_details(json_safe(values), find_columns(values, {}), read_date)
            own_id, place = (name and _key(name) for name in (details.pop("id", ""), _path_in(values)))
            if not (own_id or place):
                raise InputError("a sidecar row needs a path, file, folder or id")
            entry = known.setdefault((own_id, place), Entry(number, own_id, place, details))
            if entry.details != details:
                raise InputError(f"{own_id or place!r} is listed twice, with different details")
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
        for key in {own_id, place} - {""} if entry.row == number else ():
            entries[key].append(entry)
    return dict(entries)


def _path_in(values: dict[str, object]) -> str:
    """A row may name a folder, a file or both."""
    cells = {plain_name(name): str(cell) for name, cell in values.items() if cell}
    folders, files = (
        [cells[name] for name in names if name in cells] for names in (FOLDER_NAMES, FILE_NAMES)
    )
    return "/".join(folders[:1] + files[:1])


def _key(name: str) -> str:
    # macOS spells ガ in file names as two characters.
    return str(PurePosixPath(unicodedata.normalize("NFC", name.strip()).replace("\\", "/").replace(":", "/")))


@lru_cache(maxsize=1)
def _keys_of(source: str) -> tuple[list[str], list[str]]:
    """The runs of the path's parts that name a folder, and the file, least particular first."""
    path = PurePosixPath(_key(str(Path(source).absolute())))
    parts = path.parts
    runs = [parts[start:end] for end in range(1, len(parts) + 1) for start in reversed(range(end))]
    keys = [str(PurePosixPath(*run)) for run in runs]
    return keys[: -len(parts)], [path.stem, *keys[-len(parts) :]]
