"""The whole company's results and its revised forecast, from a Japanese report's tables.

A segment has no net profit, so only a table that has one is taken for the company's.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest

from finspacy.readers.blocks import Block, Grid
from finspacy.readers.filings.stated import Found, figure, revision

PERIOD = r"(?:当期|四半期|中間|当期\(四半期\)|四半期\(当期\))"
OWNERS = r"(?:親会社|当社)の?(?:株主|所有者)に?帰属(?:する)?"
LABELS = {
    "sales": r"(?:売上高|売上収益|営業収益|経常収益|収益|営業総収入)(?:(?:及び.{2,10})?合?計)?",
    "operating_profit": r"営業(?:利益|損失|損益)",
    "ordinary_profit": r"経常(?:利益|損失|損益)",
    "net_profit": rf"{OWNERS}{PERIOD}?純?(?:利益|損失|損益)|{PERIOD}純?(?:利益|損失)\({OWNERS}分?\)",
    "owners": r"(?:親会社|当社)の?(?:株主|所有者)(?:に帰属|帰属分)?",  # a share of the profit above it
    "profit": rf"(?:{PERIOD}純?|純)(?:利益|損失|損益)",  # in a group, with the minority's share
}
LABEL = re.compile("(?:連結)?(?:" + "|".join(f"(?P<{item}>{label})" for item, label in LABELS.items()) + ")")
LABEL_EXTRAS = re.compile(
    r"(?:又は|または).*損失|\((?:△[^)]*|損失|注\d*|※\d*|(?:単位:)?[百千万億]+円)\)\d?|[※*]\d*$|^[IVX]+\.?|^\d\."
)
UNITS = {"兆": 10**12, "億": 10**8, "百万": 10**6, "万": 10**4, "千": 10**3}
UNIT = re.compile(r"(?<![\d十])(十億|百万|億|千)円")
CAPTION_UNIT = re.compile(r"(?:単位[:・]?|\()(十億|百万|億|千)円")
AMOUNT = re.compile(
    r"(?:[百千万億]+円)?([△▲−-]|\((?=[\d,.]+\)$))?((?:\d[\d,]*(?:\.\d+)?(?:兆|億|百万|万|千)?)+)円?\)?"
)
PERCENT = re.compile(r"%?([△▲−+-]|\()?(\d+\.\d+)\)?%?")

OTHER_SCOPE = re.compile(
    r"個別|単体|提出会社|(?i:non-?gaap)|コア|調整後|子会社|セグメント|要約財務|プロフォーマ|を除|^\W*参考"
)
CHANGE = re.compile(r"増減|[期年度]比|対比|対前|率|差|伸|比較|構成|百分比|%|修正額")
YEARLY_CHANGE = re.compile(r"増減率|前年?同?[期年度]比|前連結会計年度比|伸び?率")
FORECAST = re.compile(r"予想|見通|計画|目標|見込|予算")
CURRENT = re.compile(r"当(?:期|連結|事業|第|中間|年度|四半期)|今期|^実績")
PRIOR = re.compile(r"前(?:期|連結|事業|第|中間|年|四半期)")
YEAR = re.compile(r"(20\d\d)(?:年|/\d)|第(\d+)期|令和(\d+)年")
THREE_MONTHS = re.compile(r"第[2-4]四半期(?:連結)?会計期間")
EARLIER_FORECAST = re.compile(r"前回|当初|期初|修正前|従来")
LATER_FORECAST = re.compile(r"今回|修正後|修正予想")
HALF_YEAR = re.compile(r"第2四半期|上期|上半期|中間")
CAPTION_BLOCKS = 3
MAX_CELLS = 5000


@dataclass
class Column:
    header: str
    amounts: dict[str, int] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)
    unit: int = 0


def stated_in_tables(blocks: list[Block]) -> Found:
    tables = list(_tables(blocks))
    if not tables:
        return {}
    is_group = any(
        re.search("連結(?:会計|累計|経営成績|経営指標|損益計算書)", block.text) for block in blocks
    )
    results = [
        (caption, *read) for caption, columns in tables if (read := _results(caption, columns, is_group))
    ]
    # The income statement is surest. Other tables add to it, or to the first, where they agree with it.
    results.sort(key=lambda result: "損益計算書" not in result[0])
    if results and "損益計算書" not in results[0][0]:
        # A trading company gives each segment a net profit, so the largest candidate is the whole company.
        sales = [figures["sales"]["value"] if "sales" in figures else 0 for _, figures, _ in results]
        results = results if sales[0] >= 0.9 * max(sales) else []
    found: Found = {}
    finest = 0
    for _, figures, unit in results:
        shared = figures.keys() & found.keys()
        gaps = (abs(figures[item]["value"] - found[item]["value"]) for item in shared)
        if not found or (shared and all(gap <= max(unit, finest) for gap in gaps)):
            is_finer = not found or unit < finest
            found, finest = (found | figures, unit) if is_finer else (figures | found, finest)
    revisions = [(caption, change) for caption, columns in tables if (change := _revision(columns))]
    revisions.sort(key=lambda each: bool(HALF_YEAR.search(each[0][-60:])) and "通期" not in each[0][-60:])
    return found | ({"guidance": revisions[0][1]} if revisions else {})


def _tables(blocks: list[Block]) -> Iterator[tuple[str, list[Column]]]:
    last_grid: Grid = []
    last_number = 0
    for number, block in enumerate(blocks):
        if not block.grid or sum(map(len, block.grid)) > MAX_CELLS:
            continue
        cells, start = block.grid, number
        items = {_item(cell) for row in cells for cell in row if "益" in cell or "損" in cell}
        if not items & {"net_profit", "profit"}:
            last_grid, last_number = (cells, number) if "operating_profit" in items else ([], 0)
            continue
        if (
            last_grid[:2] == cells[:2] and number - last_number <= 2
        ):  # a statement that a page break cut in two
            cells, start = last_grid + cells[2:], last_number
        above = [_plain(each.text[-100:]) for each in blocks[max(0, start - CAPTION_BLOCKS) : start]]
        if any(OTHER_SCOPE.search(line) for line in above if "。" not in line):
            continue
        grid = [[_plain(cell) for cell in row] for row in cells]
        units = CAPTION_UNIT.findall("".join(above) + "".join(c for row in grid for c in row if "単位" in c))
        units = units or UNIT.findall("".join(grid[0][:1]))
        if max(len({_item(cell) for cell in row} - {None}) for row in grid) > 1:
            grid = [list(column) for column in zip_longest(*grid, fillvalue="")]
        yield "".join(above), _columns(grid, _unit(units[-1]) if units else 0)


def _columns(grid: Grid, table_unit: int) -> list[Column]:
    """The columns of a table that has a row for each line item."""
    items = [next(filter(None, map(_item, row[:3])), None) for row in grid]
    for number in (i for i, item in enumerate(items) if item == "owners"):
        above = ["".join(row) for row in grid[max(0, number - 3) : number]]
        is_of_profit = "profit" in items[:number] and not any("包括" in row for row in above)
        items[number] = "net_profit" if is_of_profit else None
    first = next((i for i, row in enumerate(grid) if items[i] or any("," in cell for cell in row)), 0)
    headers = ["".join(dict.fromkeys(cells)) for cells in zip_longest(*grid[:first], fillvalue="")]
    columns = [Column(re.sub(r"\(?単位[^)]*?円(?:[^)]{0,8}\))?", "", header)) for header in headers]
    doubtful: set[str] = set()
    for item, row in zip(items, grid, strict=True):
        if not item or any(row[len(columns) :]):  # with a cell too many, it is out of line with the header
            continue
        place = next(i for i, cell in enumerate(row) if _item(cell))
        if any(
            cell and not _item(cell) and not re.fullmatch(r"[IVX\d.]+|連結.{0,4}", cell)
            for cell in row[:place]
        ):
            continue  # under a segment's name
        # A loss may be shown without a sign, under a label that says so.
        sign = -1 if "損失" in row[place] and not re.search("利益|△", row[place]) else 1
        # A unit may stand in the label, in a cell of its own, or above the row's first figure.
        row_units = [found[1] for cell in row if (found := UNIT.search(re.split(r"\d", cell)[0]))]
        has_amount = False
        for column, cell in zip(columns, row, strict=False):
            written = UNIT.match(cell) or UNIT.search(column.header)
            unit = (
                _unit(written[1])
                if written
                else _unit(row_units[0])
                if row_units
                else column.unit or table_unit
            )
            column.cells.setdefault(item, cell)
            if (amount := _amount(cell, unit)) is None:
                continue
            value = -abs(amount[0]) if sign < 0 else amount[0]
            known = column.amounts.setdefault(item, value)
            column.unit, has_amount = amount[1], True
            if item == "sales" and re.search("計|営業収益|総収入", row[place]):  # the total, below its parts
                column.amounts[item] = max(known, value)
            elif (
                known != value
                and not (item == "sales" and value < known)
                and not CHANGE.search(column.header)
            ):
                doubtful.add(item)
        if item == "net_profit" and has_amount:
            break
    for column in columns:
        column.amounts = {item: value for item, value in column.amounts.items() if item not in doubtful}
    return columns


def _results(caption: str, columns: list[Column], is_group: bool) -> tuple[Found, int] | None:
    """The figures, and the unit that they are rounded to."""
    actual = [
        c for c in columns if c.amounts and not CHANGE.search(c.header) and not FORECAST.search(c.header)
    ]
    if any(OTHER_SCOPE.search(c.header) or (is_group and "事業年度" in c.header) for c in actual):
        return None
    actual = [column for column in actual if not THREE_MONTHS.search(column.header)]
    current = [c for c in actual if CURRENT.search(c.header) and not PRIOR.search(c.header)]
    prior = [c for c in actual if PRIOR.search(c.header) and not CURRENT.search(c.header)]
    if not current:
        years = [(int(year[year.lastindex or 0]), c) for c in actual if (year := YEAR.search(c.header))]
        last = max((year for year, _ in years), default=0)
        current, prior = ([c for year, c in years if year == wanted] for wanted in (last, last - 1))
        if FORECAST.search(caption[-80:] + "".join(column.header for column in columns) * (not prior)):
            return None  # a plan's years, or last year's results beside a forecast
    now, before = _only(current), _only(prior)
    if not is_group and "profit" in now:
        now, before = (
            {"net_profit": each["profit"]} | each if "profit" in each else each for each in (now, before)
        )
    if "net_profit" not in now:
        return None
    rates = [c for c in columns if YEARLY_CHANGE.search(c.header) and not FORECAST.search(c.header)]
    found = {
        item: figure(value, before.get(item), None if before else _rate(rates, item), "JPY", "table")
        for item, value in now.items()
        if item != "profit"
    }
    return found, current[0].unit


def _revision(columns: list[Column]) -> str | None:
    if not any(FORECAST.search(column.header) for column in columns):
        return None
    if any(re.search("当(?:期|連結|事業).*実績", column.header) for column in columns):
        return None  # how the year went against its plans
    forecasts = [c for c in columns if c.amounts and not CHANGE.search(c.header) and "実績" not in c.header]
    forecasts = [c for c in forecasts if not HALF_YEAR.search(c.header)] or forecasts
    earlier = [c for c in forecasts if EARLIER_FORECAST.search(c.header)]
    earlier = [c for c in earlier if "前回" in c.header] or earlier
    later = [c for c in forecasts if LATER_FORECAST.search(c.header) and c not in earlier]
    dated = [
        (int(m[1]), c)
        for c in forecasts
        if FORECAST.search(c.header)
        and (m := re.search(r"(\d+)月(?!期)(?:\d+日)?(?:時点|[公発]表)", c.header))
    ]
    if not (earlier and later) and len(dated) == 2:
        (month, one), (other_month, other) = dated
        earlier, later = ([one], [other]) if (other_month - month) % 12 <= 6 else ([other], [one])
    if earlier and later:
        return revision(_only(earlier), _only(later))
    changes = _only([column for column in columns if "修正額" in column.header and column.amounts])
    return revision(dict.fromkeys(changes, 0), changes)


def _only(columns: list[Column]) -> dict[str, int]:
    """The amounts, unless the columns disagree. A merged cell fills several with the same."""
    return columns[0].amounts if columns and all(c.amounts == columns[0].amounts for c in columns) else {}


def _rate(columns: list[Column], item: str) -> float | None:
    """An unsigned rate may be a ratio, as 108.9 is for a rise of 8.9%. The sales in its column tell which."""
    rates = [(c, rate) for c in columns if (rate := PERCENT.fullmatch(c.cells.get(item, "")))]
    if len({rate[0] for _, rate in rates}) != 1:
        return None
    column, (sign, size) = rates[0][0], rates[0][1].groups()
    sales = PERCENT.fullmatch(column.cells.get("sales", ""))
    if sales and not sales[1] and 80 <= float(sales[2]) <= 150 and not re.search("増減|伸", column.header):
        return None if sign else round(float(size) - 100, 2)
    if not sign and float(size) > 50:
        return None
    return float(size) * (1 if sign in (None, "+") else -1)


def _amount(cell: str, unit: int) -> tuple[int, int] | None:
    """In yen, with the unit that it is rounded to."""
    written = AMOUNT.fullmatch(cell.removeprefix("+"))
    if not written:
        return None
    parts = re.findall(r"([\d,]+(?:\.\d+)?)(\D*)", written[2])
    if len(parts) == 1 and not parts[0][1] and (not unit or cell.endswith("円")):
        return None
    scales = [UNITS.get(name, unit if len(parts) == 1 else 1) for _, name in parts]
    value = sum(
        Decimal(digits.replace(",", "") or 0) * scale
        for (digits, _), scale in zip(parts, scales, strict=True)
    )
    return int(-value if written[1] else value), scales[-1]


def _unit(name: str) -> int:
    return 10**9 if name == "十億" else UNITS[name]


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


@lru_cache(maxsize=4096)
def _item(cell: str) -> str | None:
    label = len(cell) < 80 and not cell.isascii() and LABEL.fullmatch(LABEL_EXTRAS.sub("", _plain(cell)))
    return label.lastgroup if label else None
