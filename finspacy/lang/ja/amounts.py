"""Japanese figures: 1兆2,345億円, △3億円, 12円50銭, 前期比71.1％, 同2.1倍, YoY▲12%, 520→430億円."""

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

SMALL_SCALES = {"十": 10, "百": 100, "千": 1000}
LARGE_SCALES = {"万": 10**4, "億": 10**8, "兆": 10**12}
LATIN_SCALES = {"mn": 10**6, "m": 10**6, "M": 10**6, "bn": 10**9, "B": 10**9, "tn": 10**12}
CURRENCIES = {
    **{"円": "JPY", "ドル": "USD", "米ドル": "USD", "USドル": "USD", "ＵＳドル": "USD", "ユーロ": "EUR"},
    **{"ポンド": "GBP", "英ポンド": "GBP", "元": "CNY", "人民元": "CNY", "ウォン": "KRW", "バーツ": "THB"},
    **{"豪ドル": "AUD", "香港ドル": "HKD", "台湾ドル": "TWD", "カナダドル": "CAD", "ルピー": "INR"},
}
OTHER_UNITS: dict[str, Unit] = {
    **dict.fromkeys(("%", "％", "パーセント", "割"), "percent"),
    **dict.fromkeys(("ポイント", "%ポイント", "％ポイント", "pt", "ｐｔ", "%pt", "ppt", "bp"), "points"),
    **dict.fromkeys(
        [
            "台",
            "人",
            "名",
            "件",
            "店",
            "トン",
            "戸",
            "棟",
            "個",
            "本",
            "枚",
            "社",
            "株",
            "隻",
            "室",
            "kWh",
            "ケース",
        ],
        "count",
    ),
    "倍": "multiple",
}
MULTIPLES = {"倍増": Decimal(2), "半減": Decimal("0.5")}

GAP = r"[ 　\xa0]?\n?"  # filings put spaces around their figures, and lines wrap anywhere
SCALE = rf"(?:[十百千]{GAP}[万億兆]?|[万億兆])"
PART = re.compile(rf"({DIGITS})|([十百千万億兆])")
AMOUNT = re.compile(
    rf"(?P<sign>(?:[△▲▼+＋−－-]|マイナス|プラス){GAP})?(?P<symbol>{one_of(CURRENCY_SIGNS)})?"
    rf"(?P<number>{DIGITS}(?:{GAP}{SCALE}(?:{GAP}{DIGITS}{GAP}{SCALE}){{0,5}}(?:{DIGITS}(?={GAP}円))?)?)"
    rf"(?P<latin>(?:{one_of(LATIN_SCALES)})(?![A-Za-z]))?"
    rf"(?:{GAP}(?P<unit>{one_of([*CURRENCIES, *OTHER_UNITS])})(?:(?<=円){GAP}(?P<sen>\d\d?){GAP}銭)?)?"
    r"|(?P<word>倍増|半減)"
)
ARROW = re.compile(r"\s?(?:→|⇒|->|から)\s?")
RANGE = re.compile(r"\s?[～〜~–－-]\s?")
# The rest of a number: in kanji, before a stray 円, or on the line above.
STARTED_EARLIER = re.compile(r"(?:[数十百千万億兆一二三四五六七八九]|[万億兆]円|\d[,，.．]?\r?\n)\Z")
VAGUE_AFTER = re.compile(r"台|\d")  # 100億円台; 3割5分
OTHER_COUNTER = re.compile(r"(?![増減超強弱程規前以])[一-鿿ァ-ヿA-Za-z㎡]")
# The word may come after a second figure for the same change: 245億円（3.2％）増.
MOVEMENT = re.compile(
    rf"(?:\s?[（(、]\s?[△▲+＋-]?{DIGITS}\s?[%％])?\s?[）)]?\s?(?:[のも]|と(?=大幅))?(?:大幅[なに]?)?"
    r"(?:(?P<rise>増|上昇|上回|伸[長び]|拡大|アップ|プラス|高(?!水準)|上方|上振|引き?上|多[いく])"
    r"|(?P<fall>減(?!損|価)|低下|下落|下回|縮小|ダウン|マイナス|安|下方|下振|引き?下|少な))"
)
AS_SUM = re.compile(r"\s?[（(、 ]\s?\d[\d,，.十百千万億兆]*\s?円")  # 9.7％（292億円）増
COMPARED = re.compile(r"(?:比|同|対前年(?:同期)?|比[はで])[\s:：]*$")
LAST_YEARS = re.compile(r"前(?:期|年度?|年同期|連結会計年度)(?:実績)?は?[\s:：]*$")  # 前期△3億円 is a level
STANDS_ALONE = re.compile(r"\s?(?:[）)、，,。]|と|程度|前後|の(?![改悪])|で|に|$)")
LABEL_OF_PERCENTAGE = re.compile(r"(構成比|進捗率|達成率|比)[\s:：]*[△▲+＋]?\d")
MIN_RATIO = 50  # a bare 前期比12％ may be a rise of 12% or a fall of 88%

LOSS = re.compile(r"損失|赤字|欠損|(?:営業|経常|最終|純)損(?!益)")
PROFIT_OR_LOSS = r"(?:(?P<loss>損失|赤字|欠損|損(?![益失]))|利益|黒字)"
CALLED_AFTER = re.compile(
    rf"\s?(?:[（(][^（()）]{{0,40}}[）)])?\s?の(?:親会社\w{{2,4}}に帰属する)?[一-鿿ァ-ヿ]{{0,12}}?{PROFIT_OR_LOSS}"
    r"(?![増減改悪縮拡])"
)
CALLED_BEFORE = re.compile(rf"{PROFIT_OR_LOSS}(?:[（(][^（()）]{{0,12}}[）)])?[額幅]?[はがも]?[、\s]*$")


def find_amounts(text: str, start: int, end: int) -> list[Amount]:
    matches = list(AMOUNT.finditer(text, start, end))
    amounts: list[Amount] = []
    # Backwards, since the first figure of 520→430億円 takes its unit from the second.
    later = None
    for match in reversed(matches):
        amount = _amount(match, match)
        if later and amounts and amounts[-1].start == later.start():
            between = text[match.end() : later.start("number") if later["number"] else later.start()]
            if RANGE.fullmatch(between) and (amount is None or amount.unit == amounts[-1].unit):
                amounts[-1] = amounts[-1]._replace(start=match.start(), number=None)
                amount = None
            elif not match["unit"] and later["number"] and ARROW.fullmatch(text, match.end(), later.start()):
                amount = _amount(match, later)
        if amount:
            amounts.append(amount)
        later = match
    return amounts[::-1]


def _amount(match: re.Match[str], unit_from: re.Match[str]) -> Amount | None:
    text, (start, end) = match.string, match.span()
    if match["word"]:
        return Amount(start, end, "multiple", MULTIPLES[match["word"]])
    written, name = match["number"], unit_from["unit"]
    currency = CURRENCIES.get(name) or CURRENCY_SIGNS.get(match["symbol"] or unit_from["symbol"])
    unit = "money" if currency else OTHER_UNITS.get(name)
    if unit is None:
        # Notes leave out the 円 of 営業益520億.
        if not written.endswith(("億", "兆", "百万")) or OTHER_COUNTER.match(text, end):
            return None
        unit, currency = "money", "JPY"
    if unit_from is not match and written[-1].isdigit():
        scales = re.sub(rf"{DIGITS}|\s", "", unit_from["number"])
        written += scales[-1:] if scales.startswith("兆") and len(scales) > 1 else scales
    number = _number(written)
    is_cut = text[start].isdigit() and STARTED_EARLIER.search(text, max(start - 4, 0), start)
    if is_cut or (match["unit"] and VAGUE_AFTER.match(text, end)):
        number = None
    if number is not None:
        number *= LATIN_SCALES.get(unit_from["latin"], 1) * (10 if name == "割" else 1)
        number += Decimal(match["sen"] or 0) / 100
    sign = 0 if not match["sign"] else 1 if match["sign"][0] in "+＋プ" else -1
    as_sum = AS_SUM.match(text, end) if unit == "percent" else None
    word = MOVEMENT.match(text, as_sum.end() if as_sum else end)
    movement = sign or (0 if not word else 1 if word["rise"] else -1)
    if sign and LAST_YEARS.search(text, max(start - 10, 0), start):
        movement = 0
    is_ratio = False
    if unit == "percent" and not movement and STANDS_ALONE.match(text, end):
        is_ratio = bool(COMPARED.search(text, max(start - 8, 0), start))
        # 同 repeats the last label, which may be another rate: 進捗率96％, and then 同88％.
        labels = LABEL_OF_PERCENTAGE.findall(text, max(start - 120, 0), start + 1)
        if is_ratio and number is not None and (number < MIN_RATIO or labels[-1:] not in ([], ["比"])):
            number = None
    return Amount(start, end, unit, -number if number and sign < 0 else number, currency, movement, is_ratio)


def _number(written: str) -> Decimal | None:
    """1兆3,169億40百万: each large scale closes a group, and the groups must get smaller."""
    total = group = digits = Decimal(0)
    limit = Decimal("Infinity")
    for figure, scale in PART.findall(written):
        if figure:
            if (read := read_digits(figure)) is None:
                return None
            digits = read
        elif scale in SMALL_SCALES:
            group, digits = group + digits * SMALL_SCALES[scale], Decimal(0)
        else:
            part = (group + digits) * LARGE_SCALES[scale]
            if part >= limit:
                return None
            total, limit = total + part, Decimal(LARGE_SCALES[scale])
            group = digits = Decimal(0)
    return total + group + digits if group + digits < limit else None


AMOUNTS = AmountRules(
    find=find_amounts,
    is_loss=partial(is_called_loss, CALLED_BEFORE, CALLED_AFTER, 24),
    loss=LOSS,
    comparison=re.compile(
        r"(?:の[^\d（()）、。]{0,24})?\s{0,2}[（(]\s?(?:(?P<change>(?:対?前\w{1,7}比|YoY|同)\s{0,2})"
        r"|前(?:期|年同期|年度?|連結会計年度|事業年度)[^\d（()）。比]{0,26})"
    ),
    same_change=re.compile(
        r"\s?(?:の?[増減][加少収益]?)?\s?[（(、，,・/／]?\s?(?:同|前\w{1,7}比|率にして)?\s?"
    ),
)
