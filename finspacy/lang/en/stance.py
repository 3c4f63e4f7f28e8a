"""The stance that opens an analyst's memo: "Slightly positive.", "[Negative]"."""

import re

STANCE = re.compile(
    r"\s*[\[(]?(?:(?:view|stance)\s*:\s*)?(?P<mild>(?:slightly|mildly|modestly|somewhat) )?"
    r"(?:(?P<positive>positive|bullish)|(?P<negative>negative|bearish)|neutral)"
    r"(?: ?[\]).:,;!\n–—]+\s*| - |$)",
    re.IGNORECASE,
)

# What else a column may hold, in lower case without spaces or hyphens.
RATINGS = {
    1: "buy strongbuy overweight outperform accumulate pos good",
    0: "hold equalweight marketweight marketperform sectorperform inline neu",
    -1: "sell strongsell underweight underperform reduce neg bad",
}
