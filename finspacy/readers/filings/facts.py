"""The XBRL facts of a filing, inline or not: its company, date and kind, and its main figures."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any, NamedTuple

from finspacy.readers.filings.cover import DATE, kind_in, normalised
from finspacy.readers.filings.stated import Found, figure, revision

# The elements of TDnet, EDINET and the SEC, in order of preference.
DETAILS = {
    "company": ("SecuritiesCode", "SecurityCodeDEI", "TradingSymbol", "FundCodeDEI", "EDINETCodeDEI"),
    "name": (
        "CompanyName", "IssuerNameREIT", "FundNameInJapaneseDEI", "FilerNameInJapaneseDEI",
        "EntityRegistrantName",
    ),
    "published": (
        "FilingDate", "FilingDateCoverPage", "ReportingDateOfFinancialForecastCorrection",
        "ReportingDateOfDividendForecastCorrection", "ReportingDateOfDistributionForecastCorrectionREIT",
    ),
    "kind": (
        "DocumentName", "DocumentTitleCoverPage", "DocumentTitleAnnualSecuritiesReportCoverPage",
        "DocumentType",
    ),
}  # fmt: skip
REVISED = (
    "CorrectionOfConsolidatedFinancialForecastInThisQuarter",
    "CorrectionOfFinancialForecastInThisQuarter",
)
TEXT_NAMES = frozenset({"AmendmentFlagDEI", *REVISED}.union(*DETAILS.values()))
# An amendment's XBRL keeps the original's date, and has its own in its title.
AMENDED_ON = re.compile(rf"({DATE})付け?訂正")

# Also in order of preference, and without the endings that name the standard or the table.
LINE_ITEMS = {
    "sales": "Revenues RevenuesNetOfInterestExpense TotalRevenues TotalNetRevenues OperatingRevenues "
    "OperatingRevenue1 GrossOperatingRevenues GrossOperatingRevenue NetSales Sales Revenue "
    "RevenueFromContractWithCustomerExcludingAssessedTax RevenueFromContractWithCustomerIncludingAssessedTax "
    "SalesRevenueNet OperatingRevenue2 NetSalesOfCompletedConstructionContracts OrdinaryRevenues",
    "operating_profit": "OperatingIncome OperatingIncomeLoss OperatingProfitLoss "
    "ProfitLossFromOperatingActivities",
    "ordinary_profit": "OrdinaryIncome OrdinaryIncomeLoss",
    "net_profit": "ProfitAttributableToOwnersOfParent ProfitLossAttributableToOwnersOfParent "
    "NetIncomeLossAttributableToOwnersOfParent NetIncomeLoss NetIncome "
    "NetIncomeLossAvailableToCommonStockholdersBasic",
}
RANKS = {name: (item, rank) for item, names in LINE_ITEMS.items() for rank, name in enumerate(names.split())}
ELEMENT = re.compile(
    r"(ChangeIn)?(\w+?)(IFRS|USGAAP|US|REIT|BK|IN|SE)?(SummaryOfBusinessResults|KeyFinancialData)?"
)
# TDnet and EDINET name their contexts by rule; the SEC's have to be looked up.
JAPANESE_CONTEXT = re.compile(
    r"(?P<year>Current|Prior1?|Next|)(?P<span>Year|YTD|Interim|AccumulatedQ\d)Duration"
    r"(?:_(?P<scope>Consolidated|NonConsolidated)Member)?(?:_(?P<version>Previous|Current)Member)?"
    r"(?:_(?P<status>Result|Forecast)Member)?"
)


class Element(NamedTuple):
    item: str
    rank: int
    is_change: bool
    is_international: bool


class Number(NamedTuple):
    element: Element
    context: str
    value: Decimal
    unit: str


@lru_cache(maxsize=8192)
def element_of(name: str) -> Element | None:
    """What an element means, if it is one of the line items or its change."""
    parts = ELEMENT.fullmatch(name.rpartition(":")[2])
    # In EDINET's key figures, "OrdinaryIncome" is a bank's revenue.
    base = parts and ("OrdinaryRevenues" if parts[2] == "OrdinaryIncome" and parts[4] else parts[2])
    if not parts or base not in RANKS:
        return None
    return Element(*RANKS[base], bool(parts[1]), parts[3] in ("IFRS", "USGAAP", "US"))


@dataclass
class Facts:
    texts: dict[str, str] = field(default_factory=dict)
    numbers: list[Number] = field(default_factory=list)
    periods: dict[str, tuple[date, date]] = field(default_factory=dict)  # of contexts for the whole company
    currencies: dict[str, str] = field(default_factory=dict)  # by the id of the unit

    def add_text(self, name: str, value: str) -> None:
        if value.strip("－-― "):
            self.texts.setdefault(name, value)

    def add_number(self, element: Element, context: str, written: str, unit: str, scale: str = "0") -> None:
        try:
            value = Decimal(written).scaleb(int(scale))
        except (InvalidOperation, ArithmeticError, ValueError):  # a dash, or nil
            return
        if value.is_finite() and value.adjusted() < 20:
            self.numbers.append(Number(element, context, value, unit))

    def details(self) -> dict[str, Any]:
        found = {
            field: next(filter(None, map(self.texts.get, names)), None) for field, names in DETAILS.items()
        }
        if title := found["kind"]:
            is_amended = self.texts.get("AmendmentFlagDEI") == "true"
            found["kind"] = kind_in(title + "訂正" * is_amended) or title
            if amended_on := AMENDED_ON.search(title):
                found["published"] = amended_on[1]
        return normalised(found)

    def stated(self) -> Found:
        names = dict.fromkeys(number.context for number in self.numbers)
        contexts = {name: parts for name in names if (parts := JAPANESE_CONTEXT.fullmatch(name))}
        if not contexts:
            return self._figures(*self._reported_periods())
        group = {name: parts for name, parts in contexts.items() if parts["scope"] != "NonConsolidated"}
        results = {name: parts for name, parts in contexts.items() if parts["status"] != "Forecast"}
        forecasts = {name: parts for name, parts in contexts.items() if name not in results}
        # A company may have no subsidiaries for the year that it reports, and some for the next.
        results = {name: parts for name, parts in results.items() if name in group} or results
        forecasts = {name: parts for name, parts in forecasts.items() if name in group} or forecasts
        # A quarterly report also states the last full year.
        current = [
            n for n, parts in results.items() if parts["year"] in ("Current", "") and not parts["version"]
        ]
        current.sort(key=lambda name: results[name]["span"] == "Year")
        span = current and results[current[0]]["span"]
        prior = [n for n, parts in results.items() if parts["year"][:5] == "Prior" and parts["span"] == span]
        return self._figures(current[:1], prior) | {"guidance": self._guidance(forecasts)}

    def _guidance(self, forecasts: dict[str, re.Match[str]]) -> str | None:
        yearly = {name: parts for name, parts in forecasts.items() if parts["span"] == "Year"} or forecasts
        previous, current = (
            {
                item: int(n.value)
                for item, n in self._best([c for c in yearly if yearly[c]["version"] == version][:1]).items()
            }
            for version in ("Previous", "Current")
        )
        if current:
            return revision(previous, current) if previous else "new"
        if any(parts["year"] == "Next" for parts in yearly.values()):
            return "new"
        is_kept = next(filter(None, map(self.texts.get, REVISED)), "") in ("無", "false")
        return "unchanged" if yearly and is_kept else None

    def _reported_periods(self) -> tuple[list[str], list[str]]:
        """The contexts of the year, or of a quarterly report's three months, and those of a year earlier."""
        periods = {n.context: self.periods[n.context] for n in self.numbers if n.context in self.periods}
        is_quarterly = self.texts.get("DocumentType", "").startswith("10-Q")
        lengths = range(80, 120) if is_quarterly else range(355, 375)
        ends = {name: end for name, (start, end) in periods.items() if (end - start).days in lengths}
        last = max(ends.values(), default=date.min)
        return (
            [name for name, end in ends.items() if end == last],
            [name for name, end in ends.items() if 355 <= (last - end).days < 375],
        )

    def _figures(self, current: list[str], prior: list[str]) -> Found:
        found: Found = {}
        for item, number in self._best(current).items():
            currency = self.currencies.get(number.unit, number.unit.upper())
            before = self._value(number.element, prior)
            change = self._value(number.element._replace(is_change=True), current)
            if len(currency) == 3:
                previous = None if before is None else int(before)
                percent = None if change is None else float(change * 100)
                found[item] = figure(int(number.value), previous, percent, currency, "xbrl")
        return found

    def _best(self, contexts: list[str]) -> dict[str, Number]:
        numbers = [n for n in self.numbers if n.context in contexts and not n.element.is_change]
        # A company that has moved to IFRS may state the old standard's figures beside the new.
        numbers = [n for n in numbers if n.element.is_international] or numbers
        numbers.sort(key=lambda number: (number.element.rank, _roundness(number.value)))
        return {number.element.item: number for number in reversed(numbers)}

    def _value(self, element: Element, contexts: list[str]) -> Decimal | None:
        values = [n.value for n in self.numbers if n.element == element and n.context in contexts]
        return min(values, key=_roundness, default=None)


def _roundness(value: Decimal) -> int:
    """Prose repeats a statement's figure with fewer digits."""
    return int(value.normalize().as_tuple().exponent)
