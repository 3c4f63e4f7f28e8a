"""One document at a glance, chosen from its facts: what every format shows first."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from finspacy.lang import rules_for
from finspacy.reports.drivers import MIN_WEIGHT, SIGNS, leading, ranked_drivers
from finspacy.reports.places import Places, start_of
from finspacy.reports.records import Record
from finspacy.reports.wording import Wording, language_of, loss_of

PROFITS = ("operating_profit", "ordinary_profit", "net_profit")
RESULTS = ("sales", *PROFITS)
ESTIMATES = (*RESULTS, "pretax_profit", "eps", "dividend")
SAME_FIGURE = 0.01  # prose rounds what a table states in full
SURE = 0.5  # the score from which a fact gets a row in a table
MAX_SEGMENTS, MAX_ESTIMATES = 15, 8


class Segment(NamedTuple):
    name: str
    sales: Record | None
    profit: Record | None
    drivers: list[Record]


class Overview:
    """Each figure and driver has a `span`, the words behind it, unless only a table or XBRL states it.

    Without fin_facts, all of it is empty.
    """

    def __init__(self, record: Record):
        self.record, self.summary = record, record.get("summary") or {}
        self.lang = language_of(record["text"])
        self.places = Places(record)
        self._actual = [fact for fact in self.places.facts if fact["status"] == "actual"]
        self._expected = [fact for fact in self.places.facts if fact["status"] == "forecast"]

    @cached_property
    def results(self) -> dict[str, Record]:
        return {metric: self._result(metric) for metric in RESULTS if self.summary.get(metric)}

    @property
    def sales(self) -> Record | None:
        return self.results.get("sales")

    @cached_property
    def profit(self) -> Record | None:
        """Operating profit, or the next line down. One that the filing's table states comes first."""
        profits = [self.results[metric] for metric in PROFITS if metric in self.results]
        return min(profits, key=lambda p: (p["source"] == "text", p["value"] is None), default=None)

    @property
    def direction(self) -> str | None:
        """Of the result: the profit's, or else that of sales."""
        return next((f["direction"] for f in (self.profit, self.sales) if f and f["direction"]), None)

    def verdict(self, wording: Wording) -> str:
        """Such as "sales up, profit down"."""
        parts = [
            loss_of(figure) or (figure["direction"] and f"{name} {figure['direction']}")
            for name, figure in (("sales", self.sales), ("profit", self.profit))
            if figure
        ]
        return wording(", ").join(wording(part) for part in parts if part)

    @cached_property
    def guidance(self) -> Record | None:
        if not (revision := self.summary.get("guidance")):
            return None
        own = [fact for fact in self._expected if fact["speaker"] == "company" and not fact["scope"]]
        telling = [f for f in own if f["revision"] == revision or (f["metric"] in RESULTS and _has_figure(f))]
        best = min(
            telling, key=lambda f: (f["revision"] != revision, f["metric"] not in PROFITS), default=None
        )
        return {"revision": revision, "span": best and best["span"]}

    @cached_property
    def drivers(self) -> list[Record]:
        """Those of the results reported, the most important first, each with its `scope`."""
        metric = self.profit["metric"] if self.profit else None
        return ranked_drivers(self.record, self.places, metric, self.lang)

    @property
    def main_drivers(self) -> list[Record]:
        return leading([driver for driver in self.drivers if driver["weight"] >= MIN_WEIGHT])

    def main_driver(self, sign: str) -> Record | None:
        return next((driver for driver in self.main_drivers if driver["sign"] == sign), None)

    @cached_property
    def themes(self) -> dict[str, dict[str, Record | None]]:
        """For each theme and each sign that it had, the driver that shows it best."""
        drivers = [*self.drivers, *(d for d in self.record.get("drivers", ()) if d["status"] == "actual")]
        return {
            theme: {
                sign: next((d for d in drivers if (d["theme"], d["sign"]) == (theme, sign)), None)
                for sign in SIGNS
                if effect in (sign, "both")
            }
            for theme, effect in (self.summary.get("themes") or {}).items()
        }

    @cached_property
    def segments(self) -> list[Segment]:
        """In the text's order. Where some have figures, a product that only "did well" is not one of them."""
        by_scope = defaultdict(list)
        for fact in self._actual:
            if fact["scope"] and fact["score"] >= SURE and fact["metric"] in RESULTS:
                by_scope[fact["scope"]].append(fact)
        with_figures = {s: facts for s, facts in by_scope.items() if any(map(_has_figure, facts))}
        chosen = with_figures if len(with_figures) > 1 else by_scope
        return [
            Segment(
                scope,
                _fullest([fact for fact in facts if fact["metric"] == "sales"]),
                _fullest([fact for fact in facts if fact["metric"] != "sales"]),
                leading([driver for driver in self.drivers if driver["scope"] == scope]),
            )
            for scope, facts in list(chosen.items())[:MAX_SEGMENTS]
        ]

    @cached_property
    def estimates(self) -> list[Record]:
        """Forecasts of line items that give a figure or a revision: the whole company's first, each once."""
        distinct: dict[tuple, Record] = {}
        for fact in sorted(self._expected, key=lambda fact: fact["scope"] is not None):
            if (
                fact["metric"] in ESTIMATES
                and fact["score"] >= SURE
                and (_has_figure(fact) or fact["revision"])
            ):
                distinct.setdefault((fact["metric"], fact["scope"], fact["speaker"], fact["value"]), fact)
        return list(distinct.values())[:MAX_ESTIMATES]

    @property
    def expected_drivers(self) -> list[Record]:
        drivers = [d for d in self.record.get("drivers", ()) if d["status"] == "forecast"]
        ranked = sorted(drivers, key=lambda driver: -driver["score"])
        return [driver | {"scope": self.places.scope_of(driver["span"])} for driver in leading(ranked)]

    def call(self, metric: str) -> Record | None:
        """The note's `rating` or `target_price`."""
        return _fullest(
            [f for f in self.places.facts if f["metric"] == metric and f["speaker"] != "consensus"]
        )

    @property
    def quoted_facts(self) -> list[Record]:
        """All that are shown, and have words behind them."""
        segments = [fact for segment in self.segments for fact in (segment.sales, segment.profit)]
        calls = [self.guidance, self.call("rating"), self.call("target_price")]
        return [f for f in (*self.results.values(), *segments, *self.estimates, *calls) if f and f["span"]]

    def speaker_of(self, forecast: Record) -> str | None:
        """Whose forecast it is, by the line item that it names."""
        span, item = forecast["forecast"], forecast.get("item")
        inside = [f for f in self._expected if start_of(f) < span["end"] and f["span"]["end"] > span["start"]]
        fact = next((fact for fact in inside if fact["item"] == item), next(iter(inside), None))
        return fact and fact["speaker"]

    def _result(self, metric: str) -> Record:
        figure, stated = self.summary[metric], (self.record.get("stated") or {}).get(metric)
        own = [fact for fact in self._actual if fact["metric"] == metric and not fact["scope"]]
        mentions = [fact for fact in own if _is_same(fact["value"], figure["value"])]
        if figure["value"] is None:
            mentions = [fact for fact in mentions if fact["direction"] == figure["direction"]]
        mention = _fullest(mentions) or {}
        details = {key: (stated or mention).get(key) for key in ("currency", "previous_value")}
        return (
            figure | details | {"metric": metric, "span": mention.get("span") or self._find(figure["value"])}
        )

    def _find(self, value: float | None) -> Record | None:
        """Where the text gives a stated figure that fin_facts did not take for it."""
        if not value:
            return None
        distances = {(a.start, a.end): abs(float(a.number) - abs(value)) for a in self._amounts}
        if (
            not distances
            or distances[bounds := min(distances, key=distances.__getitem__)] > abs(value) / 1000
        ):
            return None
        return {"start": bounds[0], "end": bounds[1], "text": self.record["text"][slice(*bounds)]}

    @cached_property
    def _amounts(self) -> list:
        text = self.record["text"]
        return [a for a in rules_for(self.lang).amounts.find(text, 0, len(text)) if a.currency and a.number]


def _has_figure(fact: Record) -> bool:
    return fact["value"] is not None or fact["change_percent"] is not None


def _fullest(facts: list[Record]) -> Record | None:
    """The first of those that state the most."""
    keys = ("value", "change_percent", "revision", "direction")
    return min(facts, key=lambda fact: [fact[key] is None for key in keys], default=None)


def _is_same(value: float | None, other: float | None) -> bool:
    if value is None or other is None:
        return value is other
    return abs(value - other) <= SAME_FIGURE * abs(other)
