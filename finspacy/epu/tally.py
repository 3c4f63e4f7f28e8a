"""Running totals by group, source and period, so that no document need be kept."""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import blake2b

from finspacy.documents import Document
from finspacy.epu.columns import NO_VALUE, usual_source, value_of, with_columns
from finspacy.epu.periods import Days, days_of, label_of, labels_of
from finspacy.epu.scoring import Passage, Scored
from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.reports.records import Record

PASSAGES_PER_PERIOD = 10


@dataclass
class Cell:
    documents: int = 0
    uncertain: int = 0
    total: float = 0  # of the scores
    squares: float = 0

    @property
    def rate(self) -> float:
        return self.total / self.documents

    def __add__(self, other: "Cell") -> "Cell":
        return Cell(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


Cells = dict[str, dict[str, Cell]]  # by source, then period
Heap = list[tuple[float, int, Passage]]


class Tally:
    def __init__(self, period: str, by: str | None, source: str | None, keep_duplicates: bool):
        self.period, self.by, self.source, self.keep_duplicates = period, by, source, keep_duplicates
        self.empty = self.undated = self.duplicates = 0
        self.cells: dict[str, Cells] = defaultdict(lambda: defaultdict(lambda: defaultdict(Cell)))
        self.passages: dict[str, dict[str, Heap]] = defaultdict(lambda: defaultdict(list))

    def admitted(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Those with a text and a date, less repeats of the same day, company, source and group."""
        with closing(sqlite3.connect("")) as seen:  # it spills to a temporary file
            seen.execute("CREATE TABLE seen (digest INTEGER PRIMARY KEY)")
            for document in with_columns(documents, {name for name in (self.by, self.source) if name}):
                if not any(map(str.isalpha, document.text)):  # a blank cell or a dash is no sign of calm
                    self.empty += 1
                    continue
                if not (published := normalise_date(document.published)):
                    self.undated += 1
                    continue
                document = replace(document, published=published, company=normalise_company(document.company))
                if self.keep_duplicates or self._is_new(vars(document), seen):
                    yield document
                else:
                    self.duplicates += 1

    def count(self, documents: Iterable[Scored]) -> None:
        for number, scored in enumerate(documents):
            group, source = self._place(scored.line)
            group = scored.topic or group
            period = label_of(scored.line["published"], self.period)
            cell = self.cells[group][source][period]
            cell.documents += 1
            cell.uncertain += scored.is_uncertain
            cell.total += scored.score
            cell.squares += scored.score**2
            if scored.is_uncertain:
                heap = self.passages[group][period]
                if len(heap) < PASSAGES_PER_PERIOD:
                    heapq.heappush(heap, (scored.weight, -number, scored.passage()))
                elif scored.weight > heap[0][0]:
                    heapq.heapreplace(heap, (scored.weight, -number, scored.passage()))

    def periods(self, base: Days | None) -> tuple[list[str], set[str]]:
        """Every period from the first document to the last, and those that lie wholly within `base`."""
        filled = {period for cells in self.cells.values() for own in cells.values() for period in own}
        if not filled:
            advice = "; use --published-column, or --sidecar for files" if self.undated else ""
            raise InputError(f"no dated documents to make an index of{advice}")
        periods = labels_of((days_of(min(filled))[0], days_of(max(filled))[1]), self.period)
        inside = {p for p in periods if not base or base[0] <= days_of(p)[0] <= days_of(p)[1] <= base[1]}
        if filled.isdisjoint(inside):
            span = f"they run from {periods[0]} to {periods[-1]}"
            raise InputError(f"the base period holds no whole {self.period} with documents; {span}")
        return periods, inside

    def _is_new(self, line: Record, seen: sqlite3.Connection) -> bool:
        origin = (line["published"][:10], line["company"], usual_source(line), self._place(line))
        digest = blake2b(repr((origin, "".join(line["text"].split()))).encode(), digest_size=8).digest()
        return bool(
            seen.execute(
                "INSERT OR IGNORE INTO seen VALUES (?)", [int.from_bytes(digest, signed=True)]
            ).rowcount
        )

    def _place(self, line: Record) -> tuple[str, str]:
        """Its group and its source."""
        group = value_of(line, self.by) if self.by else ""
        if self.source is None:
            return group, usual_source(line)
        return group, value_of(line, self.source) if self.source else NO_VALUE
