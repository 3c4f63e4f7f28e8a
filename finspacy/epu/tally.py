"""Running totals by group, source and period, so that no document need be kept."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b

from finspacy.documents import Document
from finspacy.epu.periods import Days, days_of, label_of, labels_of
from finspacy.epu.scoring import Passage, Scored
from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.columns import find_columns, plain_name
from finspacy.reports.records import Record

SOURCE_COLUMNS = (
    "source",
    "newspaper",
    "publisher",
    "outlet",
    "媒体",
    "媒体名",
    "新聞",
    "新聞名",
    "出典",
    "情報源",
)
NO_VALUE = "(none)"
PATIENCE = 5000  # documents without a named column, before it is taken for a slip
PASSAGES_A_PERIOD = 10

_plain_name = lru_cache(maxsize=1024)(plain_name)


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
        self.undated = self.duplicates = 0
        self.cells: dict[str, Cells] = defaultdict(lambda: defaultdict(lambda: defaultdict(Cell)))
        self.passages: dict[str, dict[str, Heap]] = defaultdict(lambda: defaultdict(list))

    def admitted(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The dated ones, less those that repeat a text of the same day, company, source and group."""
        seen: set[int] = set()
        unseen_columns, line = {name for name in (self.by, self.source) if name}, None
        for number, document in enumerate(documents, 1):
            line = vars(document)
            unseen_columns = {name for name in unseen_columns if _value(line, name) == NO_VALUE}
            if number == PATIENCE:
                _check_columns(unseen_columns, line)
            if not (published := normalise_date(document.published)):
                self.undated += 1
                continue
            document = replace(document, published=published, company=normalise_company(document.company))
            if not self.keep_duplicates:
                origin = (document.company, _in_meta(line, SOURCE_COLUMNS), *self._place(line))
                same = (published[:10], origin, "".join(document.text.split()))
                digest = int.from_bytes(blake2b(repr(same).encode(), digest_size=8).digest())
                if digest in seen:
                    self.duplicates += 1
                    continue
                seen.add(digest)
            yield document
        if line:
            _check_columns(unseen_columns, line)

    def count(self, documents: Iterable[Scored]) -> None:
        for number, scored in enumerate(documents):
            group, source = self._place(scored.line)
            period = label_of(scored.line["published"], self.period)
            cell = self.cells[group][source][period]
            cell.documents += 1
            cell.uncertain += scored.is_uncertain
            cell.total += scored.score
            cell.squares += scored.score**2
            if scored.is_uncertain:
                heap = self.passages[group][period]
                if len(heap) < PASSAGES_A_PERIOD:
                    heapq.heappush(heap, (scored.weight, -number, scored.passage()))
                elif scored.weight > heap[0][0]:
                    heapq.heapreplace(heap, (scored.weight, -number, scored.passage()))

    def periods(self, base: Days | None) -> tuple[list[str], list[str]]:
        """Every period from the first document to the last, and those that lie wholly within `base`."""
        filled = {period for cells in self.cells.values() for own in cells.values() for period in own}
        if not filled:
            advice = "; give them a published date, or name its column" if self.undated else ""
            raise InputError(f"no dated documents to make an index of{advice}")
        periods = labels_of((days_of(min(filled))[0], days_of(max(filled))[1]), self.period)
        inside = [p for p in periods if not base or base[0] <= days_of(p)[0] <= days_of(p)[1] <= base[1]]
        if filled.isdisjoint(inside):
            span = f"they run from {periods[0]} to {periods[-1]}"
            raise InputError(f"the base period holds no whole {self.period} with documents; {span}")
        return periods, inside

    def _place(self, line: Record) -> tuple[str, str]:
        """Its group and its source."""
        group = _value(line, self.by) if self.by else ""
        if self.source is None:
            return group, _in_meta(line, SOURCE_COLUMNS) or NO_VALUE
        return group, _value(line, self.source) if self.source else NO_VALUE


def _in_meta(line: Record, names: tuple[str, ...]) -> str | None:
    for key, value in (line.get("meta") or {}).items():
        if _plain_name(key) in names:
            return "" if value is None else str(value).strip()
    return None


def _value(line: Record, column: str) -> str:
    """Of one of the user's own columns, or of one that was read as a field, as 証券コード is."""
    value = _in_meta(line, (_plain_name(column),))
    if value is None:
        field = "source" if column in ("source", "file") else next(iter(find_columns([column], {})), "")
        value = line.get(field)
    return value or NO_VALUE


def _check_columns(unseen: set[str], line: Record) -> None:
    if unseen:
        present = [*(field for field in ("company", "name", "kind") if line[field]), *line["meta"], "file"]
        raise InputError(f"the documents have no {min(unseen)!r}; they have {', '.join(present[:20])}")
