"""A cause-effect pair in its document."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from finspacy.lang.vocabulary import vocabulary_for

Bounds = tuple[int, int]
HEADING_REACH = 25  # sentences
CONTEXT = 4  # sentences before a pair that may name its segment


@dataclass(frozen=True, eq=False)
class Source:
    """A stored document."""

    lang: str
    id: str
    text: str
    sentences: list[Bounds]
    company: str | None
    published: str | None
    moment: float | None
    details: dict[str, Any]

    @cached_property
    def _starts(self) -> list[int]:
        return [start for start, _ in self.sentences]

    def sentence_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def sentence(self, index: int) -> str:
        return self.text_at(self.sentences[index])

    def text_at(self, bounds: Bounds) -> str:
        return self.text[slice(*bounds)]


@dataclass(frozen=True)
class Pair:
    source: Source
    cause: Bounds
    effect: Bounds
    clue: Bounds | None
    subject: Bounds | None
    score: float

    @classmethod
    def of(cls, source: Source, spans: list[Any], score: float) -> "Pair":
        cause, effect, clue, subject = (span and tuple(span) for span in spans)
        return cls(source, cause, effect, clue, subject, score)

    @classmethod
    def of_relation(cls, source: Source, relation: dict[str, Any]) -> "Pair":
        """From a relation of `doc._.fin.to_dict()`."""
        quotes = map(relation.get, ("cause", "effect", "clue", "subject"))
        return cls.of(
            source, [quote and (quote["start"], quote["end"]) for quote in quotes], relation.get("score", 1.0)
        )

    @cached_property
    def passage(self) -> range:
        """The sentences that hold the pair."""
        holders = [
            self.source.sentence_at(span[0]) for span in (self.cause, self.effect, self.subject) if span
        ]
        return range(min(holders), max(holders) + 1)

    @cached_property
    def headings(self) -> list[int]:
        """The two nearest above it, nearest first."""
        is_heading = vocabulary_for(self.source.lang).is_heading
        above = range(self.passage[0] - 1, max(self.passage[0] - HEADING_REACH, 0) - 1, -1)
        return [i for i in above if is_heading(self.source.sentence(i))][:2]

    @cached_property
    def context(self) -> range:
        """The sentences just before it, under the same heading."""
        return range(
            max(self.passage[0] - CONTEXT, self.headings[0] + 1 if self.headings else 0), self.passage[0]
        )

    @property
    def cause_text(self) -> str:
        return self.source.text_at(self.cause)

    @property
    def effect_text(self) -> str:
        """With its subject."""
        return " ".join(self.source.text_at(span) for span in (self.subject, self.effect) if span)

    @property
    def topic_text(self) -> str:
        """The effect, with the heading that says which segment it is about."""
        return " ".join([*map(self.source.sentence, self.headings[:1]), self.effect_text])

    @cached_property
    def wording(self) -> str:
        """The passage's, less the spacing and character widths in which two files of one filing differ."""
        passage = "".join(map(self.source.sentence, self.passage))
        return "".join(vocabulary_for(self.source.lang).fold(passage).split())

    def repeats(self, other: "Pair") -> bool:
        """Whether it says again what a pair of the same wording says, in another place."""
        ours, theirs = self.source, other.source
        if ours.id == theirs.id and self.passage == other.passage:
            return False
        if ours.company and theirs.company and ours.company != theirs.company:
            return False
        # Without a figure, the same words under another heading may be about another segment.
        has_figure = any(map(str.isdigit, self.wording))
        same_day = ours.id != theirs.id and len({s.published[:10] for s in (ours, theirs) if s.published}) < 2
        headings = {pair.source.sentence(i) for pair in (self, other) for i in pair.headings[:1]}
        return has_figure or (ours.company == theirs.company and (same_day or len(headings) < 2))
