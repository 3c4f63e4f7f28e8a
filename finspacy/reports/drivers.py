"""Which of a document's drivers to show first."""

from collections import defaultdict

from finspacy.reports.places import Places, start_of
from finspacy.reports.records import Record

SIGNS = ("helped", "hurt")
MAX_DRIVERS = 2  # of each sign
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
MIN_WEIGHT = 0.1  # of a main driver


def ranked_drivers(record: Record, places: Places, profit: str | None, lang: str) -> list[Record]:
    """Each gains a `scope` and a `weight`. `profit` is the metric that is shown as the company's profit."""
    metrics = WEIGHT_OF_METRIC | dict.fromkeys(("sales", "operating_profit", profit or "sales"), 1.0)
    shares, explained = _shares_of_sales(record, places), defaultdict(list)
    for fact in record.get("facts", ()):
        for driver in fact["drivers"]:
            explained[start_of(driver)].append(fact)
    weighed = []
    for driver in (driver for driver in record.get("drivers", ()) if driver["status"] == "actual"):
        if facts := explained[start_of(driver)]:
            scope = next((fact["scope"] for fact in facts if fact["scope"]), None)
            weight = max(
                metrics.get(f["metric"], WEIGHT_OF_OTHERS) * (not f.get("earlier_period")) for f in facts
            )
        else:  # a lesser driver, and none at all in a paragraph on the balance sheet
            scope, near = places.scope_of(driver["span"]), places.facts_around(driver["span"])
            weight = WEIGHT_OF_OTHERS * (not near or any(metrics.get(fact["metric"], 1) for fact in near))
        if scope:
            weight *= WEIGHT_OF_SEGMENT * (1 + shares.get(scope, 0))
        if weight:
            weighed.append(driver | {"scope": scope, "weight": weight * _own_weight(driver, lang)})
    return sorted(weighed, key=lambda driver: -driver["weight"])


def leading(drivers: list[Record]) -> list[Record]:
    """The first few that helped, then the first few that hurt, each wording once."""
    distinct: dict[tuple[str, str], Record] = {}
    for driver in drivers:
        distinct.setdefault((driver["sign"], driver["span"]["text"]), driver)
    return [d for sign in SIGNS for d in [d for d in distinct.values() if d["sign"] == sign][:MAX_DRIVERS]]


def _own_weight(driver: Record, lang: str) -> float:
    is_bare = driver["theme"] in (None, "demand") and len(driver["span"]["text"]) <= BARE_LENGTH[lang]
    return (
        driver["score"]
        * (WEIGHT_OF_BARE_WORDS if is_bare else 1)
        * (1 if driver["theme"] else WEIGHT_WITHOUT_THEME)
    )


def _shares_of_sales(record: Record, places: Places) -> dict[str, float]:
    """Of each segment, by the first figure that is given for it."""
    if not (whole := ((record.get("summary") or {}).get("sales") or {}).get("value")):
        return {}
    sales = [
        f for f in reversed(places.facts) if (f["metric"], f["status"]) == ("sales", "actual") and f["value"]
    ]
    return {fact["scope"]: min(abs(fact["value"] / whole), 1) for fact in sales}
