"""From a document's blocks to its prose: paragraphs, and the headings that have prose beneath them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from finspacy.errors import InputError
from finspacy.lang.ja.characters import RADICALS

JAPANESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uffef"
HAS_JAPANESE = re.compile(r"[ぁ-ヿ一-鿿]")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b-\u200d\ufeff\ufffe]")
SENTENCE_END = re.compile(
    r"[。｡]|[ぁ-ん]．|(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<=[\w%)”\"])[.?!][)”\"]?(?: [A-Z]|$)"
)
FINISHED = re.compile(r"(?:[。｡．！？][」』）)]?|[.?!:：][)”\"]?)$")
BULLET = re.compile(r"[・･•●○◎■□◆◇▪◦➢➤►▶✓\uf000-\uf8ff]|[-–] ")
NUMBERING = re.compile(
    r"[①-⑳⑴-⒇Ⅰ-Ⅻ【＜<〔［\[≪《※＊*]|[(（]\s?(?:\d{1,2}|[a-zA-Zａ-ｚア-ン]|[ivxⅰ-ⅹ]+|注\s?\d*)\s?[)）]"
    r"|(?:\d{1,2}|[a-zａ-ｚA-Zア-ン])(?:[.．](?!\d|[A-Z]\.)|[)）])|注\s?\d*[)）:：.．]"
)
CONTENTS_LINE = re.compile(r"[…‥]{3}|[.．・･·]{6}|(?:\. ){6}")
FURNITURE = re.compile(
    r"[(（]?(?:金額)?単位\s?[:：].*|[(（](?:[百千]?万?円|億円|%|％)[)）]|以\s*上|.{0,8}目\s*次.?|(?i:table of contents)"
    r"|[^\w]*(?:P|Page )?[\d\W]*|.{0,60}\| \d{1,3}|(?i:\((?:amounts |dollars )?in (?:millions|thousands).*)"
)
NUMBER = re.compile(r"\d[\d,.，．]*")
LONGEST_HEADING = 100
MOST_HEADINGS = 6  # more in a row than this are a list or the labels of a chart


@dataclass
class Block:
    text: str
    page_starts: tuple[tuple[int, int], ...] = ()  # (page, offset in the text), for PDFs


FIGURES = Block("")  # stands where a numeric table was


def tidy(text: str) -> str:
    text = " ".join(INVISIBLE.sub("", text).split())
    return text.translate(RADICALS) if re.search("[⺀-⿕]", text) else text


def has_sentence(text: str) -> bool:
    if HAS_JAPANESE.search(text):
        return "。" in text or bool(re.search(r"｡|[ぁ-ん][．.](?!\d)|(?:ます|ました|です|ません)$", text))
    return (
        bool(SENTENCE_END.search(text) or text.endswith(":"))
        and len(re.findall(r"\b[a-z]{2,}", text[:400])) >= 2
    )


def glue(before: str, after: str) -> str:
    """What goes between two lines of one paragraph."""
    if re.search(f"[{JAPANESE}]", before[-1:] + after[:1]) or re.search(r"\w-$", before[-2:]):
        return ""
    is_japanese = HAS_JAPANESE.search(before[-20:] + after[:20])
    return "" if is_japanese and not (before[-1].isalpha() and after[0].isupper()) else " "


def rejoin(blocks: Iterable[Block]) -> Iterator[Block]:
    """Mend sentences that the author or a page break split over several paragraphs."""
    pieces: list[str] = []
    for block in blocks:
        if pieces and block.text and runs_on(pieces[-1], block.text):
            pieces += [glue(pieces[-1], block.text), block.text]
            continue
        if pieces:
            yield Block("".join(pieces))
        pieces = [block.text] if block.text else []
        if not pieces:
            yield block
    if pieces:
        yield Block("".join(pieces))


def runs_on(text: str, following: str) -> bool:
    if FINISHED.search(text[-3:]) or BULLET.match(following) or NUMBERING.match(following):
        return False
    if not HAS_JAPANESE.search(text):
        return len(text) > 40 and following[0].islower() and not following[1:2].isupper()
    if text[-1] in "、，" or re.match(r"[、。，をんっ」]|ま(?:す|した|せん)|した。|す。|た。", following):
        return True
    is_clause = bool(re.search("。.{2,}$|[ぁ-ん]、|[はがを]", text[-120:])) and len(text) >= 30
    is_title = (NUMBERING.match(text) or BULLET.match(text) or text[0] in "(（") and "。" not in text
    is_title = (
        is_title
        and not re.search("[ぁ-ん]、|[がをにはの]$", text)
        or re.search("。[(（][^。]*[)）]$", text[-120:])
    )
    return is_clause and not is_title and bool(re.search("[、。]", following)) and following[0] not in "(（"


def keep_prose(blocks: Iterable[Block]) -> list[Block]:
    kept: list[Block] = []
    headings: list[Block] = []
    above_figures: list[Block] = []  # a segment's heading often has its table before its prose
    for block in blocks:
        text = block.text
        if text and (CONTENTS_LINE.search(text) and not has_sentence(text) or FURNITURE.fullmatch(text)):
            if CONTENTS_LINE.search(text):
                headings, above_figures = [], []
        elif _is_prose(text):
            kept += [*(headings or above_figures)[-MOST_HEADINGS:], block]
            headings, above_figures = [], []
        elif text and len(text) <= LONGEST_HEADING and len(NUMBER.findall(text)) < 8:
            headings.append(block)
        elif headings:
            headings, above_figures = [], headings
    return kept


def _is_prose(text: str) -> bool:
    if has_sentence(text):
        return True
    # Notes and slides state things without a full stop.
    grammar = len(re.findall(r"[ぁ-ん]+|\b[a-z]{2,}", text[:400]))
    return (
        grammar >= 8
        and len(text) > 50
        or bool(re.match(r"[・･•▪◦➢➤]\s?\w", text))
        and len(NUMBER.findall(text)) < 4
    )


def compose(blocks: Iterable[Block]) -> tuple[str, tuple[int, ...]]:
    """The prose with a blank line between blocks, and the offset at which each page starts."""
    kept = keep_prose(blocks)
    if not kept:
        raise InputError("no prose: it has only tables, figures or headings")
    page_starts: list[int] = []
    offset = 0
    for block in kept:
        for page, start in block.page_starts:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(block.text) + 2
    return "\n\n".join(block.text for block in kept), tuple(page_starts)
