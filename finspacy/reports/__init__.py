"""Results as text, JSON lines, CSV, a workbook or a page. docs/output.md is the manual."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import BinaryIO

from finspacy.reports.choices import check_choice
from finspacy.reports.records import Record

KINDS = ("analysis", "brief", "evidence", "chain", "documents")
FORMATS = ("text", "jsonl", "csv", "xlsx", "html")
ROWS = ("relations", "documents", "forecasts", "sentences", "facts", "themes")


def write(
    records: Iterable[Record],
    kind: str,
    format: str,
    stream: BinaryIO,
    title: str | None = None,
    rows: str = "relations",
    cautions: Iterable[str] = (),
    lang: str | None = None,
) -> None:
    """Write `records`, one at a time, to a file opened with "wb".

    `rows` says what a row of an analysis's CSV is. `title` heads a page, and `lang` is the page's language,
    by default the first record's. A page or a workbook carries the `cautions`, which are read last.
    """
    from finspacy.reports import csv, jsonl, tables, text

    check_choice("kind", kind, KINDS)
    check_choice("format", format, FORMATS)
    check_choice("rows", rows, ROWS)
    records = iter(records)
    records = chain(list(islice(records, 1)), records)  # so that a bad input leaves no header behind
    if format == "html":
        from finspacy.reports import html

        html.write(records, kind, stream, title, cautions, lang)
    elif format == "xlsx":
        from finspacy.reports import workbook

        columns = {name: table.columns for name, table in tables.SHEETS[kind].items()}
        workbook.write(tables.sheet_rows(records, kind), columns, stream, cautions)
    elif format == "csv":
        table = tables.table_for(kind, rows)
        csv.write((row for record in records for row in table.rows(record)), table.columns, stream)
    elif format == "text":
        text.write(records, kind, stream)
    else:
        jsonl.write(records, stream)
    stream.flush()
