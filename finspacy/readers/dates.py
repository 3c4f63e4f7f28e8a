"""Reads a column's dates, where one of them may need the others to be read for certain."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from finspacy.metadata import DAY_AND_MONTH, AmbiguousDate, normalise_date

DateReader = Callable[[object], str | None]
JANUARY_OR_OCTOBER = re.compile(r"\d{4}\.1")  # a spreadsheet holds 2024.10 as the number 2024.1
YEAR_AND_MONTH = re.compile(r"\d{4}\.(10|0\d)")


def date_reader(day_first: bool | None, column: Callable[[], Iterable[object]]) -> DateReader:
    """`column` gives every value. It is called once at most, at the first date with two readings."""
    proofs = cache(lambda: {_proof(str(value).strip()) for value in column()})

    def read_date(value: object) -> str | None:
        if JANUARY_OR_OCTOBER.fullmatch(written := str(value)):
            if len(months := proofs() & {"january", "october"}) != 1:
                raise AmbiguousDate(
                    f"the date {written!r} is ambiguous: January or October; write it like 2024-10"
                )
            return normalise_date(written + "0" * ("october" in months))
        try:
            return normalise_date(value, day_first)
        except AmbiguousDate:
            if len(orders := proofs() & {"day first", "month first"}) != 1:
                raise
            return normalise_date(value, "day first" in orders)

    return read_date


def _proof(written: str) -> str | None:
    if parts := DAY_AND_MONTH.match(written):
        if int(parts[2]) > 12:
            return "month first"
        # 24/5/14 may start with its year.
        return "day first" if int(parts[1]) > 12 and len(parts[3]) == 4 else None
    if month := YEAR_AND_MONTH.fullmatch(written):
        return "january" if month[1] == "10" else "october"
    return None
