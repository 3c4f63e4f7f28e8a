"""The raw rows of a table or a JSONL file."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path

from finspacy.errors import InputError
from finspacy.readers.columns import Row
from finspacy.readers.opening import check_options, open_source
from finspacy.readers.registry import BUILT_IN, UNREADABLE, cause_of, format_of


def read_rows(
    path: str | PathLike[str], columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Iterator[Row]:
    """Each row's number, and its cells under the file's own column names. `columns` helps find the header."""
    check_options(None, encoding, None)
    with open_source(Path(path), columns, encoding=encoding) as source:
        try:
            ending = format_of(source)
            module = BUILT_IN.get("csv" if ending in ("txt", "text") else ending)
            if not module or not hasattr(reader := import_module(module), "rows"):
                raise InputError("not a table or a JSONL file")
            for row in reader.rows(source):
                if isinstance(row, InputError):
                    break
                yield row
            else:
                return
        except (InputError, *UNREADABLE) as error:
            row = source.error(cause_of(error))
        raise row
