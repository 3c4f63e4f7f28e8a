"""What evidence search knows of a language's financial wording."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from finspacy.lang import package_of


class Concept(NamedTuple):
    name: str  # as filings write it
    kind: str  # one company's "result" or "balance" sheet item, or an event in a "market"
    pattern: re.Pattern[str]


@dataclass(frozen=True)
class Vocabulary:
    time_zone: tzinfo  # of dates that state none
    concepts: list[Concept]
    fold: Callable[[str], str]  # the patterns read folded text
    terms: Callable[
        [str], list[str]
    ]  # of folded text, for the store's index: changing them changes its format
    is_content: Callable[[str, str], bool]  # from a word and its tag
    is_name: Callable[[str], bool]  # whether a word has the form of a noun
    is_heading: Callable[[str], bool]
    figures: Callable[[str], Iterator[tuple[int, int, float]]]  # start, end and value
    rise: re.Pattern[str]
    fall: re.Pattern[str]
    cost: re.Pattern[str]  # an effect about something whose rise is bad news
    turn: re.Pattern[str]  # a negation or an end, which makes a direction word unsafe to read
    vague: re.Pattern[str]  # a whole span that says nothing by itself, like "the above factors"
    question: re.Pattern[str]  # words that ask why, and say nothing of what

    def direction(self, folded: str) -> int:
        """1 or -1 where the text plainly only rises or only falls, else 0."""
        if self.turn.search(folded):
            return 0
        return bool(self.rise.search(folded)) - bool(self.fall.search(folded))

    def is_vague(self, text: str) -> bool:
        return bool(self.vague.fullmatch(self.fold(text)))

    def concepts_in(self, folded: str) -> list[Concept]:
        return [concept for concept in self.concepts if concept.pattern.search(folded)]


def read_concepts(path: Path) -> list[Concept]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    return [Concept(name, kind, re.compile(pattern)) for name, kind, pattern in rows]


@cache
def vocabulary_for(lang: str) -> Vocabulary:
    return import_module(f"{package_of(lang)}.vocabulary").VOCABULARY
