"""EDINET's CSV form of a filing, where a text block has lost its markup: headings and cells run into sentences."""

import re
from collections.abc import Iterator

from finspacy.errors import InputError
from finspacy.readers.columns import Rows
from finspacy.readers.filings import FACT_NAMES, filing_document
from finspacy.readers.prose import FIGURES, Block, tidy
from finspacy.readers.sources import Results, Source

COLUMNS = {"要素ID", "コンテキストID", "値"}
MARKER = r"[①-⑳]|[（(]\d{1,2}[）)]|[ａ-ｚa-z]．"
# An indent or a marker after a full stop starts a paragraph.
PARAGRAPH_START = re.compile(rf"(?<=。)(?:\s+|(?={MARKER}|[＜【]))")
HEADING = re.compile(
    rf"\s*(?:\d{{0,2}}\s?【[^】。]{{1,60}}】|＜[^＞。]{{1,40}}＞"
    rf"|(?:{MARKER})\s?[^、。]{{2,40}}?(?=\s|{MARKER}|[＜【]|(?<![のはるたび])当(?:社|連結|事業年度|期|中間|第)))"
)
# Cells end up as figures with no grammar between them, or as two figures that touch.
CELLS = re.compile(r"(?:[△▲－]?\d[\d,.]*+[^\dぁ-ん、。]{0,30}+){7,}|(?:,\d{3}|\.\d)[△－\d]\d*,\d{3}")
AFTER_LAST_FIGURE = re.compile(r"(?s).*[\d－％][）)]?(?![\d,.]|[年月日期ヶか百千万億兆円株名％])")


def read(source: Source, rows: Rows) -> Results:
    facts: dict[str, str] = {}
    blocks: list[Block] = []
    outer = ""
    for row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        name, value = row[1]["要素ID"].rpartition(":")[2], row[1]["値"].strip()
        if name in FACT_NAMES:
            facts.setdefault(name, tidy(value))
        elif name.endswith("TextBlock") and value not in outer:
            outer = value
            for paragraph in PARAGRAPH_START.split(value):
                blocks += _blocks(paragraph)
    yield filing_document(source.name, blocks, facts)


def _blocks(paragraph: str) -> Iterator[Block]:
    prose = ""
    for sentence in re.findall(r"[^。]+。?|。", paragraph):
        headings = []
        if tables := list(CELLS.finditer(sentence)):
            last = AFTER_LAST_FIGURE.match(tables[-1][0])
            sentence = sentence[tables[-1].start() + last.end() if last else tables[-1].end() :]
            headings.append(FIGURES)
        start = 0
        while heading := HEADING.match(sentence, start):
            headings.append(Block(tidy(heading[0])))
            start = heading.end()
        if headings and prose:
            yield Block(tidy(prose))
            prose = ""
        yield from headings
        if sentence.endswith("。") or sentence[start:].strip() in ("）", ")", "」"):
            prose += sentence[start:]
    yield Block(tidy(prose))
