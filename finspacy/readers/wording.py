"""What a piece of extracted text is, judged by its wording: a sentence, a list item, or half a sentence."""

import re

from finspacy.lang.ja.characters import RADICALS

JAPANESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uffef"
HAS_JAPANESE = re.compile(r"[ぁ-ヿ一-鿿]")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b-\u200d\ufeff\ufffe]")
SYMBOL_FONT_BULLET = re.compile("^[\uf000-\uf0ff]")
JAPANESE_STOP = re.compile(r"[。｡]|[ぁ-ん][．.](?!\d)|(?:ます|です|ません|[しっれ]た|する|[あい]る|ない)$")
ENGLISH_STOP = re.compile(
    r"(?<=[\w%)”\"])(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)[.?!][)”\"]?(?: [A-Z]|$)|:$"
)
FINISHED = re.compile(r"(?:[。｡．！？][」』）)]?|[.?!:：][)”\"]?)$")
BULLET = re.compile(r"[・･•●○◎■□◆◇▪◦➢➤►▶✓]|[-–] ")
NUMBERING = re.compile(
    r"[①-⑳⑴-⒇Ⅰ-Ⅻ【＜<〔［\[≪《※＊*]|[(（]\s?(?:\d{1,2}|[a-zA-Zａ-ｚア-ン]|[ivxⅰ-ⅹ]+|注\s?\d*)\s?[)）]"
    r"|(?:\d{1,2}|[a-zａ-ｚA-Zア-ン])[.．](?!\d|[A-Z]\.)"
    r"|(?:\d{1,2}|[a-zａ-ｚ])[)）]|注\s?\d*[)）:：.．]|[１-９] [一-鿿]{2}"
)
# A sentence starts with a hiragana only in a few words; anything else is the rest of a word or a clause.
MID_SENTENCE_START = re.compile(
    r"[、。，」）ァィゥェォッャュョー]|(?!こ[のれうこち]|そ[のれうしこ]|また|まず|なお|さら|しかし|したが|わが|わた"
    r"|ただし|いずれ|いま|あわせ|あら|かかる|すべて|すなわち"
    r"|つ[ぎま]|よって|より|ほか|うち|ものづ|のれん|たな卸|[おご][一-鿿])[ぁ-ん]"
)
MID_SENTENCE_END = re.compile(r"(?:[をがにはでてしやび]|(?<!こ)と|(?<!も)の|(?<!とお)り)$")
CLAUSE = re.compile(r"[ぁ-ん]、|。.{2}")
COMPLETE_END = re.compile(r"(?:ました|ます|です|こと|場合|。[(（][^。]*[)）])$")
SHORTEST_WRAPPED_LINE = 25


def tidy(text: str) -> str:
    text = SYMBOL_FONT_BULLET.sub("•", " ".join(INVISIBLE.sub("", text).split()))
    return text.translate(RADICALS) if re.search("[⺀-⿕]", text) else text


def has_sentence(text: str) -> bool:
    if HAS_JAPANESE.search(text):
        return bool(JAPANESE_STOP.search(text))
    return bool(ENGLISH_STOP.search(text)) and len(re.findall(r"\b[a-z]{2,}", text[:400])) >= 2


def is_finished(text: str) -> bool:
    return bool(FINISHED.search(text[-3:]))


def is_marked(text: str) -> bool:
    return bool(BULLET.match(text) or NUMBERING.match(text))


def glue(before: str, after: str) -> str:
    """What goes between two lines of one paragraph."""
    if re.search(f"[{JAPANESE}]", before[-1:] + after[:1]) or re.search(r"\w-$", before[-2:]):
        return ""
    is_japanese = HAS_JAPANESE.search(before[-20:] + after[:20])
    return "" if is_japanese and not (before[-1].isalpha() and after[0].isalpha()) else " "


def runs_on(text: str, following: str) -> bool:
    """Whether `following` is the rest of a sentence that `text` leaves open."""
    if is_finished(text) or is_marked(following):
        return False
    if not HAS_JAPANESE.search(text):
        return len(text) > 40 and following[:2].islower()
    if text[-1] in "、，" or following[0] in "、。":
        return True
    if len(text) < SHORTEST_WRAPPED_LINE:
        return False
    tail = text[-120:]
    if MID_SENTENCE_START.match(following):
        return True
    if COMPLETE_END.search(tail) or following[0] in "(（" or not re.search("[、。]", following):
        return False
    is_item = (BULLET.match(text) or "：" in text[:20]) and "。" not in text
    return not is_item and bool(MID_SENTENCE_END.search(tail) or CLAUSE.search(tail))
