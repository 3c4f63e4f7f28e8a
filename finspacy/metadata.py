"""One spelling for company codes and dates, however a file or a user wrote them."""

import re
import unicodedata
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from finspacy.errors import InputError

BLANK = re.compile(r"(?i)[-－―—ー]*|#?N/?A|N\.A\.|nan|none|null|なし|不明|該当なし")
SECURITIES_CODE = re.compile(
    r"(?:(?:TSE|TYO|JPX|東証) ?: ?|JP)?(\d[\dA-Z]\d[\dA-Z])0?"
    r"(?:\.0+|[-./: ](?:T|TSE|TYO|TKS|J[PT](?: EQUITY)?))?"
)
TICKER = r"([A-Z]{1,5}(?:\.[AB])?)"
QUOTED_TICKER = re.compile(
    rf"(?:(?:NYSE|NASDAQ) ?: ?|\$){TICKER}|{TICKER}(?:\.(?:N|O|OQ)|[- ]US(?: EQUITY)?)"
)
LOWER_CASE_TICKER = re.compile(r"[a-z]{1,5}(?:\.[ab])?|e\d{5}")
NOT_TICKERS = {"US", "USA", "UK", "JP", "JAPAN", "EU", "HK", "ADR", "HD", "HQ"}  # as in Norvik (UK)
NAME_AND_CODE = (
    re.compile(r"(?P<name>[^\d\W].{0,80}?|\(株\).{1,80}?)[(<\[【](?P<code>[^()]{1,16})[)>\]】]"),
    re.compile(
        r"[(<\[【]?(?P<code>\d\w\d[\dA-Z]0?(?:\.T)?)(?:[)>\]】 :_]+|(?=[ぁ-ヿ一-鿿]))"
        r"(?![年月])(?P<name>\D[^,、;/]{0,80})"
    ),
    re.compile(r"(?P<name>\D{0,80}[ぁ-ヿ一-鿿)]) (?P<code>\d[\w.]{3,6})"),
)
DAY_AND_MONTH = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)(?!\d)")
MONTH_AND_YEAR = re.compile(r"(?:[A-Za-z]{3,9}\.?,?[ -]|\d{1,2}[/-])\d{4}|\d{4}[ -][A-Za-z]{3,9}")
YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "R": 2018, "H": 1988, "S": 1925}
ERA_YEAR = re.compile(r"^(令和|平成|昭和|R|H|S) ?(元|\d{1,2})(?= ?[年./-])")
WEEKDAY = re.compile(r"\([月火水木金土日](?:曜日?)?\)|[月火水木金土日]曜日?")
YEAR_FIRST = re.compile(r"(\d{4}) ?[年./-] ?(\d{1,2})(?: ?[月./-] ?(\d{1,2}) ?日?| ?月)?(?![\d./-])[ T]?(.*)")
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)?(?:\.0+|[ T]?(\d{4}.*|\d\d:.*))?")
JAPANESE_TIME = re.compile(r"(午前|午後)? ?(\d{1,2})時(?:(\d{1,2})分)?(?:(\d{1,2})秒)?")
EXCEL_SERIAL = re.compile(r"[1-7]\d{4}(?:\.\d+)?")
EXCEL_EPOCH = datetime(1899, 12, 30)
EPOCH_MILLISECONDS = re.compile(r"1\d{12}")  # as pandas writes dates to JSON
CLOCK = re.compile(r"\d{1,2}:\d\d|\d{4}(?:\d\d|Z|$|\+)|\d{1,2} ?[ap]m", re.IGNORECASE)
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?")  # dateutil would invert its sign
ZONE_HOURS = {"JST": 9, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
ZONE_HOURS |= {"UTC": 0, "GMT": 0, "BST": 1, "HKT": 8, "SGT": 8, "KST": 9}


class AmbiguousDate(InputError):
    """A date with two readings, which the rest of its column may settle."""


def normalise_company(value: object) -> str | None:
    """The four-character code of a Japanese listed company, or a ticker in capitals; a name as it is."""
    return company_and_name(value)[0]


def company_and_name(value: object) -> tuple[str | None, str | None]:
    """Also the name, where one is written beside the code, as in 甲製作所(999A)."""
    return (None, None) if _is_blank(value) else _company_and_name(str(value).strip())


def normalise_date(value: object, day_first: bool | None = None) -> str | None:
    """An ISO 8601 date, or a time with the offset that was stated.

    A month alone is its last day, by when its documents are all out. `day_first` settles 01/02/2024.
    """
    if _is_blank(value):
        return None
    moment = value if isinstance(value, date) else _parse(str(value).strip(), day_first)
    # Spreadsheets and databases hold a plain date as midnight.
    is_stated = isinstance(value, str) and "T00" in value
    if isinstance(moment, datetime) and moment.tzinfo is None and moment.time() == time() and not is_stated:
        return moment.date().isoformat()
    return moment.isoformat()


def _is_blank(value: object) -> bool:
    return value is None or value != value or bool(BLANK.fullmatch(str(value).strip()))  # NaN != NaN


@lru_cache(maxsize=8192)
def _company_and_name(written: str) -> tuple[str, str | None]:
    plain = unicodedata.normalize("NFKC", written)
    if code := SECURITIES_CODE.fullmatch(plain.upper()) or QUOTED_TICKER.fullmatch(plain.upper()):
        return code[code.lastindex or 0], None
    if LOWER_CASE_TICKER.fullmatch(plain):
        return plain.upper(), None
    for pattern in NAME_AND_CODE:
        if both := pattern.fullmatch(plain):
            inner = both["code"].strip().upper()
            if code := SECURITIES_CODE.fullmatch(inner) or QUOTED_TICKER.fullmatch(inner):
                return code[code.lastindex or 0], both["name"].strip()
            if (
                re.fullmatch("[A-Z]{1,5}", both["code"])
                and pattern is NAME_AND_CODE[0]
                and inner not in NOT_TICKERS
            ):
                return inner, both["name"].strip()
    return written, None


@lru_cache(maxsize=4096)
def _parse(written: str, day_first: bool | None) -> datetime:
    try:
        readings = _readings(unicodedata.normalize("NFKC", written), day_first)
    except (ValueError, OverflowError):
        raise InputError(f"cannot read the date {written[:60]!r}; write it like 2024-05-14") from None
    if len(readings) > 1:
        remedy = ", or pass --day-first or --month-first" if DAY_AND_MONTH.match(written) else ""
        raise AmbiguousDate(
            f"the date {written[:60]!r} is ambiguous or incomplete; write it like 2024-05-14{remedy}"
        )
    return readings.pop()


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    from dateutil.parser import parse

    if EXCEL_SERIAL.fullmatch(text):
        return {EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86400))}
    if EPOCH_MILLISECONDS.fullmatch(text):
        return {datetime.fromtimestamp(int(text) / 1000, UTC)}
    text = ERA_YEAR.sub(lambda era: str(YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)
    text = JAPANESE_TIME.sub(_clock_time, WEEKDAY.sub(" ", text))
    text = NAMED_OFFSET.sub(r"\1", text)
    if parts := COMPACT.fullmatch(text) or YEAR_FIRST.fullmatch(text):
        day = datetime(int(parts[1]), int(parts[2]), int(parts[3] or 1))
        day = day if parts[3] else _end_of_month(day)
        clock = (parts[4] or "").strip()
        if clock and not CLOCK.match(clock):
            raise ValueError(clock)
        return {parse(f"{day:%Y-%m-%d}T{clock}", tzinfos=_zone) if clock else day}
    if day_first is not None and (parts := DAY_AND_MONTH.match(text)):
        moment = parse(text, tzinfos=_zone, dayfirst=day_first, yearfirst=False)
        if moment.day != int(parts[1 if day_first else 2]):  # dateutil swaps the two if it must
            raise ValueError(text)
        return {moment}
    if MONTH_AND_YEAR.fullmatch(text):
        return {_end_of_month(parse(text, default=datetime(2001, 1, 1)))}
    # Whatever the text leaves open (the order of the fields, the year, the month) gives a second reading.
    return {
        parse(text, default=datetime(2001, 1, 1), tzinfos=_zone),
        parse(text, default=datetime(2002, 3, 1), tzinfos=_zone, dayfirst=True),
        parse(
            text, default=datetime(2001, 1, 1), tzinfos=_zone, yearfirst=not re.search("[a-z]{3}", text, re.I)
        ),
    }


def _end_of_month(day: datetime) -> datetime:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None and name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600 if name and offset is None else offset


def _clock_time(spoken: re.Match[str]) -> str:
    hour = int(spoken[2]) % 12 + 12 * (spoken[1] == "午後") if spoken[1] else int(spoken[2])
    return f" {hour}:{spoken[3] or 0:0>2}:{spoken[4] or 0:0>2}"
