"""The columns that divide documents into groups and sources."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.columns import find_columns, plain_name
from finspacy.reports.records import Record

SOURCE_COLUMNS = ("source", "newspaper", "publisher", "媒体", "媒体名", "新聞", "新聞名", "出典")
NO_VALUE = "(none)"
PATIENCE = 5000  # documents without a named column, before it is taken for a slip

_plain_name = lru_cache(maxsize=1024)(plain_name)


def means_topics(by: str | None, first: Document | None) -> bool:
    """Whether `by` asks for the model's topics. The user's own column called "topic" comes first."""
    name = _plain_name(by or "")
    has_column = first is not None and _in_meta(vars(first), (name,)) is not None
    return name in map(_plain_name, ("topic", "fin_topic")) and not has_column


def usual_source(line: Record) -> str:
    return _in_meta(line, SOURCE_COLUMNS) or NO_VALUE


def value_of(line: Record, column: str) -> str:
    """Of one of the user's own columns, or of one that was read as a field, as 証券コード is."""
    value = _in_meta(line, (_plain_name(column),))
    if value is None:
        field = "source" if column in ("source", "file") else next(iter(find_columns([column], {})), "")
        value = line.get(field)
    return value or NO_VALUE


def with_columns(documents: Iterable[Document], columns: set[str]) -> Iterator[Document]:
    """The documents, with an error as soon as it is plain that they lack one of the columns."""
    line = None
    for number, document in enumerate(documents, 1):
        line = vars(document)
        columns = {column for column in columns if value_of(line, column) == NO_VALUE}
        if columns and number == PATIENCE:
            break
        yield document
    if columns and line:
        present = [*(field for field in ("company", "name", "kind") if line[field]), *line["meta"], "file"]
        raise InputError(f"the documents have no {min(columns)!r}; they have {', '.join(present[:20])}")


def _in_meta(line: Record, names: tuple[str, ...]) -> str | None:
    for key, value in (line.get("meta") or {}).items():
        if _plain_name(key) in names:
            return "" if value is None else str(value).strip()
    return None
