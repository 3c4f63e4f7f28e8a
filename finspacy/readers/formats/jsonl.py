"""JSON Lines: one document a line."""

import json
import re

from finspacy.errors import InputError
from finspacy.readers.columns import USUAL_NAMES, Rows, find_columns, row_document
from finspacy.readers.sources import Results, Source

WHOLE_JSON = re.compile(r"\s*(?:\[\s*(?:\{|$)|\{\s*$)")


def read(source: Source) -> Results:
    # Unlike a table's columns, the keys are fixed: "date", "code" or "name" is the user's own.
    keys = {field: field for field in USUAL_NAMES} | {"name": ""} | dict(source.columns)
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
            yield from row_document(source, number, values, columns)


def rows(source: Source) -> Rows:
    is_empty = True
    with source.lines() as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace() or not line:
                continue
            if is_empty and WHOLE_JSON.match(line):
                raise InputError("one JSON value, not JSON Lines; write one object a line")
            is_empty = False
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
