"""A query, or a note's reason, as the models read it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from finspacy.errors import InputError
from finspacy.evidence.models import Models
from finspacy.evidence.movement import Movements
from finspacy.evidence.pairs import Fact
from finspacy.evidence.words import Word, split
from finspacy.lang import check_language
from finspacy.lang.vocabulary import vocabulary_for

LONGEST_QUERY = 1_000
MAX_WORDS = 32  # content words that are matched


@dataclass(frozen=True)
class Query:
    text: str
    words: list[Word]  # the content words
    entries: np.ndarray  # [word] of lexicon.ENTRY
    movements: Movements
    facts: list[Fact]
    tone: float  # from -1 for bad news to 1 for good

    @classmethod
    def read(cls, models: Models, text: str, analysis: Any = None) -> "Query":
        """`analysis` is the `doc._.fin` of the text, for a caller that analyses many at once."""
        words = split(text, models.lang)
        content = [i for i, word in enumerate(words) if word.is_content][-MAX_WORDS:]
        movements = models.movements([[word.text for word in words]])
        analysis = analysis or models.nlp(text)._.fin
        polarity = analysis.polarity
        return cls(
            text,
            [words[i] for i in content],
            models.lexicon.entries(words[i].text for i in content),
            Movements(*(values[content] for values in movements)),
            [Fact.of(vars(fact)) for fact in analysis.facts],
            polarity.positive - polarity.negative if polarity else 0.0,
        )


def check_query(text: str, lang: str, limit: int) -> None:
    if limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if not text.strip():
        raise InputError("the query is empty")
    if len(text) > LONGEST_QUERY:
        raise InputError(
            f"the query is longer than {LONGEST_QUERY:,} characters; for a whole note, use brief"
        )
    check_language(text, lang)


def plain_query(text: str, lang: str) -> str:
    """Without the words that only ask why."""
    return vocabulary_for(lang).question.sub("", text.strip()).strip() or text.strip()
