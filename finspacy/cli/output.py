"""Where results and messages go. A file appears under its name only when it is whole."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from finspacy.cli.options import Output
from finspacy.errors import InputError

SQLITE_HEADER = b"SQLite format 3\0"


class Destination(NamedTuple):
    stream: BinaryIO
    journal: Path | None = None  # for `analyze`, where the run can resume


def say(message: object) -> None:
    """One line on standard error. File names and ids may hold anything, terminal codes included."""
    print("".join(c if c.isprintable() or c == "\u3000" else " " for c in str(message)), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def write_records(
    records: Iterable[dict[str, Any]],
    kind: str,
    output: Output,
    title: str | None = None,
    cautions: Sequence[str] = (),
    lang: str | None = None,
) -> None:
    """The cautions go to standard error, and into a page or a workbook too."""
    from finspacy.reports import write

    format = output.format
    with open_output(output.path) as out:
        write(records, kind, format, out.stream, title=title, cautions=cautions, lang=lang)
    for caution in cautions:
        say(caution)


@contextmanager
def open_output(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[Destination]:
    """Standard output, or a file that is none of the `inputs` and no store."""
    if path is None or str(path) in ("-", "/dev/stdout", "/dev/fd/1"):
        yield Destination(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as stream:
            yield Destination(stream)
    else:
        if path.exists():
            _check_replaceable(path, inputs)
        with workspace(path) as folder:
            draft = folder / "output"
            with draft.open("wb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                yield Destination(stream, folder / "journal")
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path.resolve())


@contextmanager
def workspace(path: Path) -> Iterator[Path]:
    """A folder beside `path` for one run at a time, which readers pass over. An unfinished run leaves it."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    folder = target.with_name(f".{target.name}.partial")
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path}: another run is writing it") from None
    is_whole = False
    try:
        with lock:
            yield folder
        is_whole = True
    finally:
        if is_whole or not (folder / "journal").exists():
            shutil.rmtree(folder)


def _check_replaceable(path: Path, inputs: Iterable[Path]) -> None:
    for other in inputs:
        if str(other) == "-":
            is_same = os.path.samestat(os.fstat(0), path.stat())
        else:
            is_same = other.exists() and other.samefile(path)
        if is_same:
            raise InputError(f"{path} is one of the inputs; write the output somewhere else")
    with path.open("rb") as stream:
        if stream.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise InputError(f"{path} is a store or another database; write the output somewhere else")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only")
