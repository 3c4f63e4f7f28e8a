"""Results as text, JSON lines, CSV or a page. docs/output.md is the manual."""

from collections.abc import Iterable
from importlib import import_module
from itertools import chain, islice
from typing import BinaryIO

from finspacy.reports.choices import check_choice
from finspacy.reports.records import Record

KINDS = ("analysis", "brief", "evidence", "chain", "documents")
FORMATS = ("text", "jsonl", "csv", "html")
ROWS = ("relations", "documents", "forecasts", "sentences", "facts")


def write(
    records: Iterable[Record],
    kind: str,
    format: str,
    stream: BinaryIO,
    title: str | None = None,
    rows: str = "relations",
) -> None:
    """Write `records`, one at a time, to a file opened with "wb".

    `title` heads a page, and `rows` says what a row of an analysis's CSV is.
    """
    check_choice("kind", kind, KINDS)
    check_choice("format", format, FORMATS)
    check_choice("rows", rows, ROWS)
    records = iter(records)
    records = chain(list(islice(records, 1)), records)  # so that a bad input leaves no header behind
    writer = import_module(f"finspacy.reports.{format}")
    if format == "csv":
        writer.write(records, kind, stream, rows)
    elif format == "html":
        writer.write(records, kind, stream, title)
    elif format == "text":
        writer.write(records, kind, stream)
    else:
        writer.write(records, stream)
    stream.flush()
