"""Training sets for fin_facts that are made without reading. Their labels are partial."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import lxml.html
import srsly

from finspacy.annotations import Record
from finspacy.lang import rules_for
from recipes.corpora.facts_figures import LINE_ITEMS, LONGEST_HEADING, Known, figure_passages
from recipes.corpora.reports import Report
from recipes.corpora.sources import Corpora

# For each language: the headings that open the sections on risks, and those that close them.
RISK_SECTIONS = {
    "ja": (
        re.compile(r".{0,4}【(?:サステナビリティに関する|事業等のリスク】)"),
        re.compile(r".{0,4}【経営者による"),
    ),
    "en": (re.compile(r"(?i)item 1a\W*risk factors\W*$"), re.compile(r"(?i)item (?:1b|2)\b")),
}
ECONOMY = re.compile(r"当(?:連結会計|事業)?(?:年度|期).{0,40}(?:わが国|我が国|世界|日本|国内)の?経済")
THEME_WORDS = re.compile(
    r"為替|円[安高]|原[材燃]?料|コスト|価格|人件費|中国|(?i:currenc|price|cost|wage|china)"
)
OWN_RECORD = re.compile(r"ました|(?i:\b(?:was|were|experienced)\b)")
MAY_BE_SCOPE = re.compile(r"事業\W*$|部門|セグメント|分野|(?i:segment)")
OWN_RESULTS = re.compile(r"当社|当行|当グループ|売上|増収|減収|増益|減益")
WITHOUT_DRIVERS = (
    re.compile(
        r"^(?!.*(?:売上[高収]|営業利益|経常利益|増[収益]|減[収益])).*(?:のれん|換算差額|換算調整|残高)[がは].*(?:増加|減少)し.*。$"
    ),
    re.compile(
        r"^[^。]{0,30}(?:総資産|[純動定]資産|負債|資産合計|資本合計)(?:合計|の残高|の部)?[はに].*(?:増加|減少).*。$"
    ),
    re.compile(r"^[^。]{0,20}(?:営業|投資|財務)活動(?:による|の結果).*(?:増加|減少|支出|収入).*。$"),
    re.compile(
        r"^(?!.*(?:ました|見込|予想))(?=.*(?:原材料|為替|価格|人手|人件費|中国|インバウンド)).*まいります。$"
    ),
    re.compile(r"^(?:Net c|C)ash (?:flows? )?(?:provided|used|from).*(?:due|driven|reflect).*\.$"),
)
PASSAGES_WITHOUT_FACTS = 8  # of each report
LONGEST_PASSAGE = {"ja": 300, "en": 900}
CHABSA_DIRECTIONS = {"positive": "up", "negative": "down"}
XBRL_METRICS = {
    "us-gaap:Revenues": "sales",
    "us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax": "sales",
    "us-gaap:GrossProfit": "gross_profit",
    "us-gaap:OperatingIncomeLoss": "operating_profit",
    "us-gaap:NetIncomeLoss": "net_profit",
    "us-gaap:EarningsPerShareDiluted": "eps",
}


def fact_sets(corpora: Corpora, lang: str) -> dict[str, list[Record]]:
    """Each set's name and its records, all from documents of the train split."""
    sets: dict[str, list[Record]] = defaultdict(list)
    tables = _table_figures(corpora.assets) if lang == "ja" and corpora.reports else {}
    for report in corpora.reports.values():
        if report.split == "train":
            figures = tables[report.id] if lang == "ja" else _xbrl_figures(report.files[0])
            details = {"id": report.id, "source": report.source, "split": "train"}
            sets["facts_from_tables"] += [
                details | r for r in figure_passages(report.paragraphs, figures, lang)
            ]
            sets["no_facts"] += [details | record for record in _without_facts(report, lang)]
    if lang == "ja":
        sets["facts_from_chabsa"] = list(_chabsa_facts(corpora))
    return dict(sets)


def _table_figures(assets: Path) -> dict[str, list[Known]]:
    return {
        row["id"]: [Known(metric, f["value"], f["previous"]) for metric, f in row["figures"].items()]
        for row in srsly.read_jsonl(assets / "labels" / "reports" / "ja.jsonl")
    }


def _xbrl_figures(path: Path) -> list[Known]:
    """The latest figures, each with that of a year before. The whole company's come first."""
    page = lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    contexts = {}
    for context in page.iter("xbrli:context"):
        dates = [(date.text or "").strip() for date in context.iter("xbrli:startdate", "xbrli:enddate")]
        if len(dates) == 2:
            start, end = (12 * int(date[:4]) + int(date[5:7]) + int(date[8:10]) / 30 for date in dates)
            members = tuple(member.text for member in context.iter("xbrldi:explicitmember"))
            contexts[context.get("id")] = (members, round(end - start), end)
    series: dict[tuple, dict[float, float]] = defaultdict(dict)
    for tag in page.iter("ix:nonfraction"):
        digits = tag.text_content().replace(",", "").strip()
        if (
            tag.get("name") in XBRL_METRICS
            and tag.get("contextref") in contexts
            and re.fullmatch(r"\d+\.?\d*", digits)
        ):
            members, months, end = contexts[tag.get("contextref")]
            value = float(digits) * 10 ** int(tag.get("scale", 0)) * (-1 if tag.get("sign") else 1)
            series[XBRL_METRICS[tag.get("name")], members, months][end] = value
    latest = max((end for values in series.values() for end in values), default=0)
    figures = [
        Known(
            metric,
            values[latest],
            next((v for end, v in values.items() if 11 < latest - end < 13), None),
            not members,
        )
        for (metric, members, _), values in series.items()
        if values.get(latest) and (not members or metric in ("sales", "operating_profit"))
    ]
    return sorted(figures, key=lambda figure: not figure.is_whole)


def _without_facts(report: Report, lang: str) -> Iterator[Record]:
    """Risk factors and the state of the economy name every theme, but hold no fact and no driver."""
    (opens, closes), inside, risks = RISK_SECTIONS[lang], False, []
    for above, paragraph in pairwise(report.paragraphs):
        inside = bool(opens.match(paragraph)) or (inside and not closes.match(paragraph))
        if inside and _is_plain(paragraph, lang) and not OWN_RECORD.search(paragraph):
            is_heading = len(above) < LONGEST_HEADING and not MAY_BE_SCOPE.search(above)
            risks.append(f"{above}\n\n{paragraph}" if is_heading else paragraph)
    economy = [p for p in report.paragraphs if ECONOMY.match(p) and not OWN_RESULTS.search(p)]
    chosen = _sample(report, risks, PASSAGES_WITHOUT_FACTS)
    for text in (*economy[:1], *chosen):
        yield {"text": text, "facts": [], "drivers": [], "scopes": []}
    # What moved the balance sheet or the cash flow is no driver, and nor is a plan.
    for pattern in WITHOUT_DRIVERS:
        found = [p for p in report.paragraphs if len(p) < LONGEST_PASSAGE[lang] and pattern.search(p)]
        for text in _sample(report, found, 2):
            yield {"text": text, "drivers": []}


def _sample(report: Report, passages: Sequence[str], count: int) -> list[str]:
    """Three in four are among those that name a theme, as far as there are any."""
    shuffled = random.Random(report.id).sample(passages, len(passages))
    themed = [text for text in shuffled if THEME_WORDS.search(text)][: count - count // 4]
    return list(dict.fromkeys(themed + shuffled))[:count]


def _is_plain(paragraph: str, lang: str) -> bool:
    has_figures = rules_for(lang).amounts.find(paragraph, 0, len(paragraph))
    return (
        10 < len(paragraph) < LONGEST_PASSAGE[lang]
        and not has_figures
        and not rules_for(lang).is_foreign(paragraph)
    )


def _chabsa_facts(corpora: Corpora) -> Iterator[Record]:
    """The sales and profits that its annotator marked, with good or bad news as the direction."""
    allowed = {record["id"] for record in corpora.public.values()} - corpora.held_out_ids
    for path in sorted(corpora.assets.glob("corpora/chabsa/data/chABSA/*.json")):
        report = srsly.read_json(path)
        for sentence in report["sentences"] if report["header"]["document_id"] in allowed else ():
            text = sentence["sentence"] + "。"
            items = list(LINE_ITEMS["ja"].finditer(text))
            facts = [
                {
                    "item": list(item.span()),
                    "metric": item.lastgroup,
                    "speaker": "company",
                    "direction": direction,
                }
                for opinion in sentence["opinions"]
                if opinion["category"] in ("NULL#sales", "NULL#profit")
                and (direction := CHABSA_DIRECTIONS.get(opinion["polarity"]))
                for item in items
                if item.start() <= opinion["from"] < item.end() == opinion["to"]
                # 売上高の増加により is a driver.
                and text[item.end()] != "の"
                and item.lastgroup not in ("cost", "other")
            ]
            if facts:
                details = {"id": report["header"]["document_id"], "source": "chabsa", "split": "train"}
                yield details | {"text": text, "facts": facts, "incomplete": ["facts"]}
