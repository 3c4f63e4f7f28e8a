"""The company, date and kind of a filing, from its XBRL facts or else from its cover."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.prose import Block, compose
from finspacy.readers.wording import tidy

# The elements of TDnet, EDINET and the SEC, in order of preference.
FACTS = {
    "company": ("SecuritiesCode", "SecurityCodeDEI", "TradingSymbol", "FundCodeDEI", "EDINETCodeDEI"),
    "name": (
        "CompanyName",
        "IssuerNameREIT",
        "FundNameInJapaneseDEI",
        "FilerNameInJapaneseDEI",
        "EntityRegistrantName",
    ),
    "published": (
        "FilingDate",
        "FilingDateCoverPage",
        "ReportingDateOfFinancialForecastCorrection",
        "ReportingDateOfDividendForecastCorrection",
        "ReportingDateOfDistributionForecastCorrectionREIT",
    ),
    "kind": ("DocumentName", "DocumentTitleCoverPage", "DocumentType"),
}
FACT_NAMES = frozenset(name for names in FACTS.values() for name in names)

KIND = re.compile(r"決算短信|(?:有価証券|四半期|半期|臨時)報告書|(?:業績|配当)予想の修正|決算説明(?:会)?資料")
JAPANESE_DATE = r"(?:\d{4}|(?:令和|平成) ?(?:元|\d{1,2})) ?年 ?\d{1,2} ?月 ?\d{1,2} ?日"
ENGLISH_DATE = r"[A-Z][a-z]{2,8}\.? \d{1,2}, \d{4}"
CODE = r"(\d[\dA-Z]\d[\dA-Z]0?)(?![\d年])"
COVER = {
    "company": re.compile(
        rf"(?:コ ?ー ?ド ?番 ?号|(?:証券|銘柄)コード)[ :]*{CODE}"
        r"|\((?:NYSE|NASDAQ|Nasdaq): ?([A-Z.]{1,6})\)|\((E\d{5})\)"
        rf"|(?:株式会社|\(株\))\S{{0,20}} ?\( ?{CODE} ?\)|\({CODE}(?:\.T| JP)\)"
    ),
    "name": re.compile(r"(?:上 ?場 ?会 ?社 ?名|【会社名】|^会 ?社 ?名)[\s:]*(.+?)(?: 上 ?場 ?取.*)?$", re.M),
    "published": re.compile(
        rf"(?:【提出日】\s*|^|決算短信.* )({JAPANESE_DATE})$"
        rf"|^(?:Date: |(?i:For Immediate Release):? )?({ENGLISH_DATE})$"
        r"|^(\d{4}[/.-]\d{1,2}[/.-]\d{1,2})$",
        re.M,
    ),
}
COVER_LINES = 30
SPACED_OUT = re.compile(r"^(?:\S ){4,}\S$", re.M)  # ２ ０ ２ ４ 年


def filing_document(source: str, blocks: list[Block], facts: Mapping[str, str], cover: str = "") -> Document:
    text, page_starts = compose(blocks)
    cover = cover or "\n".join(block.text for block in blocks[:COVER_LINES] if len(block.text) < 400)
    found = _on_cover(
        SPACED_OUT.sub(lambda run: run[0].replace(" ", ""), unicodedata.normalize("NFKC", cover))
    )
    for field, names in FACTS.items():
        if values := [facts[name] for name in names if facts.get(name, "").strip("－-― ")]:
            found[field] = values[0]
    kind = KIND.search(found.get("kind", ""))
    published = None
    with suppress(InputError):  # a misprinted date is no reason to lose the prose
        published = normalise_date(found.get("published"))
    return Document(
        text,
        company=normalise_company(found.get("company")),
        published=published,
        kind=kind[0] if kind else found.get("kind"),
        name=found.get("name"),
        source=source,
        page_starts=page_starts,
    )


def instance_document(
    source: str, values: Iterable[tuple[str, str]], blocks_of: Callable[[str], Iterable[Block]]
) -> Document:
    """From the name and value of each element of an XBRL instance."""
    facts: dict[str, str] = {}
    blocks: list[Block] = []
    outer = ""
    for name, value in values:
        if name in FACT_NAMES:
            facts.setdefault(name, tidy(value.strip()))
        # A block that was tagged inside another is given again after it.
        elif name.endswith("TextBlock") and value.strip() not in outer:
            outer = value.strip()
            blocks += blocks_of(outer)
    return filing_document(source, blocks, facts)


def _on_cover(cover: str) -> dict[str, str]:
    matches = {field: pattern.search(cover) for field, pattern in COVER.items()}
    found = {field: match[match.lastindex or 0] for field, match in matches.items() if match}
    titles = (KIND.search(line) for line in cover.splitlines() if "。" not in line)
    if kind := next(filter(None, titles), None):
        found["kind"] = kind[0]
    return found
