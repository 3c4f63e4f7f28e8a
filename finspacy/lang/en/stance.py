"""The stance that opens an analyst's memo: "Slightly positive.", "[Negative]"."""

import re

STANCE = re.compile(
    r"\s*[\[(]?(?:(?:view|stance)\s*:\s*)?(?P<mild>(?:slightly|mildly|modestly|somewhat) )?"
    r"(?:(?P<positive>positive|bullish)|(?P<negative>negative|bearish)|neutral)"
    r"(?: ?[\]).:,;!\n–—]+\s*| - |$)",
    re.IGNORECASE,
)
