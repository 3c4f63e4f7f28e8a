"""Labels of facts that cost nothing: the figures of a company's own tables, found again in its prose."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from finspacy.lang import rules_for
from finspacy.lang.amounts import Amount
from finspacy.lang.sentences import sentence_bounds

LINE_ITEMS = {
    "ja": re.compile(
        r"(?:連結)?(?:(?P<sales>売上高|売上収益|営業収益|営業収入|経常収益|完成工事高)"
        r"|(?P<gross_profit>売上総利益)"
        r"|(?P<other>(?:コア|調整後|のれん償却前)(?:営業|当期|純)*利益|EBITDA|営業外[収費][益用]|特別[利損][益失])"
        r"|(?P<operating_profit>(?:営業|セグメント|事業)(?:利益|損失|損益))"
        r"|(?P<ordinary_profit>経常(?:利益|損失|損益))"
        r"|(?P<pretax_profit>(?:税金等調整前|税引前)(?:当期)?純?(?:利益|損失|損益))"
        r"|(?P<eps>[1１]株当たり当期純?(?:利益|損失))"
        r"|(?P<net_profit>(?:(?:親会社|当社)(?:の所有者|株主)に帰属する)?当期純?(?:利益|損失|損益))"
        r"|(?P<cost>売上原価|営業費用|販売費及び一般管理費)|(?P<orders>受注高|受注残高))"
        r"(?!比?率)"
    ),
    "en": re.compile(
        r"(?i)\b(?:(?P<cost>cost of (?:\w+ )?(?:sales|revenues?)|(?:sales|selling) and marketing)"
        r"|(?P<eps>(?:diluted )?(?:net )?(?:earnings|income|loss) per (?:diluted |common )?share"
        r"|(?:diluted )?EPS)"
        r"|(?P<sales>(?:net |total )?(?:sales|revenues?))|(?P<gross_profit>gross profit)"
        r"|(?P<operating_profit>operating (?:income|profit|earnings|loss)"
        r"|(?:income|earnings|loss) from operations)"
        r"|(?P<net_profit>net (?:income|earnings|loss)))\b"
    ),
}
# A sentence about these may give a figure that looks like a segment's, but is not.
NOT_A_SEGMENT = re.compile(
    r"単体|個別|当社の|当行|予想|計画|目標|見込|予定|前連結会計年度(?:の|にお)|参考|除[いく]|影響額|ベース"
)
PAST_TENSE = re.compile(r"(?:ました|なった|あった|なっております|なりました)。$")
FORECAST = re.compile(r"(?:を|と)(?:見込|予想|計画|目指|目標と|予定)[しんすみ][^、。]{0,8}。$")
TARGET = re.compile(r"目標|見通し|予想")
SEGMENT_HEADING = re.compile(
    r"(?:[（(]?[\dA-Za-zａ-ｚア-ンⅰ-ⅹ][)）.．]|[①-⑳・●■◆○])?\s*[（(\[［【〔＜<〈《「]?\s*"
    r"(?P<name>[\w・&＆、／/ ]{2,20}?)\s*[）)\]］】〕＞>〉》」]?"
)
GENERAL_HEADING = re.compile(
    r"売上|[利損収]益|損失|成績|業績|概[況要]|状[況態]|実績|分析|全[般体]|連結|年度|費|別|期|資産|について"
)
MAY_GIVE_DIRECTION = re.compile(r"[増減回改悪高低伸転比前好堅調拡縮落苦不修+＋△▲](?<!売上高)(?<!受注高)")
SUMS_UP = re.compile(r"結果|以上|当セグメント|当事業|同事業|当部門")
LONGEST_HEADING = 50
OUTLINE_PARAGRAPHS = 20
CONTEXT_CHARACTERS = 450
PASSAGE_CHARACTERS = 2_500


class Known(NamedTuple):
    """A figure of the tables."""

    metric: str
    value: float
    previous: float | None
    is_whole: bool = True


def figure_passages(
    paragraphs: Sequence[str], figures: Sequence[Known], lang: str
) -> Iterator[dict[str, Any]]:
    """Each run of paragraphs that state figures, after some of the text that leads up to it."""
    stating = [
        i
        for i, text in enumerate(paragraphs)
        if _facts(text, figures, lang)
        or (
            len(text) < LONGEST_HEADING and LINE_ITEMS[lang].search(text) and TARGET.search(paragraphs[i - 1])
        )
    ]
    done = 0
    for first in stating:
        if first < done:
            continue
        start, done = first, first + 1
        while start and len("".join(paragraphs[start - 1 : first])) < CONTEXT_CHARACTERS:
            start -= 1
        for later in stating:
            if later >= done and len("".join(paragraphs[start : later + 1])) < PASSAGE_CHARACTERS:
                done = later + 1
        text = "\n\n".join(
            [*_outline(paragraphs[max(start - OUTLINE_PARAGRAPHS, 0) : start]), *paragraphs[start:done]]
        )
        if facts := _facts(text, figures, lang):
            yield {"text": text, "facts": facts, "incomplete": ["facts"]}


def _outline(paragraphs: Sequence[str]) -> list[str]:
    """The headings further up, with a short sentence under each, since any of them may look like a scope."""
    kept: list[str] = []
    for text in paragraphs:
        if len(text) < LONGEST_HEADING and not text.endswith(("。", ".")):
            kept.append(text)
        elif kept and not kept[-1].endswith("。") and 0 <= text.find("。") < 2 * LONGEST_HEADING:
            kept.append(text[: text.index("。") + 1])
    return kept[-8:]


def _facts(text: str, figures: Sequence[Known], lang: str) -> list[dict[str, Any]]:
    if not LINE_ITEMS[lang].search(text):
        return []
    rules, facts = rules_for(lang), []
    heading: list[int] | None = None
    seen: set[str | None] = set()  # the metrics that have had a figure under that heading
    for start, end in sentence_bounds(text, rules):
        sentence = text[start:end]
        if lang == "ja" and len(sentence) < 30 and not sentence.endswith("。"):
            found = not GENERAL_HEADING.search(sentence) and SEGMENT_HEADING.fullmatch(text, start, end)
            heading, seen = list(found.span("name")) if found else None, set()
        amounts = rules.amounts.find(text, start, end)
        items = [
            m
            for m in LINE_ITEMS[lang].finditer(text, start, end)
            if not _is_bracketed(text, start, m.start())
        ]
        for item, following in zip(items, [*items[1:], None], strict=False):
            stop = following.start() if following else end
            own = [a for a in amounts if item.end() <= a.start < stop and a.number is not None]
            fact = _known_fact(item, own, figures)
            if fact is None and lang == "ja":
                fact = _japanese_fact(item, own, sentence, figures)
            elif fact and lang == "en" and not (fact.get("change") or fact.get("previous")):
                fact = None  # XBRL has so many figures that one match may be an accident
            if fact and fact.get("scope") == "part" and heading:
                if item.lastgroup not in seen or SUMS_UP.search(sentence):
                    fact["scope"] = heading
                seen.add(item.lastgroup)
            if fact and lang == "ja" and not MAY_GIVE_DIRECTION.search(sentence):
                fact |= {"direction": None, "change": None, "previous": None}
            if fact:
                facts.append(
                    {"item": list(item.span()), "metric": item.lastgroup, "speaker": "company"} | fact
                )
    return facts


def _is_bracketed(text: str, start: int, place: int) -> bool:
    before = text[start:place]
    return before.count("（") + before.count("(") > before.count("）") + before.count(")")


def _rounds_to(amount: Amount, figure: float) -> bool:
    """Within one of the amount's last digit, and near enough that it is no accident."""
    number = abs(amount.number or Decimal(0))
    last_digit = 10.0 ** int(number.normalize().as_tuple().exponent)
    return abs(float(number) - abs(figure)) < min(last_digit, 0.03 * abs(figure) + 0.06)


def _bounds(amount: Amount) -> list[int]:
    return [amount.start, amount.end]


def _known_fact(
    item: re.Match[str], amounts: list[Amount], figures: Sequence[Known]
) -> dict[str, Any] | None:
    money = [amount for amount in amounts if amount.unit == "money"]
    for known in (figure for figure in figures if figure.metric == item.lastgroup):
        value = next((a for a in money[:3] if _rounds_to(a, known.value)), None)
        if value is None or (value.movement and value.number and value.number > 0):
            continue
        fact: dict[str, Any] = {"scope": None if known.is_whole else "part", "status": "actual"}
        fact |= {"revision": None, "value": _bounds(value)}
        if known.previous:
            ratio, others = known.value / known.previous, [a for a in amounts if a != value]
            changes = {"percent": 100 * (ratio - 1), "multiple": ratio, "money": known.value - known.previous}
            change = next(
                (
                    a
                    for unit, size in changes.items()
                    for a in others
                    if a.unit == unit and _rounds_to(a, 100 * ratio if a.is_ratio else size)
                ),
                None,
            )
            previous = next((a for a in others if a in money and _rounds_to(a, known.previous)), None)
            for key, amount in (("change", change), ("previous", previous)):
                if amount or len(others) == bool(change) + bool(previous):
                    fact[key] = amount and _bounds(amount)
            if change and change.movement:
                fact["direction"] = "up" if known.value > known.previous else "down"
        return fact
    return None


def _japanese_fact(
    item: re.Match[str], amounts: list[Amount], sentence: str, figures: Sequence[Known]
) -> dict[str, Any] | None:
    """A forecast, or a result that is too small to be the whole company's."""
    levels = [a for a in amounts if a.unit == "money" and not a.movement]
    levels = [a for a in levels if not _is_bracketed(item.string, item.end(), a.start)]
    if len(levels) != 1 or item.string[item.end()] in "のがをに":
        return None
    value, total = levels[0], next((known for known in figures if known.metric == item.lastgroup), None)
    above = item.string[max(item.start() - 60, 0) : item.start()]
    is_target = TARGET.search(above) and not re.search("実績|ました|比|期は", above + sentence)
    if (is_target or FORECAST.search(sentence)) and not re.search("ましたが|実績", sentence):
        return {"status": "forecast", "value": _bounds(value)}
    is_result = PAST_TENSE.search(sentence) and not NOT_A_SEGMENT.search(sentence)
    if not is_result or total is None or item.lastgroup not in ("sales", "operating_profit"):
        return None
    size, others = abs(float(value.number or 0)), (total.previous or 0, total.value - (total.previous or 0))
    if (
        size > 0.97 * abs(total.value)
        or "事業利益" in item[0]
        or any(_rounds_to(value, other) for other in others)
    ):
        return None
    fact: dict[str, Any] = {"scope": "part", "status": "actual", "revision": None, "value": _bounds(value)}
    percentages = [amount for amount in amounts if amount.unit == "percent"]
    if len(percentages) == 1 and (percentages[0].movement or percentages[0].is_ratio):
        fact["change"] = _bounds(percentages[0])
    return fact
