"""EDINET's cover page, and its CSV form, which has no markup: headings and cells run into sentences."""

import re
from collections.abc import Iterator

from finspacy.errors import InputError
from finspacy.readers.blocks import FIGURES, Block
from finspacy.readers.columns import Rows
from finspacy.readers.filings.assembly import assemble
from finspacy.readers.filings.xbrl import instance_contents
from finspacy.readers.sources import Results, Source
from finspacy.readers.wording import tidy

# The cover's hidden header starts with these two codes, even where its tags were stripped.
CODES = re.compile(r">\s*(E\d{5})\s+(?:(\d[\dA-Z]\d[\dA-Z])0\s)?")
MARKER = r"[①-⑳]|[（(]\d{1,2}[）)]|(?<![a-zA-Z])[ａ-ｚa-z][．.](?![a-zA-Z ])"
# An indent or a marker after a full stop starts a paragraph.
PARAGRAPH_START = re.compile(rf"(?<=。)(?:\s+|(?={MARKER}|[＜【]))")
HEADING = re.compile(
    rf"\s*(?:\d{{0,2}}\s?【[^】。]{{1,60}}】|＜[^＞。]{{1,40}}＞"
    rf"|(?:{MARKER})\s?[^、。]{{2,40}}?(?=\s|{MARKER}|[＜【]|(?<![のる])(?:営業収益|売上収益|売上高)は|(?<![のはるたび])当(?:社|連結|事業年度|期|中間|第)))"
)
# Cells end up as figures with no grammar between them, or as two figures that touch.
CELLS = re.compile(r"(?:[△▲－]?(?<!\d)\d[\d,.]*+[^\dぁ-ん、。]{0,30}+){7,}|(?:,\d{3}|\.\d)[△－\d]\d*,\d{3}")
AMOUNT = re.compile(r"\d[,.]\d|\d[億万千百]+円")
AFTER_LAST_FIGURE = re.compile(
    r"(?s).*(?:\d[億万千百]*円|[\d－％%])(?![\d,.年月日期ヶか百千万億兆円株名％%）)]|[ぁ-ん])|.*[%％][）)]+"
)


def company_in_header(markup: str) -> str | None:
    codes = "<ix:" not in markup and CODES.search(markup)
    return codes[2] or codes[1] if codes else None


def read_csv(source: Source, rows: Rows) -> Results:
    values = []
    for row in rows:
        if isinstance(row, InputError):
            yield row
        else:
            cells = row[1]
            name = cells["要素ID"].rpartition(":")[2]
            values.append((name, cells["コンテキストID"], cells.get("ユニットID", ""), cells["値"]))
    yield from assemble(source.name, instance_contents(values, _paragraphs))


def _paragraphs(text: str) -> Iterator[Block]:
    for paragraph in PARAGRAPH_START.split(text):
        yield from _blocks(paragraph)


def _blocks(paragraph: str) -> Iterator[Block]:
    prose = ""
    for sentence in re.findall(r"[^。]+。?|。", paragraph):
        start = _end_of_table(sentence)
        headings = [FIGURES] if start else []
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


def _end_of_table(sentence: str) -> int:
    """Where the sentence proper starts, when the cells of a table come before it."""
    opening = re.split("[ぁ-ん]、|は", sentence, maxsplit=1)[0]
    ends = [cells.end() for cells in CELLS.finditer(sentence)]
    if len(AMOUNT.findall(opening)) >= 4 and "、" not in opening:
        ends.append(len(opening))
    last = AFTER_LAST_FIGURE.match(sentence, 0, max(ends)) if ends else None
    return last.end() if last else 0
