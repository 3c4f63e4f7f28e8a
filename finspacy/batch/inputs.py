"""The documents of many inputs, among them those that were analysed before."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from finspacy.batch.recipe import RESULT_KEYS
from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers import find_files, read

Input = str | PathLike[str] | Document
OnError = Callable[[InputError], object] | None
PLACE_KEYS = ("name", "source", "row", "page_starts")


@dataclass(frozen=True)
class Analysed(Document):
    """A document that comes with the results of an earlier run."""

    results: Any = None

    def plain(self) -> Document:
        return Document(**{field.name: getattr(self, field.name) for field in fields(Document)})

    def line(self) -> dict[str, Any]:
        details = self.plain().details()
        pages = {"page_starts": list(starts)} if (starts := details.pop("page_starts")) else {}
        return {"id": self.id, "text": self.text} | details | pages | self.results


def read_inputs(
    inputs: Input | Iterable[Input],
    *,
    on_error: OnError = None,
    exclude: Iterable[str | PathLike[str]] = (),
    **options: Any,
) -> Iterator[Document]:
    """`finspacy.read` over paths and Documents, with Parquet too. A line of our own output is `Analysed`.

    `exclude` names files to pass over in folders, such as the store that is being filled.
    """
    excluded = {Path(path).resolve() for path in exclude}
    for given in as_inputs(inputs):
        if isinstance(given, Document):
            yield given
        else:
            yield from _read_path(Path(given), excluded, on_error, **options)


def as_inputs(inputs: Input | Iterable[Input]) -> Iterable[Input]:
    return [inputs] if isinstance(inputs, str | PathLike | Document) else inputs


def place_of(document: Document) -> str:
    place = document.source or document.id or repr(document.text[:20])
    return place if document.row is None else f"{place}, row {document.row}"


def report(error: InputError, on_error: OnError) -> None:
    if on_error is None:
        raise error
    on_error(error)


def _read_path(
    root: Path, excluded: set[Path], on_error: OnError, id: str | None = None, **options: Any
) -> Iterator[Document]:
    path = None
    for path in find_files(root):
        if path != root and path.resolve() in excluded:
            continue
        own_id = id and id + str(path).removeprefix(str(root))
        if path.suffix.lower() == ".parquet":
            from finspacy.batch.parquet import read_parquet

            yield from read_parquet(path, id=own_id, on_error=on_error, **options)
        else:
            yield from map(_with_results, read(path, id=own_id, on_error=on_error, **options))
    if path is None:
        yield from read(root, on_error=on_error, **options)  # for its message


def _with_results(document: Document) -> Document:
    """The JSONL reader leaves the keys that it does not know in `meta`."""
    meta = dict(document.meta)
    if not isinstance(meta.get("sentences"), list) or not {"source", "row"} <= meta.keys():
        return document
    results = {key: meta.pop(key) for key in dict.fromkeys(RESULT_KEYS.values()) if key in meta}
    place = {key: value for key in PLACE_KEYS if (value := meta.pop(key, None)) is not None}
    document = replace(document, **{"row": None} | place, meta=meta.get("meta", meta))
    return Analysed(**vars(document), results=results)
