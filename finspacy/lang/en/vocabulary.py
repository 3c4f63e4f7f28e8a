import re
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from finspacy.lang.vocabulary import Vocabulary, read_concepts

WORD = re.compile(r"\d+[a-z]\w*|[a-z][a-z0-9]+")
EMPTY_WORDS = STOP_WORDS - {"up", "down", "top", "bottom", "more", "less"}
STEM = 6
FIGURE = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?(%|percent|billion|bn|million|mn|m\b|basis|bp)")
UNITS = {"billion": 1e9, "bn": 1e9, "million": 1e6, "mn": 1e6, "m": 1e6}


def figures(folded: str) -> Iterator[tuple[int, int, float]]:
    for found in FIGURE.finditer(folded):
        yield *found.span(), float(found[1].replace(",", "")) * UNITS.get(found[2], 1)


VOCABULARY = Vocabulary(
    time_zone=UTC,
    concepts=read_concepts(Path(__file__).with_name("concepts.tsv")),
    fold=str.lower,
    terms=lambda folded: [
        word.removesuffix("s")[:STEM] for word in WORD.findall(folded) if word not in EMPTY_WORDS
    ],
    is_content=lambda word, tag: word not in EMPTY_WORDS and any(map(str.isalnum, word)),
    is_name=lambda word: word.isalpha() and not word.endswith(("ed", "ing", "ly")),
    is_heading=lambda sentence: len(sentence) <= 80 and sentence[-1] not in ".!?;,",
    figures=figures,
    rise=re.compile(
        r"\b(?:increas|r[io]s(?:e|ing)|gr[eo]w|higher|up\b|climb|jump|surg(?:e|ing)|expand|soar|strong|gain)"
    ),
    fall=re.compile(
        r"\b(?:decreas|declin|f[ae]ll|lower|down\b|drop|shr[aiu]nk|slid|slip|slump|plung|weak|reduc|compress)"
    ),
    cost=re.compile(r"\b(?:costs?|expenses?|opex)\b(?!.*(?:income|profit|margin|sales))"),
    turn=re.compile(r"\b(?:not?|never|loss(?:es)?|slow\w*|stall\w*|stopped|offset)\b|n't"),
    vague=re.compile(
        r"(?:(?:the|this|that|these|those|it|which|same|above|factors?|impacts?|effects?|reasons?) ?)+"
    ),
    question=re.compile(
        r"^(?:why(?: (?:did|does|do|is|are|was|were|has|have))?|what (?:caused|drove)|reasons? for)\b|\?$"
    ),
)
