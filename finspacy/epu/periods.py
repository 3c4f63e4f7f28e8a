"""Days, months and quarters, by labels that sort in time: 2024-03-05, 2024-03 and 2024-Q1."""

import re
from calendar import monthrange
from datetime import date

from finspacy.errors import InputError
from finspacy.metadata import normalise_date

PERIODS = ("month", "quarter", "day")
YEAR_QUARTER_OR_MONTH = re.compile(r"([1-9]\d{3})年?(?:-?Q([1-4])|[-/年](0?[1-9]|1[0-2])月?)?", re.IGNORECASE)

Days = tuple[date, date]  # the first and the last


def label_of(day: str, period: str) -> str:
    """`day` starts with an ISO date."""
    if period == "quarter":
        return f"{day[:4]}-Q{(int(day[5:7]) + 2) // 3}"
    return day[:7] if period == "month" else day[:10]


def labels_of(days: Days, period: str) -> list[str]:
    """Of every period that holds one of the days."""
    ordinals = range(days[0].toordinal(), days[1].toordinal() + 1)
    return list(dict.fromkeys(label_of(date.fromordinal(day).isoformat(), period) for day in ordinals))


def days_of(written: str) -> Days:
    """Of a year, a quarter, a month or a date."""
    if not (parts := YEAR_QUARTER_OR_MONTH.fullmatch(written.strip())):
        if not (moment := normalise_date(written)):
            raise InputError("a date is missing")
        return date.fromisoformat(moment[:10]), date.fromisoformat(moment[:10])
    year, quarter, month = (int(part or 0) for part in parts.groups())
    first, last = (3 * quarter - 2, 3 * quarter) if quarter else (month or 1, month or 12)
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def base_range(base: str | int | None) -> Days | None:
    if base is None:
        return None
    try:
        ends = [days_of(end) for end in str(base).split(":")]
    except InputError:
        ends = []
    if len(ends) not in (1, 2) or ends[0][0] > ends[-1][1]:
        raise InputError(f"cannot read the base period {base!r}; write it like 2015:2019 or 2020-01:2020-06")
    return ends[0][0], ends[-1][1]
