import json
from collections.abc import Iterable
from typing import BinaryIO

from finspacy.reports.records import Record


def write(records: Iterable[Record], stream: BinaryIO) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False, default=str)
        # JSON allows these raw, but str.splitlines and some editors end a line at them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        stream.write(f"{line}\n".encode(errors="backslashreplace"))
