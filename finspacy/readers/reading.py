"""`read`: every input under a path, with ids and the details that the user gave."""

import logging
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from finspacy.documents import MAX_CHARACTERS, Document
from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.files import find_files
from finspacy.readers.opening import check_options, open_source
from finspacy.readers.registry import read_source
from finspacy.readers.sidecar import Sidecar
from finspacy.readers.sources import LeftOut, Results


def log_left_out(left_out: LeftOut) -> None:
    """Python prints this on standard error, unless the program has set logging up otherwise."""
    logging.getLogger("finspacy").warning("%s", left_out)


def read(
    path: str | PathLike[str],
    *,
    id: str | None = None,
    company: object = None,
    published: object = None,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    lang: str | None = None,
    day_first: bool | None = None,
    sidecar: str | PathLike[str] | Sidecar | None = None,
    on_error: Callable[[InputError], object] | None = None,
    on_left_out: Callable[[LeftOut], object] = log_left_out,
) -> Iterator[Document]:
    """The documents of a file, a folder, or standard input ("-"), one at a time.

    `company`, `published` and `kind` win over the `sidecar` table, which wins over what a file states.
    `id` stands in for the path in the ids of documents that have none of their own.
    `lang` narrows the encodings to expect, and `day_first` says how to read 01/02/2024.
    A bad file or row raises InputError, or is passed to `on_error` and skipped. Bad options always raise.
    What a sound file holds but is not read, such as a hidden sheet, is passed to `on_left_out`, or logged.
    """
    check_options(columns, encoding, input_format)
    table = sidecar if isinstance(sidecar, Sidecar) else Sidecar(sidecar, day_first)
    given: dict[str, Any] = {
        "company": normalise_company(company),
        "published": normalise_date(published, day_first),
        "kind": kind,
    }
    given = {field: value for field, value in given.items() if value}
    root = Path(path)
    for result in _results(
        root, table, input_format, columns=columns, encoding=encoding, lang=lang, day_first=day_first
    ):
        if isinstance(result, LeftOut):
            on_left_out(result)
            continue
        if isinstance(result, Document):
            place = str(result.source) if result.row is None else f"{result.source}:{result.row}"
            own_id = result.id or (place if id is None else id + place.removeprefix(str(root)))
            if len(result.text) <= MAX_CHARACTERS:
                details = table.details(result, own_id) | given
                if details.get("name", result.name) != result.name:
                    details["name_is_guessed"] = False
                details["id"] = own_id
                yield type(result)(**vars(result) | details)  # twice as fast as `replace`
                continue
            where = result.source if result.row is None else f"{result.source}, row {result.row}"
            result = InputError(f"{where}: past the limit of {MAX_CHARACTERS:,} characters in a document")
        if on_error is None:
            raise result
        on_error(result)
    if table is not sidecar and (unmatched := table.unmatched()):
        on_left_out(unmatched)


def _results(
    root: Path,
    known: Sidecar,
    input_format: str | None,
    **options: Any,
) -> Results:
    path = None
    for path in find_files(root):
        if known.path and path.resolve() == known.path:  # it may lie among the files that it describes
            continue
        try:
            if path.is_dir():
                from finspacy.readers.filings.package import read_folder

                yield from read_folder(path, options["encoding"])
            else:
                with open_source(path, **options) as source:
                    yield from read_source(source, input_format)
        except InputError as error:
            yield error
    if path is None:
        yield InputError(f"{root}: the folder has no files to read")
