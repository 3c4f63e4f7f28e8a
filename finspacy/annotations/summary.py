"""A document at a glance: the whole company's results, its guidance, and the themes that moved it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
LEAST_FIGURE = 0.3
LEAST_GUIDANCE = 0.4
LEAST_THEME = 0.5


def summarise(
    facts: Sequence[FactRecord], drivers: Sequence[DriverRecord], stated: Mapping[str, Any] | None
) -> Summary:
    """What the file `stated` in XBRL or a table wins."""
    stated = stated or {}
    summary: Any = {
        metric: _stated_figure(stated[metric]) if stated.get(metric) else _figure_in_text(facts, metric)
        for metric in SUMMARY_METRICS
    }
    guidance = stated.get("guidance") or _guidance(facts)
    return summary | {"guidance": guidance, "themes": _themes(drivers) or None}


def direction_of(change: float) -> Direction:
    return "up" if change > 0 else "down" if change < 0 else "flat"


def _stated_figure(figure: Mapping[str, Any]) -> Figure:
    value, previous, percent = figure["value"], figure["previous_value"], figure["change_percent"]
    # Rounded figures can be equal where the percentage still shows a change.
    change = percent if previous is None or (previous == value and percent) else value - previous
    direction = None if change is None else direction_of(change)
    return {"value": value, "direction": direction, "change_percent": percent, "source": figure["source"]}


def _any_of(scores: Sequence[float]) -> float:
    """The probability that at least one is right."""
    return 1 - prod(1 - score for score in scores)


def _figure_in_text(facts: Sequence[FactRecord], metric: str) -> Figure | None:
    """The figure that the text supports best, with what any of its mentions says of its change."""
    results = [
        f for f in facts if f["metric"] == metric and f["status"] == "actual" and not f["earlier_period"]
    ]
    own = [fact for fact in results if fact["scope"] is None]
    groups: dict[float, list[FactRecord]] = defaultdict(list)
    for fact in own:
        if (value := fact["value"]) is not None:
            same = next((other for other in groups if abs(other - value) <= SAME_FIGURE * abs(other)), value)
            groups[same].append(fact)
    supported = [group for group in groups.values() if _any_of([f["score"] for f in group]) >= LEAST_FIGURE]
    mentions = max(supported, key=lambda group: sum(fact["score"] for fact in group), default=None)
    if mentions is None:
        mentions = [f for f in own if f["value"] is None and f["direction"] and f["score"] >= LEAST_FIGURE]
        if len({fact["direction"] for fact in mentions}) != 1:
            return None
    # A direction that comes with a figure is the surest.
    mentions.sort(key=lambda f: (f["change_percent"] is None and f["previous_value"] is None, -f["score"]))
    return {
        "value": mentions[0]["value"],
        "direction": next((fact["direction"] for fact in mentions if fact["direction"]), None),
        "change_percent": next(
            (f["change_percent"] for f in mentions if f["change_percent"] is not None), None
        ),
        "source": "text",
    }


def _guidance(facts: Sequence[FactRecord]) -> str | None:
    def is_guidance(fact: FactRecord) -> bool:
        whose = (fact["status"], fact["speaker"], fact["scope"])
        sure = fact["score"] >= LEAST_GUIDANCE
        return sure and whose == ("forecast", "company", None) and fact["metric"] in GUIDANCE_ORDER

    revised = [fact for fact in facts if fact["revision"] and is_guidance(fact)]
    if revised:
        return min(revised, key=lambda fact: (GUIDANCE_ORDER.index(fact["metric"]), -fact["score"]))[
            "revision"
        ]
    return "new" if any(f["read_from"]["revision"] == "new" and is_guidance(f) for f in facts) else None


def _themes(drivers: Sequence[DriverRecord]) -> dict[str, str]:
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for driver in drivers:
        if driver["theme"] and driver["status"] == "actual":
            scores[driver["theme"], driver["sign"]].append(driver["score"])
    themes: dict[str, str] = {}
    for (theme, sign), some in scores.items():
        if _any_of(some) >= LEAST_THEME:
            themes[theme] = "both" if theme in themes else sign
    return themes
