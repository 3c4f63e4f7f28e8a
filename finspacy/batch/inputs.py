"""The documents of many inputs, among them those that were analysed before."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from finspacy.batch.analysed import with_results
from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers import LeftOut, find_files, read
from finspacy.readers.frames import is_frame, read_frame
from finspacy.readers.reading import log_left_out
from finspacy.readers.sidecar import Sidecar

Input = str | PathLike[str] | Document
OnError = Callable[[InputError], object] | None


def read_inputs(
    inputs: Input | Iterable[Input],
    *,
    on_error: OnError = None,
    exclude: Iterable[str | PathLike[str]] = (),
    on_left_out: Callable[[LeftOut], object] = log_left_out,
    **options: Any,
) -> Iterator[Document]:
    """`finspacy.read` over paths, Documents and DataFrames. A line of our own output is `Analysed`.

    `exclude` names files to pass over in folders, such as the store that is being filled.
    """
    excluded = {Path(path).resolve() for path in exclude}
    sidecar = Sidecar(options.get("sidecar"), options.get("day_first"))
    given_options = dict(options)
    options |= {"sidecar": sidecar, "on_left_out": on_left_out}
    several: Any = [inputs] if isinstance(inputs, str | PathLike | Document) or is_frame(inputs) else inputs
    for given in several:
        if isinstance(given, Document):
            yield given
        elif is_frame(given):
            yield from _read_frame(given, on_error, **given_options)
        else:
            yield from _read_path(Path(given), excluded, on_error, **options)
    if unmatched := sidecar.unmatched():
        on_left_out(unmatched)


def place_of(document: Document) -> str:
    place = document.source or document.id or repr(document.text[:20])
    return place if document.row is None else f"{place}, row {document.row}"


def report(error: InputError, on_error: OnError) -> None:
    if on_error is None:
        raise error
    on_error(error)


def _read_frame(frame: Any, on_error: OnError, columns: Any = None, **options: Any) -> Iterator[Document]:
    if given := [name for name in ("id", "company", "published", "kind", "sidecar") if options.get(name)]:
        raise InputError(f"{given[0]} is an option for files; give a DataFrame's details as its columns")
    for result in read_frame(frame, columns):
        if isinstance(result, InputError):
            report(result, on_error)
        else:
            yield result


def _read_path(
    root: Path, excluded: set[Path], on_error: OnError, id: str | None = None, **options: Any
) -> Iterator[Document]:
    path = None
    for path in find_files(root):
        if path != root and path.resolve() in excluded:
            continue
        own_id = id and id + str(path).removeprefix(str(root))
        yield from map(with_results, read(path, id=own_id, on_error=on_error, **options))
    if path is None:
        yield from read(root, on_error=on_error, **options)  # for its message
