"""Where English sentences end."""

import re

# Closing quotes, Markdown's emphasis and a footnote's mark belong to the sentence before them.
CLOSERS = (
    r"""(?:["'”’)\]*_†‡⁰¹²³⁴-⁹]|\[\^?\d{1,3}(?:, ?\d{1,3})*\]|\(\d{1,2}\)|(?<=[a-z]{3}\.)\d{1,2}){0,8}"""
)
STOP = re.compile(
    rf"""(?<![.!?])[.!?]++{CLOSERS}(?=\s++["'“‘(\[*_]{{0,6}}([A-Z0-9$€£¥₹•][\w']*|[ie][A-Z]\w+))"""
)
LAST_WORD = re.compile(r"[\w.&]*$")
TITLE = re.compile(r"Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Mt|Ft|vs?|e\.g|i\.e|cf|approx")
# These end a sentence only before a word that usually starts one.
ABBREVIATION = re.compile(
    r"(?:[a-z]\.)*[a-z]|inc|corp|co|cos|ltd|plc|llc|llp|bros"
    r"|jr|sr|no|nos|fig|etc|est|dept|avg|pct|[\d.]*(?:bn|mn|mln|bln)"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|calif|fla|mass"
    r"|rs|rp|rmb|tk|kr|fr|sfr|shs?|ksh|vol|sec|art|pp|para|yr|qtr|adj|incl|excl|ltda|pvt|pte|pty|bhd",
    re.IGNORECASE,
)
OPENING_WORD = re.compile(
    r"A|An|The|This|That|These|Those|It|Its|We|Our|They|Their|He|She|I|There|In|On|At|As|For|By|With|If|When"
    r"|While|Although|Despite|But|And|However|Meanwhile|Also|Still|Overall|One|Some|Most|Many|Several|All|Other"
    r"|Contacts|Firms|Sales|Revenues?|Net|Operating|Profits?|Earnings|Margins?|Demand|Prices|Costs|Growth"
    r"|Shares|Analysts|Management|Orders|Exports|Inflation|Volumes?|Results|Customers"
)
# "…in the U.S. China was weak": a place with a verb of its own starts a sentence, unlike "U.S. China policy".
PLACE_AND_VERB = re.compile(
    r"\s+(?:China|Japan|India|Korea|Taiwan|Asia|Europe|Germany|France|Italy|Spain|Britain|Canada|Mexico|Brazil"
    r"|Australia|Africa|Russia|EMEA|APAC|(?:Latin|South|North) America) "
    r"(?:is|was|were|has|had|will|also|remains|continues|grew|rose|fell|saw|led|[a-z]{3,}ed)\b"
)
SECTION_NUMBER = re.compile(r"(?i)\s{0,9}(?:note|item|part) (?:\d{1,2}[a-c]?|[ivx]{1,4})")
# As in "See Note 7. Leases, to the statements" and "under Item 1A. Risk Factors of this report".
CITED_SECTION = re.compile(r"\b(?:Note|Item)\s\d{1,2}[A-C]?$")
SECTION_TITLE = re.compile(
    r"""\s+["“]?(?!(?:The|A|An|In|On|As|At|For|Our|We|This|These|If|During|See|Refer)\b)[A-Z][\w’'-]+"""
    r"""(?:[,–—]|\s(?:[A-Z(–—]|(?:and|of|for|to|in|under)\b)|(?:\s\w+){0,4}(?:\.?[”"]|, (?:for|to) ))"""
)
LONGEST_BRACKET = 100
CLOSES = re.compile(r"[^()]*\)")
DEFINED_NAME = re.compile(r"""\. \((?:the )?["“]""")
RUNS_ON = re.compile(r"(?:,|\b(?:the|a|an|of|and|to|in|by|for|that|with))\s*$")


def sentence_ends(text: str) -> list[int]:
    ends = [0]
    for stop in STOP.finditer(text):
        before = text[max(ends[-1], stop.start() - 20) : stop.start()]
        if stop[0] == ".":
            word = LAST_WORD.findall(before)[0]
            is_list_number = len(word) <= 2 and word == before.strip() and word.isdigit()
            if (
                is_list_number
                or TITLE.fullmatch(word)
                or SECTION_NUMBER.fullmatch(text, ends[-1], stop.start())
            ):
                continue
            if CITED_SECTION.search(before) and SECTION_TITLE.match(text, stop.end()):
                continue
            if word[:1].isupper() and len(word) <= 6 and _is_in_or_before_brackets(text, stop.start()):
                continue
            opens = OPENING_WORD.fullmatch(stop[1]) or PLACE_AND_VERB.match(text, stop.end())
            if ABBREVIATION.fullmatch(word) and (word == before.strip() or not opens):
                continue
        ends.append(stop.end())
    return ends[1:]


def _is_in_or_before_brackets(text: str, stop: int) -> bool:
    """As in "(N.Y. Sup. Ct. 2020)" and "Norvik Ltda. (“Norvik”)"."""
    before = text[max(0, stop - LONGEST_BRACKET) : stop]
    is_inside = before.rfind("(") > before.rfind(")") and CLOSES.match(text, stop, stop + LONGEST_BRACKET)
    return bool(is_inside or DEFINED_NAME.match(text, stop))


def continues(line: str, following: str) -> bool:
    return bool(RUNS_ON.search(line[-12:])) or (following[:2].islower() and line.rstrip()[-1] not in ".!?:")
