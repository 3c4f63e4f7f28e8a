"""English figures: $1.2 billion, $(0.12), 45 cents, up 5%, (3)%, 50 basis points, 2.1 times."""

import re
from decimal import Decimal
from functools import partial

from finspacy.lang.amounts import (
    CURRENCY_SIGNS,
    DIGITS,
    Amount,
    AmountRules,
    Unit,
    is_called_loss,
    one_of,
    read_digits,
)

SCALES = {
    **dict.fromkeys(("thousand", "k"), 10**3),
    **dict.fromkeys(("million", "mln", "mn", "mm", "m"), 10**6),
    **dict.fromkeys(("billion", "bln", "bn", "b"), 10**9),
    **dict.fromkeys(("trillion", "trn", "tn"), 10**12),
}
CURRENCIES = {
    **dict.fromkeys(("dollars", "dlrs", "cents", "cent", "cts", "usd"), "USD"),
    **{"yen": "JPY", "euros": "EUR", "euro": "EUR", "yuan": "CNY", "won": "KRW", "rupees": "INR"},
}
OTHER_UNITS: dict[str, Unit] = {
    **dict.fromkeys(("%", "percent", "per cent", "pct"), "percent"),
    **dict.fromkeys(("percentage point", "basis point", "point", "bp", "pt", "ppt"), "points"),
    **dict.fromkeys(("times", "x", "-fold"), "multiple"),
}
MULTIPLES = {"doubled": Decimal(2), "tripled": Decimal(3), "halved": Decimal("0.5")}

GAP = r"\s{0,2}"
AMOUNT = re.compile(
    rf"(?<![\w.])(?P<sign>[-−+])?(?:(?P<symbol>{one_of(CURRENCY_SIGNS)}){GAP})?(?P<minus>[-−])?"
    rf"(?:\({GAP}(?P<bracketed>{DIGITS}){GAP}\)|(?P<number>{DIGITS}|(?<=\$)\.\d+))"
    rf"(?:{GAP}(?P<scale>(?i:{one_of(SCALES)}))\b)?"
    rf"(?:{GAP}(?P<unit>(?i:{one_of([*CURRENCIES, *OTHER_UNITS])}))s?(?![A-Za-z]))?"
    r"|\b(?P<word>doubled|tripled|halved)\b"
)
JOINT = re.compile(r"\s?[-–—]\s?|\s(?:to|and)\s")
# "From $1 billion to $2 billion" is a change, and "increased 5% to $2 billion" two different things.
STARTS_CHANGE = re.compile(
    r"(?i)\b(?:from|by|up|down|rose|fell|grew|(?:in|de)creased?|declined?|dropped|jumped|climbed)\s$"
)
STARTS_RANGE = re.compile(r"(?i)\b(?:between|range (?:of|from))\s$")
MAX_RANGE = 3  # the top of a range over its bottom
HEDGE = r"(?:\s(?:by|of))?(?:\s(?:approximately|about|nearly|roughly|almost))?\s$"
MOVEMENT_BEFORE = re.compile(
    r"(?i)\b(?:(?P<rise>up|rose|grew|increased?|growth|jumped|climbed|surged)"
    rf"|down|fell|decreased?|declined?|dropped|slid|plunged){HEDGE}"
)
MOVEMENT_AFTER = re.compile(r"(?i)\s(?:(?P<rise>increase|rise|growth|higher)|decrease|decline|drop|lower)\b")
PROFIT_OR_LOSS = r"(?:(?P<loss>loss|losses|deficit)|profit|income|earnings)"
CALLED_AFTER = re.compile(rf"(?i)\s(?:(?:net|operating|pre-?tax|quarterly|annual)\s)?{PROFIT_OR_LOSS}\b")
CALLED_BEFORE = re.compile(rf"(?i)\b{PROFIT_OR_LOSS}(?:\sper(?:\s\w+)?\sshare)?\s(?:of|was|totaled)\s$")


def find_amounts(text: str, start: int, end: int) -> list[Amount]:
    amounts: list[Amount] = []
    # Backwards, since the first figure of "$1.2 to $1.4 billion" takes its unit from the second.
    later = None
    for match in reversed(list(AMOUNT.finditer(text, start, end))):
        amount = _amount(match, match)
        if later and amounts and amounts[-1].start == later.start() and _are_joined(match, later):
            low = amount if match["scale"] or match["unit"] else _amount(match, later)
            if low and _is_range(text, low, amounts[-1]):
                amounts[-1] = amounts[-1]._replace(start=low.start, number=None, movement=low.movement)
                amount = None
            elif low and text.endswith("from ", 0, low.start) and _is_near(low, amounts[-1]):
                amount = low
        if amount:
            amounts.append(amount)
        later = match
    return amounts[::-1]


def _are_joined(first: re.Match[str], second: re.Match[str]) -> bool:
    return not (first["word"] or second["word"]) and bool(
        JOINT.fullmatch(first.string, first.end(), second.start())
    )


def _is_near(first: Amount, second: Amount) -> bool:
    return bool(first.number and second.number and abs(first.number) < 100 * abs(second.number))


def _is_range(text: str, low: Amount, high: Amount) -> bool:
    before = (text, max(low.start - 16, 0), low.start)
    if low.unit != high.unit or low.number is None or high.number is None:
        return False
    if STARTS_RANGE.search(*before):
        return True
    joint = text[low.end : high.start]
    if "and" in joint or ("to" in joint and STARTS_CHANGE.search(*before) and low.unit == "money"):
        return False
    if text.endswith("from ", 0, low.start):
        return False
    return low.number < high.number and (low.unit != "money" or high.number < MAX_RANGE * low.number)


def _amount(match: re.Match[str], unit_from: re.Match[str]) -> Amount | None:
    text, (start, end) = match.string, match.span()
    if match["word"]:
        rough = text.endswith(("than ", "nearly ", "almost "), 0, start)
        movement = 1 if MULTIPLES[match["word"]] > 1 else -1
        return Amount(start, end, "multiple", None if rough else MULTIPLES[match["word"]], None, movement)
    name, scale = (unit_from["unit"] or "").lower(), (unit_from["scale"] or "").lower()
    currency = CURRENCY_SIGNS.get(match["symbol"]) or CURRENCIES.get(name)
    unit = "money" if currency else OTHER_UNITS.get(name) or ("count" if scale else None)
    if unit is None:
        return None
    digits = match["bracketed"] or match["number"]
    number = read_digits("0" + digits if digits[0] == "." else digits)
    if number is not None:
        number = number * SCALES.get(scale, 1) / (100 if name in ("cents", "cent", "cts") else 1)
    movement = (
        1 if match["sign"] == "+" else -1 if match["sign"] or match["minus"] or match["bracketed"] else 0
    )
    if number and movement < 0:
        number = -number
    word = MOVEMENT_BEFORE.search(text, max(start - 32, 0), start) or MOVEMENT_AFTER.match(text, end)
    if word and not movement:
        movement = 1 if word["rise"] else -1
    return Amount(start, end, unit, number, currency, movement)


AMOUNTS = AmountRules(
    find=find_amounts,
    is_loss=partial(is_called_loss, CALLED_BEFORE, CALLED_AFTER, 40),
    # "Income (loss)" names the line, whichever it was.
    loss=re.compile(r"(?i)(?<![(/])\b(?:loss|losses|lost|deficit)\b(?![)/])"),
    same_change=re.compile(r",?\s?(?:or\s|\()?(?:approximately\s)?"),
    scale_note=re.compile(r"(?i)\bin (?:thousands|millions|billions)\b"),
)
