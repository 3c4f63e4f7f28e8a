"""Joins the lines of a paragraph, for every format: wrapped lines, and sentences cut by a page break."""

import re
from collections.abc import Iterable, Iterator, Sequence

from finspacy.lang import rules_for
from finspacy.lang.sentences import paragraph_bounds
from finspacy.readers.blocks import PAGE_BREAK, Block
from finspacy.readers.wording import (
    BULLET,
    CLAUSE,
    HAS_JAPANESE,
    JAPANESE,
    is_finished,
    is_furniture,
    is_marked,
    tidy,
)

# A sentence starts with a hiragana only in a few words; anything else is the rest of a word or a clause.
MID_SENTENCE_START = re.compile(
    r"[、。，」）ァィゥェォッャュョー]|(?!こ[のれうこち]|そ[のれうしこ]|また|まず|なお|さら|しかし|したが|わが|わた"
    r"|ただし|いずれ|いま|あわせ|あら|かかる|すべて|すなわち"
    r"|つ[ぎま]|よって|より|ほか|うち|ものづ|のれん|たな卸|[おご][一-鿿])[ぁ-ん]"
)
MID_SENTENCE_END = re.compile(r"(?:[をがにはでてしやび]|(?<!こ)と|(?<!も)の|(?<!とお)り)$")
COMPLETE_END = re.compile(r"(?:ました|ます|です|こと|場合|。[(（][^。]*[)）])$")
SHORTEST_WRAPPED_LINE = 25
LOWER_CASE = re.compile(r"(?!www|http|n/[am])[a-z][a-z ]")
OPEN_END = re.compile(r"(?: (?:the|of|to|in|by|an?|on|for|with|from)|\$)$")
SECTION = re.compile(r"(?:NOTE|ITEM|PART) [\dIV]|Item \d+[A-C]?\.")
ITEM_END = re.compile(r"[;,] (?:and|or|but)$|;$")
ABBREVIATION_END = re.compile(r"\b(?:U\.[SK]|Inc|Corp|Co|Ltd|No|vs|e\.g|i\.e)\.$")
JAPANESE_LETTER = re.compile(f"[{JAPANESE}]")


def join(lines: Sequence[Block]) -> Block:
    """One paragraph, with the offset at which each of its pages starts."""
    if len(lines) == 1:
        return lines[0]
    pieces: list[str] = []
    starts: dict[int, int] = {}
    length = 0
    for line in lines:
        space = _space_between(pieces[-1], line.text) if pieces else ""
        for page, offset in line.page_starts:
            starts.setdefault(page, length + len(space) + offset)
        pieces.append(space + line.text)
        length += len(pieces[-1])
    return Block("".join(pieces), tuple(starts.items()))


def rejoin(blocks: Iterable[Block]) -> Iterator[Block]:
    """Mends sentences that the author or a page break split over several paragraphs."""
    lines: list[Block] = []
    is_new_page = False
    for block in blocks:
        if block is PAGE_BREAK:
            is_new_page = True
            continue
        if block.text and is_furniture(block.text):
            continue
        if lines and not (block.text and runs_on(lines[-1].text, block.text, is_new_page)):
            yield join(lines)
            lines = []
        is_new_page = False
        if block.text:
            lines.append(block)
        else:
            yield block
    if lines:
        yield join(lines)


def unwrap(text: str) -> Iterator[Block]:
    """The paragraphs of text that was wrapped by hand, as in <pre>. A form feed is a page break."""
    rules = rules_for("ja" if HAS_JAPANESE.search(text) else "en")
    for number, page in enumerate(text.split("\f")):
        if number:
            yield PAGE_BREAK
        for passage in re.split(r"\n\s*\n", page):
            groups: list[list[Block]] = []
            for start, end in paragraph_bounds(passage, rules):
                lines = [Block(line) for line in map(tidy, passage[start:end].splitlines()) if line]
                if lines and groups and runs_on(groups[-1][-1].text, lines[0].text, is_cut=True):
                    groups[-1] += lines
                elif lines:
                    groups.append(lines)
            yield from map(join, groups)


def runs_on(text: str, following: str, is_cut: bool = False) -> bool:
    """Whether `following` is the rest of a sentence. `is_cut` says that a page or a margin ended `text`."""
    if is_finished(text):
        return is_cut and bool(LOWER_CASE.match(following)) and bool(ABBREVIATION_END.search(text[-8:]))
    if is_marked(following) and not (
        is_cut and following[0] == "(" and text[-1].isalpha() and len(text) > 200
    ):
        return False
    if not HAS_JAPANESE.search(text):
        return _runs_on_in_english(text, following, is_cut)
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


def _runs_on_in_english(text: str, following: str, is_cut: bool) -> bool:
    if LOWER_CASE.match(following):
        return is_cut or len(text) > 40 or rules_for("en").continues(text, "")
    if len(text) > 80 and OPEN_END.search(text[-6:]) and not is_marked(text):
        return True
    if not is_cut or len(text) <= 40 or ITEM_END.search(text[-6:]) or SECTION.match(following):
        return False
    # A heading or a bullet may also end without a stop, but is not followed by the rest of a sentence.
    is_prose = len(re.findall(r" [a-z]", text[-200:])) > (12 if is_marked(text) else 7)
    goes_on = "." in following or len(following) > 60
    return rules_for("en").continues(text, following) or (is_prose and goes_on)


def _space_between(before: str, after: str) -> str:
    if JAPANESE_LETTER.search(before[-1:] + after[:1]) or re.search(r"\w-$", before[-2:]):
        return ""
    is_japanese = HAS_JAPANESE.search(before[-20:] + after[:20])
    return "" if is_japanese and not (before[-1].isalpha() and after[0].isalpha()) else " "
