"""A path, a pipe or standard input as a Source."""

import codecs
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from finspacy.errors import InputError
from finspacy.readers.columns import USUAL_NAMES
from finspacy.readers.registry import BUILT_IN, cause_of, has_reader
from finspacy.readers.sources import Source, open_bytes


def check_options(columns: Mapping[str, str] | None, encoding: str | None, input_format: str | None) -> None:
    if unknown := set(columns or ()) - set(USUAL_NAMES):
        raise InputError(f"columns can be named for {', '.join(USUAL_NAMES)}, but not for {min(unknown)!r}")
    if input_format and not has_reader(input_format):
        raise InputError(f"unknown input format {input_format!r}; use one of {', '.join(BUILT_IN)}")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, cp932 or utf-16") from None


@contextmanager
def open_source(path: Path, columns: Mapping[str, str] | None, **options: Any) -> Iterator[Source]:
    """`options` are the other fields of a Source."""
    named = {role: name for role, name in (columns or {}).items() if name}
    is_stdin = str(path) == "-"
    if is_stdin or path.is_fifo() or path.is_char_device():
        # Readers look at the start before they read, and zips and PDFs are read from the end.
        with TemporaryDirectory() as folder:
            copy = Path(folder, "input")
            with (
                nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb") as pipe,
                copy.open("wb") as out,
            ):
                shutil.copyfileobj(pipe, out)
            yield Source(str(path), copy.stat().st_size, partial(open_bytes, copy), columns=named, **options)
        return
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {cause_of(error)}") from None
    # A name in another encoding than the system's must still be fit to print.
    yield Source(
        os.fsencode(path).decode(errors="backslashreplace"),
        size,
        partial(open_bytes, path),
        columns=named,
        **options,
    )
