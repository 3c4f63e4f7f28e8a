"""CSV that Japanese Excel opens as it is."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import BinaryIO

from finspacy.reports.records import Record
from finspacy.reports.spool import Spool

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?[0-9][0-9,]*(?:\.[0-9]+)?%?")


def write(rows: Iterable[Record], columns: Sequence[str], stream: BinaryIO) -> None:
    """The rows so far are written even if `rows` fails."""
    with closing(Spool(columns)) as spool:
        try:
            for row in rows:
                spool.add(row)
        finally:
            writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
            writer.writerows(map(_never_a_formula, cells) for cells in chain([list(spool.columns)], spool))


def _never_a_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
