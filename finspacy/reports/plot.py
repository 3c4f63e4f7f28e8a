"""The geometry of an index's plot, which templates/plot.html draws as SVG."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, floor, log10
from statistics import fmean

from finspacy.reports.records import Record

LEFT, RIGHT, TOP, BOTTOM = 48, 930, 44, 330
MOST_TICKS = 9
LONGEST_GAP = 1 / 100  # of the width: the line goes on across less, as across weekends


class Plot:
    """A long gap in the data is a gap in the line."""

    left, right, top, bottom = LEFT, RIGHT, TOP, BOTTOM

    def __init__(self, rows: Sequence[Record]):
        self.periods = [row["period"] for row in rows]
        self._places = {period: i for i, period in enumerate(self.periods)}
        self._known = [row for row in rows if row["index"] is not None]
        self._published = _rescaled(rows)
        highest = max([100, *(row["index"] for row in self._known), *self._published.values()])
        # One wide band must not flatten the line.
        highest = min(max([highest, *(row["high"] for row in self._known)]), 1.3 * highest)
        power = 10 ** floor(log10(highest / 6))
        step = next(power * factor for factor in (1, 2, 5, 10) if 6 * power * factor >= highest)
        self.levels = range(0, (ceil(highest / step) + 1) * step, step)

    def x(self, period: str) -> float:
        return round(LEFT + (RIGHT - LEFT) * (self._places[period] + 0.5) / len(self.periods), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max(value / self.levels[-1], 0), 1), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """At the starts of years, or of months, where there are enough of them."""
        for length in (4, 7, 10):
            starts = [next(own) for _, own in groupby(self.periods, key=lambda period: period[:length])]
            if length < 10 and starts[0][length:] not in ("", "-01", "-01-01", "-Q1"):
                starts = starts[1:]
            if len(starts) > 3:
                break
        return [(self.x(period), period[:length]) for period in starts[:: ceil(len(starts) / MOST_TICKS)]]

    @property
    def line(self) -> str:
        return self._line({row["period"]: row["index"] for row in self._known})

    @property
    def published(self) -> str:
        return self._line(self._published)

    @property
    def band(self) -> str:
        low, high = ({row["period"]: row[edge] for row in self._known} for edge in ("low", "high"))
        outlines = (self._points(run, high) + " " + self._points(run[::-1], low) for run in self._runs(low))
        return "".join(f"M{outline}z" for outline in outlines)

    @property
    def dots(self) -> list[Record]:
        """The rows that a line alone would hide."""
        alone = {run[0] for run in self._runs({row["period"]: 0 for row in self._known}) if len(run) == 1}
        return [row for row in self._known if len(self.periods) <= 60 or row["period"] in alone]

    def _line(self, values: dict[str, float]) -> str:
        return "".join(f"M{self._points(run, values)}h0" for run in self._runs(values))

    def _points(self, run: list[str], values: dict[str, float]) -> str:
        return " ".join(f"{self.x(period)},{self.y(values[period])}" for period in run)

    def _runs(self, values: dict[str, float]) -> list[list[str]]:
        runs: list[list[str]] = []
        for period in values:
            if not runs or self._places[period] - self._places[runs[-1][-1]] - 1 > LONGEST_GAP * len(
                self.periods
            ):
                runs.append([])
            runs[-1].append(period)
        return runs


def _rescaled(rows: Sequence[Record]) -> dict[str, float]:
    """The published series, at the index's mean: its own base period and unit are arbitrary."""
    shared = [row for row in rows if row["index"] is not None and row.get("published") is not None]
    if not shared or (mean := fmean(row["published"] for row in shared)) <= 0:
        return {}
    factor = fmean(row["index"] for row in shared) / mean
    return {row["period"]: row["published"] * factor for row in rows if row["published"] is not None}
