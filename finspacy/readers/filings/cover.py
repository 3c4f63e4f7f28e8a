"""The company, date and kind that a cover or a note's header lines state. Running prose is never used."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.wording import BULLET, CLAUSE, HAS_JAPANESE, has_sentence

COVER_LINES = 30
COVER_CHARACTERS = 6000
TITLE_LINES = 6  # without a label, a company or a date counts only this near the top
LONGEST_LINE = 160

KIND = re.compile(
    r"決算短信|(?:有価証券|四半期|半期|臨時)報告書|有価証券届出書|(?:業績|配当)予想の修正|決算説明(?:会)?資料"
)
MONTH = r"(?i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-zA-Z]{0,6}\.?"
DATE = (
    r"(?:\d{4}|(?:令和|平成) ?(?:元|\d{1,2})) ?年 ?\d{1,2} ?月 ?\d{1,2} ?日"
    r"|(?:\d{4}|R\d{1,2})[/.-]\d{1,2}[/.-]\d{1,2}"
    rf"|{MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}}|\d{{1,2}} {MONTH},? \d{{4}}|\d{{1,2}}/\d{{1,2}}/\d{{4}}"
)
AFTER_DATE = r"(?: ?\([月火水木金土日](?:曜日?)?\))?(?: \d{1,2}:\d\d)?"
LABELLED_DATE = re.compile(
    r"(?:(?:^|[ |])【?(?:提出日|日付|作成日|発行日|公表日|開示日|取材日)】?"
    r"|^(?i:date|published|for immediate release))"
    rf"[ :]*({DATE})|決算短信.* ({DATE})$"
)
LONE_DATE = re.compile(rf"(?:[A-Z][a-z]+day, )?({DATE}){AFTER_DATE}")
DATE_IN_TITLE = re.compile(rf"(?:^|(?<=[ (|)]))({DATE}){AFTER_DATE}(?:\)?$|(?= [^~-]))")
PERIOD = re.compile(r"(?i)ended|ending|as of|through|until|[自至~]|期間|期末|現在|時点|予定|基準日|株価")

CODE = r"\d[\dA-Z]\d[\dA-Z]"
LABELLED_CODE = re.compile(
    rf"(?:コ ?ー ?ド ?番 ?号|(?:証券|銘柄)コード|(?:^|[ (])コード)[ :]*({CODE})0?(?![\d年])"
    r"|^(?i:ticker|symbol) ?: ?(?:[A-Z]+: ?)?([A-Z\d][A-Z\d.]{0,6})\b|\((E\d{5})\)"
)
MARKET = r"(?:NYSE|NASDAQ|Nasdaq|TSE|TYO)"
NAME = r"[^\W\d][^()、。:|]{0,40}?"
# 甲製作所（999A）, with no particle after it; Norvik Inc. (NYSE: NRVK); 999A 甲製作所.
TITLE = re.compile(
    rf"(?:【[^】]{{1,12}}】|[^ :]{{1,12}}: ?|(?:{DATE}) )?(?:"
    rf"(?P<name>{NAME}) ?[(<\[] ?(?:(?P<code>{CODE})0?(?P<suffix>[.\- /]T| J[PT])?"
    r"(?:[ ,、/][^()\d]{1,12})?"
    rf"|{MARKET} ?: ?(?P<ticker>[A-Z\d.]{{1,6}})|(?P<quoted>[A-Z]{{1,5}})(?:\.[NO]| US)"
    r"|(?P<bare>[A-Z]{1,5}))"
    r" ?[)>\]](?![ぁ-ん、]| [a-z])"
    rf"|(?P<first_code>{CODE})(?:\.T)? "
    rf"(?P<last_name>(?![年月期円株百千万億])[ァ-ヿ一-鿿][^ ]{{1,20}})(?: |$))"
)
YEAR = re.compile(r"19[89]\d|20[0-4]\d")
NOT_A_NAME = re.compile(r"^当社|^弊社|[一-鿿ァ-ー][のはがを][一-鿿ァ-ー]{3}|競合|参考|比較")
LABELLED_NAME = re.compile(
    r"(?:上 ?場 ?会 ?社 ?名|【(?:会社|発行者)名】|^会 ?社 ?名|^(?i:company)(?= ?:))[\s:]*(.+?)"
    r"(?: 上 ?場 ?取.*| ?\(?(?:証券)?コード.*)?$"
)
# A wrapped line of a sentence has no full stop, but has its grammar.
GRAMMAR = re.compile(r"\)[はがをのもと]|[はがを].*[るたてし]$|(?:\b[a-z]{2,} ){4}")
SPACED_OUT = re.compile(r"(?:\S ){4,}\S")  # ２ ０ ２ ４ 年
SPACE_IN_NAME = re.compile(r"(?<=[^ -~]) | (?=[^ -~])")
DECORATION = "#*■□◆◇ \t"


def cover_details(lines: Iterable[str], text: str) -> dict[str, Any]:
    """The fields of a Document that the first lines state. `text` may name other companies."""
    found: dict[str, Any] = {}
    has_prose_begun = False
    for number, written in enumerate(islice(filter(str.strip, lines), COVER_LINES)):
        if len(written) > LONGEST_LINE or _is_prose(line := _plain(written)):
            has_prose_begun = True
            continue
        is_title = number < TITLE_LINES and not has_prose_begun
        details = _labelled(line) | (
            {"kind": kind} if not has_prose_begun and (kind := kind_in(line)) else {}
        )
        if is_title and not BULLET.match(line):
            details = _title(line) | details
            if not PERIOD.search(line) and (day := DATE_IN_TITLE.search(line)):
                details.setdefault("published", day[1])
        if not has_prose_begun and (day := LONE_DATE.fullmatch(line)):
            details["published"] = day[1]
        found = details | found
        if "kind" in details and details["kind"].startswith("訂正"):
            found["kind"] = details["kind"]
    if "company" in found and "kind" not in found and _has_other_titles(text, found["company"]):
        found.pop("name", None)
        del found["company"]
    if HAS_JAPANESE.search(found.get("name", "")):
        found["name"] = SPACE_IN_NAME.sub("", found["name"])
    return normalised(found)


def normalised(details: dict[str, Any]) -> dict[str, Any]:
    published = None
    with suppress(InputError):  # a misprinted date is no reason to lose the prose
        published = normalise_date(details.get("published"))
    details = details | {"company": normalise_company(details.get("company")), "published": published}
    return {field: value for field, value in details.items() if value}


def kind_in(title: str) -> str | None:
    kind = KIND.search(title)
    return kind and ("訂正" if "訂正" in title else "") + kind[0]


def _plain(line: str) -> str:
    line = " ".join(unicodedata.normalize("NFKC", line).replace("**", "").strip(DECORATION).split())
    return line.replace(" ", "") if SPACED_OUT.fullmatch(line) else line


def _is_prose(line: str) -> bool:
    is_sentence = has_sentence(line) and not line.endswith(":") and "." not in line[:-1]
    return is_sentence or "。" in line or bool(CLAUSE.search(line) or GRAMMAR.search(line))


def _labelled(line: str) -> dict[str, str]:
    patterns = {"company": LABELLED_CODE, "name": LABELLED_NAME, "published": LABELLED_DATE}
    matches = {field: pattern.search(line) for field, pattern in patterns.items()}
    return {field: match[match.lastindex or 0] for field, match in matches.items() if match}


def _title(line: str) -> dict[str, str]:
    title = TITLE.match(line)
    if not title:
        return {}
    name = title["name"] or title["last_name"]
    code = next(filter(None, title.group("code", "ticker", "quoted", "bare", "first_code")))
    is_year = YEAR.fullmatch(code) and not title["suffix"] and "株式会社" not in name
    if title["bare"] and not _is_ticker(code, name):
        return {}
    return {} if is_year or NOT_A_NAME.search(name) else {"company": code, "name": name}


def _is_ticker(letters: str, name: str) -> bool:
    """As in Norvik (NRVK), but not in Earnings Per Share (EPS) or Results (GAAP)."""
    initials = "".join(word[0] for word in re.split(r"[ -]+", name.upper()) if word)
    is_abbreviation = letters[0] == name[0] and len(letters) > 2 and letters[1] not in initials[1:]
    return is_abbreviation or bool(re.search(r" (?:Inc|Corp|Corporation|Ltd|plc)\.?$", name))


def _has_other_titles(text: str, company: str) -> bool:
    """A note on a sector has a title, or a labelled code, for each of its companies."""
    for written in text.splitlines():
        if (
            0 < len(written) <= LONGEST_LINE
            and "。" not in written
            and not _is_prose(line := _plain(written))
        ):
            line = line.lstrip("0123456789.").strip() if re.match(r"\d\d?\.", line) else line
            codes = {_title(line).get("company"), _labelled(line).get("company")}
            codes |= {code for code in re.findall(rf"\(({CODE})(?:\.T)?\)", line) if not YEAR.fullmatch(code)}
            is_table_row = len(re.findall(r" [\d,.]+[%x倍]?(?= |$)", line)) > 1
            if codes - {None, company} and not is_table_row and not BULLET.match(line):
                return True
    return False
