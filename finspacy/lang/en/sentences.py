"""Where English sentences end."""

import re

STOP = re.compile(r"""(?<![.!?])[.!?]+["'”’)\]]*(?=\s+["'“‘(\[]*([A-Z0-9$€£¥•][\w']*|[ie][A-Z]\w+))""")
LAST_WORD = re.compile(r"[\w.&]*$")
TITLE = re.compile(r"Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Mt|Ft|vs?|e\.g|i\.e|cf|approx")
# These end a sentence only before a word that usually starts one.
ABBREVIATION = re.compile(
    r"(?:[a-z]\.)*[a-z]|inc|corp|co|cos|ltd|plc|bros|jr|sr|no|nos|fig|etc|est|dept|avg|pct|[\d.]*(?:bn|mn|mln|bln)"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|calif|fla|mass",
    re.IGNORECASE,
)
OPENING_WORD = re.compile(
    r"A|An|The|This|That|These|Those|It|Its|We|Our|They|Their|He|She|I|There|In|On|At|As|For|By|With|If|When"
    r"|While|Although|Despite|But|And|However|Meanwhile|Also|Still|Overall|One|Some|Most|Many|Several|All|Other"
    r"|Contacts|Firms|Sales|Revenues?|Net|Operating|Profits?|Earnings|Margins?|Demand|Prices|Costs|Growth"
    r"|Shares|Analysts|Management|Orders|Exports|Inflation"
)
RUNS_ON = re.compile(r"(?:,|\b(?:the|a|an|of|and|to|in|by|for|that|with))\s*$")


def sentence_ends(text: str) -> list[int]:
    ends = [0]
    for stop in STOP.finditer(text):
        before = text[max(ends[-1], stop.start() - 20) : stop.start()]
        if stop[0] == ".":
            word = LAST_WORD.findall(before)[0]
            is_list_number = len(word) <= 2 and word == before.strip() and word.isdigit()
            if is_list_number or TITLE.fullmatch(word):
                continue
            if ABBREVIATION.fullmatch(word) and (
                word == before.strip() or not OPENING_WORD.fullmatch(stop[1])
            ):
                continue
        ends.append(stop.end())
    return ends[1:]


def continues(line: str, following: str) -> bool:
    return bool(RUNS_ON.search(line[-12:])) or (following[:2].islower() and line.rstrip()[-1] not in ".!?:")
