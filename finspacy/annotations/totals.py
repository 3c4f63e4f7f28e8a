"""Finds a company's total that was taken for its last segment's. The figures' sizes show which it is."""

from collections.abc import Sequence

from finspacy.annotations.schema import FactRecord
from finspacy.annotations.summary import SURE, is_result

SAME_STATEMENT = 12  # characters between facts that are given together


def free_totals(facts: Sequence[FactRecord]) -> None:
    """Take the scope off the largest sales figure, if it follows the segments', and off its profits."""
    sales = [
        f for f in facts if f["metric"] == "sales" and f["value"] and is_result(f) and f["score"] >= SURE
    ]
    largest = max(sales, key=lambda fact: fact["value"] or 0, default=None)
    if largest is None or not (scope := largest["scope"]):
        return
    total = largest["value"] or 0
    parts: dict[str, float] = {}
    for fact in sales:
        if fact["scope"] and fact["span"][0] < largest["span"][0]:
            parts[fact["scope"]] = max(parts.get(fact["scope"], 0), fact["value"] or 0)
    # The segment has had its own figure, and a far smaller one.
    if len(parts) < 2 or not 0 < parts.get(scope, 0) < total / 2:
        return
    end = largest["span"][0]
    for fact in facts:
        if largest["span"][0] <= fact["span"][0] <= end + SAME_STATEMENT and fact["scope"] == scope:
            fact["scope"] = fact["read_from"]["scope"] = None
            end = fact["span"][1]
