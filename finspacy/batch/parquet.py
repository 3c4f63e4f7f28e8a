"""Parquet files, plain or as the Ray stage writes them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from finspacy.documents import MOST_CHARACTERS, Document
from finspacy.errors import InputError
from finspacy.readers.columns import find_columns, json_safe, required_columns, row_details
from finspacy.readers.formats import cause_of
from finspacy.readers.limits import check_limit
from finspacy.readers.sidecar import known_details

ANALYSIS, ERROR = "fin_analysis", "fin_error"
ROWS_AT_ONCE = 256


def read_parquet(
    path: Path,
    *,
    id: str | None = None,
    company: object = None,
    published: object = None,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    sidecar: str | Path | None = None,
    **text_options: object,
) -> Iterator[Document | InputError]:
    known = known_details(sidecar, company, published, kind)
    try:
        for row, values in enumerate(_rows(path, columns or {}), 1):
            try:
                document = _stored_document(values, columns or {})
            except InputError as error:
                yield InputError(f"{path}, row {row}: {error}")
                continue
            own_id = document.id or f"{id or path}:{row}"
            details: dict[str, Any] = known.details(own_id, str(path))
            yield replace(document, id=own_id, source=str(path), row=row, **details)
    except InputError as error:
        yield InputError(f"{path}: {error}")


def row_document(values: dict[str, Any], named: Mapping[str, str]) -> Document:
    columns = find_columns(values, named)
    text = values[columns["text"]]
    if not isinstance(text, str | None):
        raise InputError(f"{columns['text']!r} must be a string")
    check_limit(len(text or ""), MOST_CHARACTERS, "characters in a document")
    meta = {name: value for name, value in values.items() if name not in columns.values()}
    return Document(text or "", meta=json_safe(meta), **row_details(values, columns))


def _stored_document(values: dict[str, Any], named: Mapping[str, str]) -> Document:
    """With an earlier line's other keys in `meta`, as the JSONL reader leaves them."""
    if values.get(ERROR):
        raise InputError(values[ERROR])
    if not values.get(ANALYSIS):
        return row_document(values, named)
    try:
        line = json.loads(values[ANALYSIS])
        return Document(
            **{key: line.pop(key) for key in ("text", "id", "company", "published", "kind")}, meta=line
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{ANALYSIS} is not what finspacy wrote") from None


def _rows(path: Path, named: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    if not find_spec("pyarrow"):
        raise InputError("Parquet needs pyarrow: pip install pyarrow")
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with path.open("rb") as stream, ParquetFile(stream) as file:
            if ANALYSIS not in file.schema_arrow.names:
                required_columns(file.schema_arrow.names, named)
            for rows in file.iter_batches(ROWS_AT_ONCE):
                yield from rows.to_pylist()
    except (OSError, ArrowException) as error:
        raise InputError(cause_of(error)) from None
