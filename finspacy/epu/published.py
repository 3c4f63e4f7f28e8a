"""A published series to set beside the index."""

from collections import defaultdict
from collections.abc import Iterator
from math import isfinite
from os import PathLike
from statistics import StatisticsError, fmean
from statistics import correlation as pearson

from finspacy.epu.periods import Days, days_of, label_of
from finspacy.errors import InputError
from finspacy.readers import read_rows
from finspacy.readers.columns import find_columns, plain_name
from finspacy.reports.records import Record

DATE_PARTS = {"year": ("year", "年"), "month": ("month", "月"), "day": ("day", "日")}
PERIOD_COLUMNS = ("period", "month", "quarter", "day", "observationdate")


def read_series(path: str | PathLike[str], column: str | None, period: str) -> dict[str, float]:
    """The mean in each period of `column`, or of the first column of numbers. Footnotes are passed over."""
    rows = [row for _, row in read_rows(path)]
    header = list(dict.fromkeys(name for row in rows for name in row))
    names = {plain_name(name): name for name in header}
    dating = _date_columns(names)
    dated = list(_dated(rows, dating))
    if not dated:
        raise InputError(f"{path}: no dates; give it a date column, or Year and Month columns")
    numeric = [
        n for n in header if n not in dating and any(_number(row.get(n)) is not None for _, row in dated)
    ]
    chosen = names.get(plain_name(column)) if column else next(iter(numeric), None)
    if chosen not in numeric:
        wanted = f"{column!r} is not a column of numbers" if column else "no column of numbers"
        raise InputError(f"{path}: {wanted} among {', '.join(header[:20])}")
    values = defaultdict(list)
    for days, row in dated:
        first, last = (label_of(day.isoformat(), period) for day in days)
        if first != last:
            raise InputError(f"{path}: its periods are longer than a {period}; make the index by the same")
        if (number := _number(row.get(chosen))) is not None:
            values[first].append(number)
    return {label: fmean(numbers) for label, numbers in values.items()}


def correlation(rows: list[Record]) -> tuple[float | None, int]:
    """Pearson's r, and the number of periods that have both values."""
    pairs = [
        (row["index"], row["published"]) for row in rows if None not in (row["index"], row.get("published"))
    ]
    try:
        return (pearson(*zip(*pairs, strict=True)) if len(pairs) > 2 else None), len(pairs)
    except StatisticsError:  # one of them is constant
        return None, len(pairs)


def _date_columns(names: dict[str, str]) -> list[str]:
    parts = {part: names[name] for part, usual in DATE_PARTS.items() for name in usual if name in names}
    if "year" in parts and "month" in parts:
        return list(parts.values())
    single = [find_columns(names.values(), {}).get("published"), *map(names.get, PERIOD_COLUMNS)]
    return [name for name in (*single, *names.values()) if name][:1]


def _dated(rows: list[Record], columns: list[str]) -> Iterator[tuple[Days, Record]]:
    for row in rows:
        try:
            yield days_of("-".join(str(row.get(name) or "") for name in columns)), row
        except InputError:
            continue


def _number(cell: object) -> float | None:
    try:
        number = float(str(cell).replace(",", ""))
    except ValueError:
        return None
    return number if isfinite(number) else None
