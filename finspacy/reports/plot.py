"""The geometry of an index's plot, which templates/plot.html draws as SVG."""

from collections.abc import Sequence
from itertools import count, groupby
from math import ceil, floor, inf, log10
from statistics import fmean

from finspacy.reports.records import Record

PLOT_HEIGHT, LINE_HEIGHT, AXIS_HEIGHT = 240, 18, 28  # in pixels
MAX_TICKS = 9
CHARACTER_WIDTH = 2.8  # in percent of the plot's width on a phone
LONGEST_GAP = 1 / 100  # of the width: the line goes on across less, as across weekends


class Plot:
    """x is in percent of the width, and y in pixels. A long gap in the data is a gap in the line."""

    def __init__(self, rows: Sequence[Record], peaks: Sequence[str] = ()):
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
        self._label_lines = self._stacked(peaks)
        self.top = LINE_HEIGHT * (max(self._label_lines.values(), default=-1) + 2)
        self.bottom = self.top + PLOT_HEIGHT
        self.height = self.bottom + AXIS_HEIGHT

    def x(self, period: str) -> float:
        return round(100 * (self._places[period] + 0.5) / len(self.periods), 2)

    def y(self, value: float) -> float:
        return round(self.bottom - PLOT_HEIGHT * min(max(value / self.levels[-1], 0), 1), 1)

    def label_y(self, peak: str) -> int:
        return self.top - 10 - LINE_HEIGHT * self._label_lines[peak]

    @staticmethod
    def anchor(x: float, label: str) -> str:
        """A label that would pass the right edge ends at its place."""
        return "end" if x + CHARACTER_WIDTH * len(label) / 2 > 100 else "middle"

    def _stacked(self, peaks: Sequence[str]) -> dict[str, int]:
        """Each peak's label goes on the lowest line above the plot where it touches no other."""
        lines: dict[str, int] = {}
        ends: dict[int, float] = {}
        for period in sorted(peaks):
            x, width = self.x(period), CHARACTER_WIDTH * len(period)
            start = x - (width if self.anchor(x, period) == "end" else width / 2)
            lines[period] = next(line for line in count() if ends.get(line, -inf) <= start)
            ends[lines[period]] = start + width
        return lines

    @property
    def ticks(self) -> list[tuple[float, str, bool]]:
        """At the starts of years, or of months, where there are enough of them. A phone omits minor ones."""
        for length in (4, 7, 10):
            starts = [next(own) for _, own in groupby(self.periods, key=lambda period: period[:length])]
            if length < 10 and starts[0][length:] not in ("", "-01", "-01-01", "-Q1"):
                starts = starts[1:]
            if len(starts) > 3:
                break
        starts = starts[:: ceil(len(starts) / MAX_TICKS)]
        major = starts[:: ceil(len(starts) * CHARACTER_WIDTH * length * 1.5 / 100)]
        return [(self.x(period), period[:length], period not in major) for period in starts]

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
