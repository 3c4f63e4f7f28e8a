"""JSON Lines, or a JSON array of records: one document a record."""

import json
import re

from finspacy.errors import InputError
from finspacy.readers.columns import USUAL_NAMES, Rows, column_values, find_columns, row_document
from finspacy.readers.dates import date_reader
from finspacy.readers.sources import OVERLONG_LINE, Results, Source

WHOLE_JSON = re.compile(r"\s*(?:\[\s*(?:\{|\]?\s*$)|\{\s*$)")


def read(source: Source) -> Results:
    # Unlike a table's columns, the keys are fixed: "date", "code" or "name" is the user's own.
    keys = {field: field for field in USUAL_NAMES} | {"name": ""} | dict(source.columns)
    read_date = date_reader(source.day_first, lambda: column_values(rows(source), "published", keys))
    for row in rows(source):
        if isinstance(row, InputError):
            yield row
            continue
        number, values = row
        # In a line of our own output it stays nested, since a user's column may be named like a result.
        if isinstance(values.get("meta"), dict) and "sentences" not in values:
            values = values.pop("meta") | values
        columns = find_columns(values, keys)
        if "text" not in columns:
            yield source.error(
                f"no {keys['text']!r} key among {', '.join(list(values)[:12]) or 'none'}", number
            )
        elif not isinstance(values[columns["text"]], str):
            yield source.error(f"{keys['text']!r} must be a string", number)
        else:
            yield from row_document(source, number, values, columns, read_date)


def rows(source: Source) -> Rows:
    is_empty = True
    is_json = source.name.lower().endswith(".json")
    with source.lines() as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace() or not line:
                continue
            if is_empty and (WHOLE_JSON.match(line) or (is_json and line is OVERLONG_LINE)):
                yield from _records(source)
                return
            is_empty = False
            if line is OVERLONG_LINE:
                yield source.overlong(number)
                continue
            try:
                values = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield source.error(
                    f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})", number
                )
            else:
                yield (
                    (number, values)
                    if isinstance(values, dict)
                    else source.error("not a JSON object", number)
                )
    if is_empty:
        raise InputError("the file is empty but for white space")


def _records(source: Source) -> Rows:
    try:
        whole = json.loads(source.text())
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON ({error.msg}, line {error.lineno})") from None
    if not whole:
        raise InputError("the JSON has no records")
    for number, values in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield (number, values) if isinstance(values, dict) else source.error("not a JSON object", number)
