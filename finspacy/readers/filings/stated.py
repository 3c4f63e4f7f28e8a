"""Builds `Document.stated`, whether from XBRL or from tables."""

from collections.abc import Mapping
from typing import Any, Literal, cast

from finspacy.documents import Guidance, Stated, StatedFigure

LINE_ITEMS = ("sales", "operating_profit", "ordinary_profit", "net_profit")

Found = dict[str, Any]  # those keys of `Stated` that one source has


def figure(
    value: int, previous: int | None, change: float | None, currency: str, source: Literal["xbrl", "table"]
) -> StatedFigure:
    if change is None and previous and previous > 0 and value >= 0:
        change = round(100 * (value - previous) / previous, 1)
    return StatedFigure(
        value=value, previous_value=previous, change_percent=change, currency=currency, source=source
    )


def revision(previous: Mapping[str, int], current: Mapping[str, int]) -> Guidance | None:
    """By operating profit, or else the next line down that both forecasts have."""
    for item in (*LINE_ITEMS[1:], "sales"):
        if item in previous and item in current:
            change = current[item] - previous[item]
            return "raised" if change > 0 else "cut" if change < 0 else "unchanged"
    return None


def merge_stated(xbrl: Found, tables: Found) -> Stated | None:
    """Figures all come from one source, so that they are of one period and one accounting standard."""
    figures = xbrl if xbrl.keys() & LINE_ITEMS else tables
    guidance = xbrl.get("guidance") or tables.get("guidance")
    stated = {item: figures.get(item) for item in LINE_ITEMS} | {"guidance": guidance}
    return cast(Stated, stated) if any(stated.values()) else None
