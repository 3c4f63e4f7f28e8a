"""Where Japanese sentences end."""

import re

OPENERS = dict(zip("」』）)】〕］]〉》”｣", "「『（（【〔［［〈《“｢", strict=True))
SAME_WIDTH = {"(": "（", "[": "［"}
BRACKET = re.compile(r"[「『（(【〔［\[〈《“｢」』）)】〕］\]〉》”｣]")
# A bracket left open for longer than this was never closed, whatever closes a later one.
LONGEST_BRACKET = 400
STOP = re.compile(
    r"[。｡]+[」』）)]*(?:[⁰¹²³⁴-⁹]+|\[\^?\d{1,3}\])*"
    r"|(?<![a-zA-Z！？!?])[！？!?]+(?![！？!?。」』）)a-zA-Z]|と[はいの思言聞]|って|[がをの])"
    # A full stop, unless in a decimal, a list number, an abbreviation or an ellipsis.
    r"|(?<=[^\W\da-zA-Zａ-ｚＡ-Ｚ]|[%％）)」])[．.](?![．.])"
    r"|(?<=\d{3})．(?!\d)|(?<=[ぁ-ん][A-Z]{2})．|(?<=[A-Z]{3})．(?![A-Z\d])"
)
CLOSED_REMARK = re.compile(r"。[」』）)](?![ぁ-ん、，。「『])")
RUNS_ON = re.compile(r"[、，,]\s*$")
# No sentence starts with punctuation, a small kana, a particle or an ending.
CANNOT_START = re.compile(r"[、。，」）をんっゃゅょーッャュョ]|ます|ました|して[おい]|した[。が]")


def sentence_ends(text: str) -> list[int]:
    brackets = _outer_brackets(text)
    ends = [0]
    for stop in STOP.finditer(text):
        while brackets and brackets[-1][1] <= stop.start():
            brackets.pop()
        if not brackets or stop.start() < brackets[-1][0]:
            closes_emphasis = text.startswith("**", stop.end()) and text.count("**", ends[-1], stop.end()) % 2
            ends.append(stop.end() + 2 * closes_emphasis)
            continue
        opening, closing = brackets[-1]
        stands_alone = opening - ends[-1] < 3 and not text[ends[-1] : opening].strip()
        if stands_alone and closing == stop.end() and CLOSED_REMARK.match(text, closing - 2):
            ends.append(closing)
    return ends[1:]


def _outer_brackets(text: str) -> list[tuple[int, int]]:
    """The outermost closed brackets, last first."""
    waiting: dict[str, list[int]] = {opener: [] for opener in OPENERS.values()}
    closed: list[tuple[int, int]] = []
    for bracket in BRACKET.finditer(text):
        if bracket[0] not in OPENERS:
            waiting[SAME_WIDTH.get(bracket[0], bracket[0])].append(bracket.start())
        elif starts := waiting[OPENERS[bracket[0]]]:
            start = starts.pop()
            if bracket.end() - start <= LONGEST_BRACKET:
                while closed and closed[-1][0] > start:
                    closed.pop()
                closed.append((start, bracket.end()))
    return closed[::-1]


def continues(line: str, following: str) -> bool:
    return bool(RUNS_ON.search(line[-8:]) or CANNOT_START.match(following))
