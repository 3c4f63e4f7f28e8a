"""What the top of a page keeps of each document: a row of the table, and a row of the grid of themes."""

from collections import Counter

from finspacy.reports.drivers import SIGNS
from finspacy.reports.overview import Overview
from finspacy.reports.records import Record, key_sentences, polarity_of, quoted
from finspacy.reports.wording import Wording, loss_of

LONGEST_KEY_SENTENCE = 120
# Where a change that has no percentage sorts among those that have one.
ORDER_OF_LOSSES = {
    "turned to profit": 1e9,
    "loss narrowed": 0.02,
    "loss": -1e7,
    "loss widened": -1e8,
    "turned to loss": -1e9,
}
ORDER_OF_DIRECTIONS = {"up": 0.01, "flat": 0, "down": -0.01}


class Season:
    def __init__(self) -> None:
        self.rows: list[Record] = []
        self.columns: set[str] = set()  # those that some row fills
        self.custom: dict[str, None] = {}  # the names of other packages' results
        self.counts: Counter[str | None] = Counter()  # of the results' directions, and of revisions
        self.lacks_facts = False
        self._themes: Counter[str] = Counter()

    def add(self, card: str, overview: Overview, wording: Wording) -> None:
        record = overview.record
        key = next(iter(key_sentences(record)), None)
        row: Record = {
            name: record.get(name) for name in ("id", "company", "name", "published", "uncertainty")
        } | {
            "card": card,
            "lang": overview.lang,
            "verdict": overview.verdict(wording),
            "direction": overview.direction,
            "sales": overview.sales,
            "profit": overview.profit,
            "guidance": overview.guidance,
            "themes": overview.themes,
            "tone": polarity_of(record),
            "key": key and {"start": key["start"], "text": quoted(record, key)[:LONGEST_KEY_SENTENCE]},
            "key_scope": key and overview.places.scope_of(key),
            "custom": record.get("custom", {}),
            **{sign: overview.main_driver(sign) for sign in SIGNS},
        }
        self.rows.append(row)
        self.columns.update(name for name, value in row.items() if value)
        self.custom |= dict.fromkeys(row["custom"])
        self.counts.update([overview.direction, overview.summary.get("guidance")])
        self.lacks_facts |= "facts" not in record and "not_analysed" not in record
        self._themes.update(list(overview.themes))

    @property
    def themes(self) -> list[str]:
        """The commonest first."""
        return [theme for theme, _ in self._themes.most_common()]

    @property
    def has_results(self) -> bool:
        """Whether these are filings, rather than comments or news of which a few quote a figure."""
        return 4 * sum(bool(row["sales"] or row["profit"]) for row in self.rows) >= len(self.rows)


def change_order(figure: Record | None) -> float | str:
    if not figure:
        return ""
    if loss := loss_of(figure):
        return ORDER_OF_LOSSES[loss]
    percent = figure["change_percent"]
    return ORDER_OF_DIRECTIONS.get(figure["direction"], "") if percent is None else percent
