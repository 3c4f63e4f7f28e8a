"""A pandas DataFrame, or one column of texts, as documents."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.columns import record_document, required_columns


def is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # whoever holds a frame has imported it
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def read_frame(frame: Any, columns: Mapping[str, str] | None = None) -> Iterator[Document | InputError]:
    """One result for each row, even an empty one. Where there is no column of ids, the index gives them."""
    if frame.ndim == 1:
        frame, columns = frame.to_frame("text"), None
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise InputError("the DataFrame has two columns of one name")
    required_columns(names, columns or {})  # so that a missing column is one error, not one a row
    cells = frame.astype(object).where(frame.notna(), None)
    for number, (label, *row) in enumerate(cells.itertuples(name=None), 1):
        try:
            document = record_document(dict(zip(names, row, strict=True)), columns or {}, row=number)
            yield replace(document, id=document.id or str(label))
        except InputError as error:
            yield InputError(f"the DataFrame's row {label!r}: {error}")
