"""A table that gives the company, date, kind and name of files, by path, name, folder or id."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path, PurePosixPath

from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.columns import find_columns, json_safe, plain_name, row_details
from finspacy.readers.rows import read_rows

FILE_NAMES = ("path", "filepath", "file", "filename", "source", "パス", "ファイル", "ファイル名")
FOLDER_NAMES = ("folder", "フォルダ", "フォルダ名")


@dataclass(frozen=True)
class Sidecar:
    path: Path | None = None
    entries: dict[str, dict[str, str]] = field(default_factory=dict)
    given: dict[str, str] = field(default_factory=dict)  # for every document; it wins over the entries

    def details(self, document_id: str, source: str) -> dict[str, str]:
        """A file's entry wins over its folder's, a longer path over a shorter, and the id's over all."""
        found: dict[str, str] = {}
        if self.entries:
            for key in [*_keys_of(source), _key(document_id)]:
                found |= self.entries.get(key, {})
        return found | self.given


def known_details(
    table: str | PathLike[str] | None, company: object, published: object, kind: str | None
) -> Sidecar:
    options = {"company": normalise_company(company), "published": normalise_date(published), "kind": kind}
    given = {name: value for name, value in options.items() if value}
    if not table:
        return Sidecar(given=given)
    path = Path(table)
    # Callers that read file by file would otherwise parse it once a file.
    status = path.stat() if path.is_file() else None
    return replace(_load(path, path.resolve(), status and (status.st_mtime_ns, status.st_size)), given=given)


@lru_cache(maxsize=1)
def _load(path: Path, resolved: Path, version: object) -> Sidecar:
    entries: dict[str, dict[str, str]] = {}
    for number, values in read_rows(path):
        try:
            details = row_details(json_safe(values), find_columns(values, {}))
            own_id = details.pop("id", None)
            if not (name := _path_in(values) or own_id):
                raise InputError("a sidecar row needs a path, file, folder or id")
            key = _key(name)
            if entries.setdefault(key, details) != details:
                raise InputError(f"{key!r} is listed twice, with different details")
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return Sidecar(resolved, entries)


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
def _keys_of(source: str) -> list[str]:
    """Every run of the path's parts, from the least to the most particular."""
    path = PurePosixPath(_key(str(Path(source).absolute())))
    parts = path.parts
    runs = [parts[start:end] for end in range(1, len(parts) + 1) for start in reversed(range(end))]
    keys = [str(PurePosixPath(*run)) for run in runs]
    return [*keys[: -len(parts)], path.stem, *keys[-len(parts) :]]
