"""One spelling for company codes and dates, however a file or a user wrote them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from finspacy.errors import InputError

SECURITIES_CODE = re.compile(r"(?:(?:TSE|TYO): ?)?(\d[\dA-Z]\d[\dA-Z])0?(?:\.0+|\.T|[. ]J[PT](?: EQUITY)?)?")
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
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?")  # dateutil would turn its sign round
ZONE_HOURS = {"JST": 9, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
ZONE_HOURS |= {"UTC": 0, "GMT": 0, "BST": 1, "HKT": 8, "SGT": 8, "KST": 9}


def normalise_company(value: object) -> str | None:
    """The four-character code of a Japanese listed company; any other name or code as it is."""
    if _is_blank(value):
        return None
    written = str(value).strip()
    code = SECURITIES_CODE.fullmatch(unicodedata.normalize("NFKC", written).upper())
    return code[1] if code else written


def normalise_date(value: object) -> str | None:
    """An ISO 8601 date, or a time with the offset that was stated."""
    if _is_blank(value):
        return None
    moment = value if isinstance(value, date) else _parse(str(value).strip())
    # Spreadsheets and databases hold a plain date as midnight.
    is_stated = isinstance(value, str) and "T00" in value
    if isinstance(moment, datetime) and moment.tzinfo is None and moment.time() == time() and not is_stated:
        return moment.date().isoformat()
    return moment.isoformat()


def _is_blank(value: object) -> bool:
    return value is None or value != value or not str(value).strip()  # NaN differs from itself


@lru_cache(maxsize=4096)
def _parse(written: str) -> datetime:
    try:
        readings = _readings(unicodedata.normalize("NFKC", written))
    except (ValueError, OverflowError):
        raise InputError(f"cannot read the date {written[:60]!r}; write it like 2024-05-14") from None
    if len(readings) > 1:
        raise InputError(f"the date {written[:60]!r} is ambiguous or incomplete; write it like 2024-05-14")
    return readings.pop()


def _readings(text: str) -> set[datetime]:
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
        clock = (parts[4] or "").strip()
        if clock and not CLOCK.match(clock):
            raise ValueError(clock)
        return {parse(f"{day:%Y-%m-%d}T{clock}", tzinfos=_zone) if clock else day}
    # Whatever the text leaves open (the order of the fields, the year, the month) gives a second reading.
    return {
        parse(text, default=datetime(2001, 1, 1), tzinfos=_zone),
        parse(text, default=datetime(2002, 3, 1), tzinfos=_zone, dayfirst=True),
        parse(
            text, default=datetime(2001, 1, 1), tzinfos=_zone, yearfirst=not re.search("[a-z]{3}", text, re.I)
        ),
    }


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None and name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600 if name and offset is None else offset


def _clock_time(spoken: re.Match[str]) -> str:
    hour = int(spoken[2]) % 12 + 12 * (spoken[1] == "午後") if spoken[1] else int(spoken[2])
    return f" {hour}:{spoken[3] or 0:0>2}:{spoken[4] or 0:0>2}"
