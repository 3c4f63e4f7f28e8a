"""A cause-effect pair in its document, with the facts that it states."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from finspacy.evidence.words import FIGURE, Word, split
from finspacy.lang.vocabulary import vocabulary_for

Bounds = tuple[int, int]
HEADING_REACH = 25  # sentences
CONTEXT = 4  # sentences before a pair that may name its segment
# Where a word stands, for a pair: in it, elsewhere in its sentences, in the ones before, or in a heading.
FIELDS = EFFECT, CAUSE, BEFORE, AFTER, PREVIOUS, EARLIER, HEADING, OUTER_HEADING = range(8)
BOOKKEEPING = {"balance_sheet", "cash_flow"}


class Content(NamedTuple):
    text: str
    sentences: list[Bounds]
    details: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Source:
    """A stored document. A query weighs many and quotes few, so its content is read only on need."""

    lang: str
    id: str
    company: str | None
    name: str | None  # the company's, as the store spells it
    published: str | None
    moment: float | None
    read: Callable[[], Content]

    @cached_property
    def content(self) -> Content:
        return self.read()

    @cached_property
    def _starts(self) -> list[int]:
        return [start for start, _ in self.content.sentences]

    @property
    def owner(self) -> str | None:
        return self.company or self.name

    def sentence_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def sentence(self, index: int) -> str:
        return self.text_at(self.content.sentences[index])

    def text_at(self, bounds: Bounds) -> str:
        return self.content.text[slice(*bounds)]

    def words(self, index: int) -> tuple[Word, ...]:
        """Of a sentence, with offsets from its start."""
        return split(self.sentence(index), self.lang)


class Fact(NamedTuple):
    """What a pair's effect says, as fin_facts read it."""

    metric: str
    scope: str | None
    status: str
    direction: str | None
    value: float | None
    currency: str | None
    change_percent: float | None

    @property
    def movement(self) -> int:
        return {"up": 1, "down": -1}.get(self.direction or "", 0)

    @property
    def benefit(self) -> int:
        """1 if it is good for the company, -1 if it is bad, and 0 if it is neither."""
        return 0 if self.metric in BOOKKEEPING else -self.movement if self.metric == "cost" else self.movement

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Fact":
        return cls(*map(record.get, cls._fields))  # type: ignore[arg-type]


class Driver(NamedTuple):
    """A part of a pair's cause that helped or hurt."""

    start: int
    end: int
    theme: str | None
    sign: str

    @property
    def benefit(self) -> int:
        return 1 if self.sign == "helped" else -1


@dataclass(frozen=True, eq=False)
class Pair:
    source: Source
    cause: Bounds
    effect: Bounds
    clue: Bounds | None
    subject: Bounds | None
    score: float
    is_relation: bool = True  # otherwise only fin_facts found it, as it does a factor that offsets
    # As the store keeps them. None in a document that was stored without.
    packed_facts: str | None = None
    packed_words: str | None = None

    @cached_property
    def _findings(self) -> list[Any]:
        """Its facts, its drivers, and whether its sentence only reports the balance sheet or cash flows."""
        return json.loads(self.packed_facts or "[[], [], false]")

    @cached_property
    def facts(self) -> list[Fact]:
        return [Fact(*row) for row in self._findings[0]]

    @cached_property
    def drivers(self) -> list[Driver]:
        return [Driver(*row) for row in self._findings[1]]

    @cached_property
    def words(self) -> list[list[str]]:
        """For each of FIELDS."""
        return [field.split() for field in (self.packed_words or self.pack_words()).split("\t")]

    def pack_words(self) -> str:
        fields: list[list[str]] = [[] for _ in FIELDS]
        for offset, word in self._passage_words():
            field = self._field_at(offset)
            # The small words of a cause or an effect may turn its direction round.
            if word.is_content or field in (CAUSE, EFFECT):
                fields[field].append(word.text)
        around = [(EARLIER, index) for index in self.context[:-1]]
        around += [*zip([PREVIOUS], self.context[-1:], strict=False)]
        for field, index in [*around, *zip([HEADING, OUTER_HEADING], self.headings, strict=False)]:
            fields[field] += [word.text for word in self.source.words(index) if word.is_content]
        return "\t".join(
            " ".join(words if field in (CAUSE, EFFECT) else dict.fromkeys(words))
            for field, words in enumerate(fields)
        )

    def cause_offsets(self) -> list[int]:
        """Where each word of the cause starts in the document."""
        return [offset for offset, _ in self._passage_words() if self._field_at(offset) == CAUSE]

    def _passage_words(self) -> Iterator[tuple[int, Word]]:
        for index in self.passage:
            start = self.source.content.sentences[index][0]
            yield from ((start + word.start, word) for word in self.source.words(index))

    def _field_at(self, offset: int) -> int:
        for field, span in ((EFFECT, self.subject), (EFFECT, self.effect), (CAUSE, self.cause)):
            if span and span[0] <= offset < span[1]:
                return field
        return BEFORE if offset < self.effect[0] else AFTER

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
        """The same in two files of one filing, whatever their spacing and character widths."""
        return "".join([*self.words[CAUSE], "\t", *self.words[EFFECT]])

    def repeats(self, other: "Pair") -> bool:
        """Whether it says again what a pair of the same wording says."""
        ours, theirs = self.source, other.source
        if ours.owner and theirs.owner and ours.owner != theirs.owner:
            return False
        if FIGURE in self.wording:
            return True
        # Without a figure, the same words under another heading may be about another segment.
        same_day = ours.id != theirs.id and len({s.published[:10] for s in (ours, theirs) if s.published}) < 2
        headings = {tuple(pair.words[HEADING]) for pair in (self, other) if pair.words[HEADING]}
        return ours.owner == theirs.owner and (same_day or len(headings) < 2)

    @property
    def is_bookkeeping(self) -> bool:
        """Whether it is about the balance sheet, cash flows or a change of accounting."""
        glossary = vocabulary_for(self.source.lang).glossary
        return self._findings[2] or glossary.has_kind("accounting", self.words[CAUSE] + self.words[EFFECT])


def overlap(first: Bounds, second: Bounds) -> bool:
    return first[0] < second[1] and second[0] < first[1]
