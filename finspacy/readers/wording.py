"""What a piece of extracted text is, judged by its wording: a sentence, a list item, or half a sentence."""

import re

from finspacy.lang.ja.characters import RADICALS

JAPANESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uffef"
HAS_JAPANESE = re.compile(r"[ぁ-ヿ一-鿿]")
UNSEEN = "\x00-\x08\x0e-\x1f\xad\u200b-\u200d\ufeff\ufffe"
SYMBOL_FONT_BULLET = re.compile("^[\uf000-\uf0ff]")
JAPANESE_STOP = re.compile(r"[。｡]|[ぁ-ん][．.](?!\d)|(?:ます|です|ません|[しっれ]た|する|[あい]る|ない)$")
ENGLISH_STOP = re.compile(
    r"[.?!](?<=[\w%)”\"].)(?<!\bInc.)(?<!\bLtd.)(?<!\bCo.)(?<!\bCorp.)[)”\"]?(?: [A-Z]|$)"
)
TWO_WORDS = re.compile(r"(?s)\b[a-z]{2,}+.*?\b[a-z]{2}")  # in lower case, unlike a title's
FINISHED = re.compile(r"(?:[。｡．！？][」』）)]?|[.?!:：][)”\"]?)$")
BULLET = re.compile(r"[・･•●○◎■□◆◇▪◦➢➤►▶✓]|[-–] ")
NUMBERING = re.compile(
    r"[①-⑳⑴-⒇Ⅰ-Ⅻ【＜<〔［\[≪《※＊*]|[(（]\s?(?:\d{1,2}|[a-zA-Zａ-ｚア-ン]|[ivxⅰ-ⅹ]+|注\s?\d*)\s?[)）]"
    r"|(?:\d{1,2}|[a-zａ-ｚA-Zア-ン])[.．](?!\d|[A-Z]\.)"
    r"|(?:\d{1,2}|[a-zａ-ｚ])[)）]|注\s?\d*[)）:：.．]|[１-９] [一-鿿]{2}"
)
CLAUSE = re.compile(r"[ぁ-ん]、|。.{2}")
# Notes and slides state things without a full stop, but with a particle that no title has.
STATEMENT = re.compile(r"[一-鿿ァ-ー\d%％)）A-Z](?<![又或])(?:[はがを]|[もで](?![ぁ-ん])|により|のため).{2}")
TITLE_END = re.compile(
    r"(?:情報|注記|事項|状況|内訳|概要|方法|説明|理由|[金総差残]額|残高|内容"
    r"|もの|こと|場合|名称|資産|負債|債務|株式|取引|等|数|表|ついて|[)）】＞〕\]])$"
)
UNIT = re.compile(r"[(（〔]?(?:金額)?単位\s?[:：].{1,12}$|(?i:\((?:\w+ )?in (?:mill|thous).*\))$")
FURNITURE = re.compile(
    r"以\s*上|記|.{0,8}目\s*次.?|(?i:table of contents)|(?:P|Page )?[\d\W_]*"
    r"|.{0,60}\| \d{1,3}|[A-Z]{1,2}-\d{1,3}"
)
LONGEST_FURNITURE = 200
ONE_MARK = (
    r"(?:[(（\[]\s?(?:注|※|\*)?\s?(?:\d{1,3}|[a-zA-Z]|[ivx]+)?\s?[)）\]]"
    r"|[注※*＊†‡]+\s?\d{0,2}|\d{1,3}[)）]?|[a-e]\b)"
)
FOOTNOTE_MARK = re.compile(rf"\s*(?:{ONE_MARK}[,、\s]*){{1,4}}")
POWER_BASE = re.compile(r"(?:(?<![A-Za-z])(?:[ckｋ]?[mｍ]|ft)|[×x] ?10)$")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
RAISED_DIGITS = re.compile(r"(?<![mｍ⁰¹²³⁴-⁹])(?<!ft)(?<![×x]10)(?<![×x] 10)⁽?[⁰¹²³⁴-⁹]+⁾?")
UNUSUAL = re.compile(f"[{UNSEEN}\uf000-\uf0ff⁰¹²³⁴-⁹⺀-⿕]")


def tidy(text: str) -> str:
    if text.isspace():
        return ""
    if UNUSUAL.search(text):
        text = RAISED_DIGITS.sub("", re.sub(f"[{UNSEEN}]", "", text)).translate(RADICALS)
        text = SYMBOL_FONT_BULLET.sub("•", text.lstrip())
    text = " ".join(text.split())
    is_tight_bullet = text[:1] in "•▪◦●" and "!" <= text[1:2] <= "~"
    return f"{text[0]} {text[1:]}" if is_tight_bullet else text


def raised(text: str, before: str) -> str:
    """What stays of a superscript: nothing of a footnote's mark, lest it run into a figure."""
    if text.isdecimal() and POWER_BASE.search(before[-5:]):
        return text.translate(SUPERSCRIPTS)
    if FOOTNOTE_MARK.fullmatch(text):
        return " " if text != text.strip() else ""
    return text


def is_furniture(text: str) -> bool:
    """Whether a line is page furniture: a page number, a table's unit, and the like."""
    is_short = 0 < len(text) <= LONGEST_FURNITURE
    return is_short and "。" not in text and bool(FURNITURE.fullmatch(text) or UNIT.match(text))


def is_statement(text: str) -> bool:
    return not text.isascii() and bool(STATEMENT.search(text)) and not TITLE_END.search(text[-4:])


def has_sentence(text: str) -> bool:
    if "。" in text:
        return True
    if not text.isascii() and HAS_JAPANESE.search(text):
        return bool(JAPANESE_STOP.search(text))
    return bool((text.endswith(":") or ENGLISH_STOP.search(text)) and TWO_WORDS.search(text, 0, 400))


def is_finished(text: str) -> bool:
    return bool(FINISHED.search(text[-3:]))


def is_marked(text: str) -> bool:
    return bool(BULLET.match(text) or NUMBERING.match(text))
