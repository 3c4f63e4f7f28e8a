"""One document at a glance, chosen from its facts: what every format shows first."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from finspacy.lang import rules_for
from finspacy.reports.records import Record
from finspacy.reports.wording import Wording, language_of, loss_of

PROFITS = ("operating_profit", "ordinary_profit", "net_profit")
RESULTS = ("sales", *PROFITS)
ESTIMATES = (*RESULTS, "pretax_profit", "eps", "dividend")
SIGNS = ("helped", "hurt")
SAME_FIGURE = 0.01  # prose rounds what a table states in full
SURE = 0.5  # the score from which a fact gets a row in a table
MOST_SEGMENTS, MOST_ESTIMATES, MOST_DRIVERS = 15, 8, 2
# How much a driver matters, by the line item that it explains. Sales and the profit that is shown have 1.
WEIGHT_OF_METRIC = {
    **dict.fromkeys(("gross_profit", "cost"), 0.6),
    **dict.fromkeys(("balance_sheet", "cash_flow", "dividend"), 0.0),
}
WEIGHT_OF_OTHERS = 0.4  # another line item, or none
WEIGHT_OF_SEGMENT = 0.4  # the least; a segment that is the whole business has twice as much
WEIGHT_WITHOUT_THEME = 0.7
# A few words that are only about demand, such as 増収効果, restate the result. As few about 円安 do not.
WEIGHT_OF_BARE_WORDS, BARE_LENGTH = 0.3, {"ja": 9, "en": 20}  # in characters
LEAST_WEIGHT = 0.1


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
        facts = [fact for fact in record.get("facts", ()) if not fact.get("earlier_period")]
        self._facts = sorted(facts, key=_start)
        self._starts = [_start(fact) for fact in self._facts]
        self._actual = [fact for fact in self._facts if fact["status"] == "actual"]
        self._expected = [fact for fact in self._facts if fact["status"] == "forecast"]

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
        explained = defaultdict(list)
        for fact in self.record.get("facts", ()):
            for driver in fact["drivers"]:
                explained[_start(driver)].append(fact)
        weighed = []
        for driver in self.record.get("drivers", ()):
            facts = explained[_start(driver)]
            scope = (
                next((f["scope"] for f in facts if f["scope"]), None)
                if facts
                else self.scope_of(driver["span"])
            )
            weight = self._weight(driver, facts) * self._share(scope)
            if weight and driver["status"] == "actual":
                weighed.append(driver | {"scope": scope, "weight": weight})
        return sorted(weighed, key=lambda driver: -driver["weight"])

    @property
    def main_drivers(self) -> list[Record]:
        return leading([driver for driver in self.drivers if driver["weight"] >= LEAST_WEIGHT])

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
            for scope, facts in list(chosen.items())[:MOST_SEGMENTS]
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
        return list(distinct.values())[:MOST_ESTIMATES]

    @property
    def expected_drivers(self) -> list[Record]:
        drivers = [d for d in self.record.get("drivers", ()) if d["status"] == "forecast"]
        ranked = sorted(drivers, key=lambda driver: -driver["score"])
        return [driver | {"scope": self.scope_of(driver["span"])} for driver in leading(ranked)]

    def call(self, metric: str) -> Record | None:
        """The note's `rating` or `target_price`."""
        return _fullest([f for f in self._facts if f["metric"] == metric and f["speaker"] != "consensus"])

    @property
    def quoted_facts(self) -> list[Record]:
        """All that are shown, and have words behind them."""
        segments = [fact for segment in self.segments for fact in (segment.sales, segment.profit)]
        calls = [self.guidance, self.call("rating"), self.call("target_price")]
        return [f for f in (*self.results.values(), *segments, *self.estimates, *calls) if f and f["span"]]

    def speaker_of(self, forecast: Record) -> str | None:
        """Whose forecast it is, by the line item that it names."""
        span, item = forecast["forecast"], forecast.get("item")
        inside = [f for f in self._expected if _start(f) < span["end"] and f["span"]["end"] > span["start"]]
        fact = next((fact for fact in inside if fact["item"] == item), next(iter(inside), None))
        return fact and fact["speaker"]

    def scope_of(self, span: Record) -> str | None:
        """The segment that some words are about, if all the facts that they belong with are a segment's."""
        scopes = list(dict.fromkeys(fact["scope"] for fact in self._facts_around(span)))
        return None if None in scopes else " / ".join(scopes) or None

    def _facts_around(self, span: Record) -> list[Record]:
        """Those in the words; or the nearest in their paragraph; or those on both sides, if of one scope."""
        first, last = bisect_left(self._starts, span["start"]), bisect_left(self._starts, span["end"])
        before, after = self._facts[max(first - 1, 0) : first], self._facts[last : last + 1]
        if own := [fact for fact in before if fact["span"]["end"] > span["start"]] + self._facts[first:last]:
            return own
        near, sentence = before + after, self.sentence_of(span)
        if in_paragraph := [
            f for f in near if self.record["text"].find("\n", *sorted((span["start"], _start(f)))) < 0
        ]:
            return [min(in_paragraph, key=lambda fact: self.sentence_of(fact["span"]) != sentence)]
        return near if len(near) == 2 and near[0]["scope"] == near[1]["scope"] else []

    def sentence_of(self, span: Record) -> int:
        """The number of the sentence where it starts."""
        return max(bisect_right(self._sentence_starts, span["start"]) - 1, 0)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [sentence["start"] for sentence in self.record.get("sentences", ())]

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

    def _weight(self, driver: Record, explained: list[Record]) -> float:
        shown = ("sales", "operating_profit", self.profit and self.profit["metric"])
        weights = [
            1 if fact["metric"] in shown else WEIGHT_OF_METRIC.get(fact["metric"], WEIGHT_OF_OTHERS)
            for fact in explained or self._facts_around(driver["span"])
            if not fact.get("earlier_period")
        ]
        # One that explains no fact is a lesser driver, and none at all in a paragraph on the balance sheet.
        weight = max(weights, default=0) if explained else WEIGHT_OF_OTHERS * any(weights or [1])
        if driver["theme"] in (None, "demand") and len(driver["span"]["text"]) <= BARE_LENGTH[self.lang]:
            weight *= WEIGHT_OF_BARE_WORDS
        return weight * driver["score"] * (1 if driver["theme"] else WEIGHT_WITHOUT_THEME)

    def _share(self, scope: str | None) -> float:
        if scope is None:
            return 1
        whole = (self.summary.get("sales") or {}).get("value")
        return WEIGHT_OF_SEGMENT * (1 + (min(self._segment_sales.get(scope, 0) / whole, 1) if whole else 0))

    @cached_property
    def _segment_sales(self) -> dict[str, float]:
        sales = [fact for fact in reversed(self._actual) if fact["metric"] == "sales" and fact["value"]]
        return {fact["scope"]: abs(fact["value"]) for fact in sales}


def leading(drivers: list[Record], count: int = MOST_DRIVERS) -> list[Record]:
    """The first few that helped, then the first few that hurt, each wording once."""
    distinct: dict[tuple[str, str], Record] = {}
    for driver in drivers:
        distinct.setdefault((driver["sign"], driver["span"]["text"]), driver)
    return [d for sign in SIGNS for d in [d for d in distinct.values() if d["sign"] == sign][:count]]


def _start(result: Record) -> int:
    return result["span"]["start"]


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
