"""From each source's rates to one index, as Baker, Bloom and Davis make it, with a 95% band."""

from bisect import bisect_left, bisect_right
from math import hypot, sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from finspacy.epu.tally import Cell, Cells
from finspacy.reports.records import Record

Z = NormalDist().inv_cdf(0.975)
FLAT = 1e-12  # a deviation that is only rounding


class Source(NamedTuple):
    cells: dict[str, Cell]  # by period
    deviation: float  # of its rates in the base period
    dispersion: float  # its scores' variance there, as a share of what it would be if each were 0 or 1

    def standardised(self, period: str) -> list[float]:
        """The rate and the margins of Wilson's interval, which is wide for a few documents even at rate 0."""
        cell = self.cells[period]
        rate, slack = cell.rate, Z**2 * self.dispersion / cell.documents
        middle = (rate + slack / 2) / (1 + slack)
        half = sqrt(slack * rate * (1 - rate) + slack**2 / 4) / (1 + slack)
        return [value / self.deviation for value in (rate, rate - middle + half, middle + half - rate)]


def standardised(cells: Cells, periods: list[str], base: set[str]) -> tuple[list[Record], list[str]]:
    """A row for each period, and what the user should know. No row depends on another outside `base`."""
    filled = {period for own in cells.values() for period in own}
    periods = periods[bisect_left(periods, min(filled)) : bisect_right(periods, max(filled))]
    pooled = {p: sum((own[p] for own in cells.values() if p in own), Cell()) for p in periods}
    sources, notes = _sources(cells, pooled, base)
    levels = {p: _level(present, p) for p in periods if (present := [s for s in sources if p in s.cells])}
    mean = fmean([levels[p]["index"] for p in levels if p in base] or [0])
    if not mean:
        notes.append("The base period has no uncertain document, so there are counts but no index.")
        levels = {}
    rows = [
        {"period": period, "index": None, "low": None, "high": None}
        | {name: round(100 * level / mean, 4) for name, level in levels.get(period, {}).items()}
        | {
            "documents": cell.documents,
            "uncertain": cell.uncertain,
            "rate": round(cell.rate, 6) if cell.documents else None,
            "sources": sum(period in source.cells for source in sources),
        }
        for period, cell in pooled.items()
    ]
    return rows, notes


def _sources(cells: Cells, pooled: dict[str, Cell], base: set[str]) -> tuple[list[Source], list[str]]:
    sources = {name: _source(own, base) for name, own in sorted(cells.items())}
    flat = [name for name, source in sources.items() if source.deviation < FLAT]
    if len(flat) == len(sources):  # with one source, the deviation cancels out
        whole = _source({period: cell for period, cell in pooled.items() if cell.documents}, base)
        note = "No source varies in the base period, so the sources are pooled."
        return [whole._replace(deviation=1)], [note] if len(sources) > 1 else []
    count = sum(cell.documents for name in flat for cell in sources.pop(name).cells.values())
    named = ", ".join(flat[:10]) + ", …" * (len(flat) > 10)
    note = f"Sources left out of the index, for want of variation in the base period: {named}."
    return list(sources.values()), [f"{note} Their documents: {count:,}."] if flat else []


def _source(cells: dict[str, Cell], base: set[str]) -> Source:
    inside = [cell for period, cell in sorted(cells.items()) if period in base]
    deviation = stdev(cell.rate for cell in inside) if len(inside) > 1 else 0
    whole = sum(inside, Cell())
    variance = whole.squares / whole.documents - whole.rate**2 if inside else 0
    return Source(cells, deviation, variance / (whole.rate * (1 - whole.rate)) if variance > FLAT else 1)


def _level(sources: list[Source], period: str) -> dict[str, float]:
    """The mean of the sources. Their margins are independent, so they add in squares."""
    rates, below, above = zip(*(source.standardised(period) for source in sources), strict=True)
    mean, count = fmean(rates), len(sources)
    return {"index": mean, "low": max(mean - hypot(*below) / count, 0), "high": mean + hypot(*above) / count}
