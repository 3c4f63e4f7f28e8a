"""Sums of money, percentages and multiples in running text: what the languages' parsers share."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Literal, NamedTuple, get_args

Unit = Literal["money", "percent", "multiple", "points", "count"]
UNITS: tuple[Unit, ...] = get_args(Unit)

# Digits with their separators, however wrongly placed, so that no part of a bad number is read alone.
DIGITS = r"\d+(?:[,，.．]\d+)*"
WELL_FORMED = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,6})?")
SEPARATORS = str.maketrans("，．", ",.")
CURRENCY_SIGNS = {
    **dict.fromkeys(("$", "＄", "US$"), "USD"),
    **dict.fromkeys(("¥", "￥"), "JPY"),
    **{"€": "EUR", "£": "GBP", "A$": "AUD", "C$": "CAD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD"},
    **{"R$": "BRL", "NZ$": "NZD", "RMB": "CNY"},
    **{code: code for code in ("USD", "JPY", "EUR", "GBP", "CNY", "CHF", "CAD", "AUD")},
}


class Amount(NamedTuple):
    start: int  # in characters
    end: int
    unit: Unit
    number: Decimal | None  # None for a range, and for whatever else cannot be read for certain
    currency: str | None = None
    movement: int = 0  # 1 or -1 where it is written as a rise or a fall: +5%, 5％減, "up 5%"
    is_ratio: bool = False  # 前期比71.1％ gives the new level as a share of the old


class AmountRules(NamedTuple):
    """How a language writes figures. `text` is always the whole document."""

    find: Callable[[str, int, int], list[Amount]]  # in text[start:end], in order
    # Whether the words around an amount call it a loss (True) or a profit (False).
    is_loss: Callable[[str, Amount], bool | None]
    loss: re.Pattern[str]  # in the name of a line item
    # What may stand between a change's sum and its percentage: 245億円（3.2％）増.
    same_change: re.Pattern[str]
    # What stands between a figure and its comparison: 3億円（前期は5億円）, 3億円（同5％増）.
    # Its group `change` matches if that is a change, and not the earlier figure.
    comparison: re.Pattern[str] | None = None
    # A note that bare sums are in thousands or millions, which makes them unreadable alone.
    scale_note: re.Pattern[str] | None = None


# For a language that has no parser yet. Its facts have directions, but no figures.
NO_AMOUNTS = AmountRules(lambda *_: [], lambda *_: None, re.compile("(?!)"), re.compile("(?!)"))


def read_digits(digits: str) -> Decimal | None:
    plain = digits.translate(SEPARATORS)
    return Decimal(plain.replace(",", "")) if WELL_FORMED.fullmatch(plain) else None


def one_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def is_called_loss(
    before: re.Pattern[str], after: re.Pattern[str], reach: int, text: str, amount: Amount
) -> bool | None:
    """Whether the words after an amount, or within `reach` characters before it, call it a loss."""
    called = after.match(text, amount.end) or before.search(text, max(amount.start - reach, 0), amount.start)
    return called and bool(called["loss"])
