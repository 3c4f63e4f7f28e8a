"""What `finspacy.index` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO

from finspacy.epu import output
from finspacy.epu.peaks import Peak
from finspacy.reports.records import Record

FIXED_COLUMNS = (
    "period",
    "index",
    "low",
    "high",
    "documents",
    "uncertain",
    "rate",
    "sources",
    "published",
    "peak",
)


@dataclass
class Series:
    group: str  # the value of the column `by`, a topic, or ""
    rows: list[Record]
    peaks: list[Peak]
    notes: list[str]
    correlation: float | None = None  # with the published series
    compared: int = 0  # the periods that it rests on


@dataclass(frozen=True)
class Index:
    method: str
    scope: str
    period: str
    base: tuple[str, str]
    lang: str
    by: str | None
    by_topic: bool  # the series are the model's topics, and every document counts in each
    compare: str | None
    empty: int
    undated: int
    duplicates: int
    series: list[Series]

    @property
    def rows(self) -> list[Record]:
        """One for each period of each series, as `pandas.DataFrame` takes them."""
        column = "group" if self.by in FIXED_COLUMNS else self.by
        rows = []
        for series in self.series:
            group = {column: series.group} if column else {}
            peaks = {peak.period: peak.documents for peak in series.peaks}
            rows += [
                {"period": None} | group | row | {"peak": peaks.get(row["period"])} for row in series.rows
            ]
        return rows

    @property
    def documents(self) -> int:
        counted = self.series[:1] if self.by_topic else self.series
        return sum(row["documents"] for series in counted for row in series.rows)

    @property
    def notes(self) -> list[str]:
        """What was counted and left out, and the correlations."""
        empty = f"empty {self.empty:,}, " if self.empty else ""  # a table's reader counts its own blank rows
        left_out = f"{empty}undated {self.undated:,}, duplicates {self.duplicates:,}"
        return [f"Documents counted: {self.documents:,}. Left out: {left_out}."] + [
            f"{series.group}: {note}" if self.by else note
            for series in self.series
            for note in series.notes + self._comparison(series)
        ]

    def write(self, format: str, stream: BinaryIO, cautions: Iterable[str] = ()) -> None:
        """As "text", "jsonl", "csv", "xlsx" or "html", to a file opened with "wb".

        A page and a workbook carry the notes, and any other `cautions`.
        """
        output.write(self, format, stream, cautions)

    def _comparison(self, series: Series) -> list[str]:
        if not self.compare:
            return []
        r = "undefined" if series.correlation is None else f"r = {series.correlation:.3f}"
        return [f"Correlation with the published series: {r}, over {series.compared:,} {self.period}s."]
