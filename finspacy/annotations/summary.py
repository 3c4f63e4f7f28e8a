"""A document at a glance: the whole company's results, its guidance, and the themes that moved it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any

from finspacy.annotations.facts import Direction
from finspacy.annotations.schema import DriverRecord, FactRecord, Figure, Summary

SUMMARY_METRICS = ("sales", "operating_profit", "ordinary_profit", "net_profit")
GUIDANCE_ORDER = (
    "operating_profit",
    "ordinary_profit",
    "pretax_profit",
    "net_profit",
    "eps",
    "sales",
    "other",
)
SAME_FIGURE = 0.01  # prose may round one figure in two ways
SURE = 0.6  # a fact's score
MIN_SHARE = 0.85  # of the largest sales figure; one that is smaller belongs to a part of the company
NEARBY, OPENING = 400, 1500  # characters
# What multiplies a figure's support, which is the sum of its mentions' scores.
BESIDE_TOTAL, BESIDE_PART, ALSO_A_PART, FIRST = 2.0, 0.3, 0.7, 1.3
MIN_FIGURE = 0.5
MIN_GUIDANCE = 0.45
UNEXPLAINING = 0.7  # the weight of a driver that is tied to no fact
MIN_THEME = 0.5


def summarise(
    facts: Sequence[FactRecord], drivers: Sequence[DriverRecord], stated: Mapping[str, Any] | None
) -> Summary:
    """What the file `stated` in XBRL or a table wins."""
    stated = stated or {}
    summary: Any = _figures_in_text(facts)
    for metric in SUMMARY_METRICS:
        if stated.get(metric):
            summary[metric] = _stated_figure(stated[metric], summary[metric])
    guidance = stated.get("guidance") or _guidance(facts)
    return summary | {"guidance": guidance, "themes": _themes(facts, drivers) or None}


def direction_of(change: float) -> Direction:
    return "up" if change > 0 else "down" if change < 0 else "flat"


def is_result(fact: FactRecord) -> bool:
    """Whether it is about the period that the document reports."""
    return fact["status"] == "actual" and not fact["earlier_period"] and fact["speaker"] == "company"


def _is_same(one: Any, other: Any) -> bool:
    return abs(one - other) <= SAME_FIGURE * abs(other)


def _is_compared(fact: FactRecord) -> bool:
    return bool(fact["read_from"]["change"] or fact["read_from"]["previous"])


def _stated_figure(figure: Mapping[str, Any], in_text: Figure | None) -> Figure:
    """A table may leave the comparison to the prose."""
    value, previous, percent = figure["value"], figure["previous_value"], figure["change_percent"]
    # Rounded figures can be equal where the percentage still shows a change.
    change = percent if previous is None or (previous == value and percent) else value - previous
    direction = None if change is None else direction_of(change)
    is_same = in_text and (in_text["value"] is None or _is_same(in_text["value"], value))
    if in_text and is_same and percent is None and direction in (None, in_text["direction"]):
        direction, percent = in_text["direction"], in_text["change_percent"]
    return {"value": value, "direction": direction, "change_percent": percent, "source": figure["source"]}


def _any_of(scores: Sequence[float]) -> float:
    """The probability that at least one is right."""
    return 1 - prod(1 - score for score in scores)


def _figures_in_text(facts: Sequence[FactRecord]) -> dict[str, Figure | None]:
    results = [f for f in facts if f["metric"] in SUMMARY_METRICS and is_result(f)]
    sales = [fact for fact in results if fact["metric"] == "sales" and fact["value"]]
    total = _best_mentions(_possible_totals(sales), sales)

    starts = [fact["span"][0] for fact in sales]

    def company(fact: FactRecord) -> float:
        """An operating profit is most likely that of whoever's sales were given just before it."""
        before = bisect_left(starts, fact["span"][0]) - 1
        if not total or before < 0 or fact["span"][0] - starts[before] > NEARBY:
            return 1
        return BESIDE_TOTAL if _is_same(sales[before]["value"], total[0]["value"]) else BESIDE_PART

    figures = {}
    for metric in SUMMARY_METRICS:
        some = [fact for fact in results if fact["metric"] == metric]
        own = [fact for fact in some if fact["scope"] is None]
        if metric == "sales":
            mentions = total
        elif metric == "operating_profit":
            mentions = _best_mentions(own, some, company)
        else:
            mentions = _best_mentions(_bottom_lines(own) if metric == "net_profit" else own, some)
        figures[metric] = _figure(
            mentions + _directions(own) if all(f["direction"] is None for f in mentions) else mentions
        )
    return figures


def _possible_totals(sales: Sequence[FactRecord]) -> list[FactRecord]:
    """The whole is larger than its parts. Only a headline may be smaller, as a quarter is than its year."""
    largest = max(
        (fact["value"] or 0 for fact in sales if fact["score"] >= SURE and _is_compared(fact)), default=0
    )
    headline = sales[0] if sales and sales[0]["span"][0] < OPENING else None
    return [
        fact
        for fact in sales
        if fact["scope"] is None and ((fact["value"] or 0) >= MIN_SHARE * largest or fact is headline)
    ]


def _bottom_lines(profits: Sequence[FactRecord]) -> list[FactRecord]:
    """The owners' share is the one meant. It follows the group's net profit, and has a longer name."""

    def is_share(share: FactRecord, whole: FactRecord) -> bool:
        is_longer = share["item"][1] - share["item"][0] > whole["item"][1] - whole["item"][0]
        return is_longer and 0 < share["span"][0] - whole["span"][0] < NEARBY and share["value"] is not None

    return [
        fact
        for i, fact in enumerate(profits)
        if not any(is_share(other, fact) for other in profits[i + 1 : i + 3] if other["score"] >= SURE)
    ]


def _best_mentions(
    candidates: Sequence[FactRecord],
    facts: Sequence[FactRecord],
    weight: Callable[[FactRecord], float] = lambda _: 1,
) -> list[FactRecord]:
    """The mentions of the best supported figure. One that `facts` give as a segment's too has less."""
    valued = [fact for fact in candidates if fact["value"] is not None]
    parts = [fact for fact in facts if fact["scope"] and fact["value"] is not None]
    groups: list[list[FactRecord]] = []
    for fact in sorted(valued + parts, key=lambda fact: fact["value"] or 0):
        if not groups or not _is_same(groups[-1][0]["value"], fact["value"]):
            groups.append([])
        groups[-1].append(fact)

    def support(group: list[FactRecord]) -> float:
        total = sum(fact["score"] * weight(fact) for fact in group if fact["scope"] is None)
        is_first = any(fact is valued[0] for fact in group)
        return (
            total * (ALSO_A_PART if any(fact["scope"] for fact in group) else 1) * (FIRST if is_first else 1)
        )

    best = max(groups, key=support) if valued else []
    return [fact for fact in best if fact["scope"] is None] if support(best) >= MIN_FIGURE else []


def _directions(facts: Sequence[FactRecord]) -> list[FactRecord]:
    """The facts that have a direction and no figure, if they agree."""
    found = [f for f in facts if f["value"] is None and f["direction"] and f["score"] >= SURE]
    return found if len({fact["direction"] for fact in found}) == 1 else []


def _figure(mentions: Sequence[FactRecord]) -> Figure | None:
    """With what any mention says of its change. A direction that comes with a figure is the surest."""
    if not mentions:
        return None
    ranked = sorted(mentions, key=lambda f: (f["value"] is None, not _is_compared(f), -f["score"]))
    percentages = (fact["change_percent"] for fact in ranked)
    return {
        "value": ranked[0]["value"],
        "direction": next((fact["direction"] for fact in ranked if fact["direction"]), None),
        "change_percent": next((percent for percent in percentages if percent is not None), None),
        "source": "text",
    }


def _guidance(facts: Sequence[FactRecord]) -> str | None:
    def is_guidance(fact: FactRecord) -> bool:
        whose = (fact["status"], fact["speaker"], fact["scope"])
        sure = fact["score"] >= MIN_GUIDANCE
        return sure and whose == ("forecast", "company", None) and fact["metric"] in GUIDANCE_ORDER

    revised = [fact for fact in facts if fact["revision"] and is_guidance(fact)]
    if revised:
        return min(revised, key=lambda fact: (GUIDANCE_ORDER.index(fact["metric"]), -fact["score"]))[
            "revision"
        ]
    return "new" if any(f["read_from"]["revision"] == "new" and is_guidance(f) for f in facts) else None


def _themes(facts: Sequence[FactRecord], drivers: Sequence[DriverRecord]) -> dict[str, str]:
    """A driver counts in full where it explains a result, and not at all where it explains something else."""
    weights: dict[int, float] = {}
    for fact in facts:
        counts = is_result(fact) and fact["metric"] not in ("balance_sheet", "cash_flow")
        for start in (driver["span"][0] for driver in fact["drivers"]):
            weights[start] = max(weights.get(start, 0), counts)
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for driver in drivers:
        if driver["theme"] and driver["status"] == "actual":
            weight = weights.get(driver["span"][0], UNEXPLAINING)
            scores[driver["theme"], driver["sign"]].append(weight * driver["score"])
    themes: dict[str, str] = {}
    for (theme, sign), some in scores.items():
        if _any_of(some) >= MIN_THEME:
            themes[theme] = "both" if theme in themes else sign
    return themes
