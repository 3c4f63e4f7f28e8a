"""Parquet files, plain or as the Ray stage writes them."""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.columns import Row, Rows, column_values, record_document, required_columns
from finspacy.readers.dates import DateReader, date_reader
from finspacy.readers.registry import cause_of
from finspacy.readers.sources import Results, Source

ANALYSIS, ERROR = "fin_analysis", "fin_error"
ROWS_AT_ONCE = 256


def read(source: Source) -> Results:
    read_date = date_reader(
        source.day_first, lambda: column_values(_records(source), "published", source.columns)
    )
    for number, values in _records(source):
        if number == 1 and ANALYSIS not in values:
            required_columns(list(values), source.columns)
        try:
            yield _document(source, number, values, read_date)
        except InputError as error:
            yield source.error(error, number)


def rows(source: Source) -> Rows:
    return _records(source)


def _document(source: Source, number: int, values: dict[str, Any], read_date: DateReader) -> Document:
    if values.get(ERROR):
        raise InputError(values[ERROR])
    if not values.get(ANALYSIS):
        return record_document(values, source.columns, read_date, source=source.name, row=number)
    try:
        # The line's other keys stay in `meta`, as the JSONL reader leaves them.
        line = json.loads(values[ANALYSIS])
        details = {key: line.pop(key) for key in ("text", "id", "company", "published", "kind")}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{ANALYSIS} is not what finspacy wrote") from None
    return Document(**details, source=source.name, row=number, meta=line)


def _records(source: Source) -> Iterator[Row]:
    if not find_spec("pyarrow"):
        raise InputError("Parquet needs pyarrow: pip install pyarrow")
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with source.open() as stream, ParquetFile(stream) as file:
            batches = file.iter_batches(ROWS_AT_ONCE)
            yield from enumerate((values for batch in batches for values in batch.to_pylist()), 1)
    except ArrowException as error:
        raise InputError(cause_of(error)) from None
