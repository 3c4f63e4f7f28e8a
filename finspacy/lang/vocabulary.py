"""What evidence search knows of a language's financial wording."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache
from importlib import import_module

from finspacy.lang import package_of
from finspacy.lang.glossary import Glossary


@dataclass(frozen=True)
class Vocabulary:
    time_zone: tzinfo  # of dates that state none
    glossary: Glossary
    # The shortest words of a sentence: the text, norm, tag and offset of each.
    tokens: Callable[[str], Iterable[tuple[str, str, str, int]]]
    fold: Callable[[str], str]  # `terms`, the glossary and `vague` read folded text
    terms: Callable[[str], list[str]]  # for the store's index: changing them changes its format
    is_content: Callable[[str, str], bool]  # from a word and its tag
    is_heading: Callable[[str], bool]
    vague: re.Pattern[str]  # a whole span that says nothing by itself, like "the above factors"
    question: re.Pattern[str]  # words that ask why, and say nothing of what

    def is_vague(self, text: str) -> bool:
        return bool(self.vague.fullmatch(self.fold(text)))


@cache
def vocabulary_for(lang: str) -> Vocabulary:
    return import_module(f"{package_of(lang)}.vocabulary").VOCABULARY
