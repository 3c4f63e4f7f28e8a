"""Whether a cause or an effect names an event: the same things, as whole words, moving the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from finspacy.annotations.facts import THEMES
from finspacy.evidence.index import theme_term
from finspacy.evidence.lexicon import PART
from finspacy.evidence.models import Models
from finspacy.evidence.movement import OVER, STILL
from finspacy.evidence.pairs import Pair
from finspacy.evidence.words import FIGURE, split
from finspacy.lang.glossary import Concept
from finspacy.lang.vocabulary import vocabulary_for

SYNONYM = 0.9  # how well another word for the same thing names it
REACH = 8  # words; the things of one event stand this near each other
SURE = 0.5


class Thing(NamedTuple):
    word: str
    spelling: str  # as it was written
    concept: Concept | None


class Mention(NamedTuple):
    share: float  # how plainly it names the event
    place: int  # of the word that does, in the pair's cause or effect


@dataclass(frozen=True)
class Event:
    things: list[Thing]
    direction: int  # one of movement.DIRECTIONS; STILL where any will do
    is_price: bool = False
    theme: str | None = None  # in place of things: any driver of this theme

    @classmethod
    def read(cls, models: Models, text: str, only_concepts: bool = False) -> "Event":
        if (theme := text.strip().lower()) in THEMES and not models.lexicon.glossary.concept(theme):
            return cls([], STILL, theme=theme)
        words, vocabulary = split(text, models.lang), vocabulary_for(models.lang)
        movements = models.movements([[word.text for word in words]])
        things = {
            i: Thing(
                word.text,
                vocabulary.fold(text[word.start : word.end]),
                vocabulary.glossary.concept(word.text),
            )
            for i, word in enumerate(words)
            if word.is_content and not word.text.startswith(FIGURE)
        }
        named = [
            i for i in things if things[i].concept or (movements.is_thing[i] > SURE and not only_concepts)
        ]
        if not (named := named or ([] if only_concepts else list(things))):
            return cls([], STILL)
        direction = int(movements.directions[named].mean(0).argmax())
        # A concept's bare name, such as 為替, states no movement, and gives the tagger nothing to read.
        if len(words) == 1 and (concept := things[0].concept) and concept.words[0] == words[0].text:
            direction = STILL
        is_price = bool(movements.is_price[named].mean() > SURE)
        # 原材料価格の上昇 is 原材料高: that it is a price is in `is_price`.
        if direction != STILL and is_price:
            named = [i for i in named if not _is_measure(things[i])] or named
        return cls(list({things[i].word: things[i] for i in named}.values()), direction, is_price)

    @property
    def is_shared(self) -> bool:
        """Whether it is one event for all companies. One company's sales say nothing of another's."""
        return {thing.concept.kind for thing in self.things if thing.concept} - {"measure"} == {"market"}

    def terms(self, lang: str) -> list[list[list[str]]]:
        """For the index: each thing's wordings, each as the terms that a text with it must have."""
        if self.theme:
            return [[[theme_term(self.theme)]]]
        found = []
        for thing in self.things:
            concepts = [thing.concept, *thing.concept.parts] if thing.concept else []
            wordings = [thing.spelling, thing.word, *(word for concept in concepts for word in concept.words)]
            terms = [vocabulary_for(lang).terms(wording) for wording in dict.fromkeys(wordings)]
            if terms[0]:
                found.append([[term for term in each if len(term) > 1] or each for each in terms if each])
        return found

    def mentions(self, models: Models, pairs: Sequence[Pair], field: int) -> dict[Pair, Mention]:
        """Those of the pairs that name it in their CAUSE or their EFFECT."""
        if self.theme:
            return {p: Mention(1.0, 0) for p in pairs if any(d.theme == self.theme for d in p.drivers)}
        if not self.things or not pairs:
            return {}
        phrases = list(dict.fromkeys(tuple(pair.words[field]) for pair in pairs))
        entries = models.lexicon.entries(word for phrase in phrases for word in phrase)
        wanted = models.lexicon.entries(thing.word for thing in self.things)
        kinship = models.lexicon.kinship[:, wanted["concept"]][entries["concept"]]
        shares = np.maximum(entries["key"][:, None] == wanted["key"], SYNONYM * kinship * (kinship >= PART))
        by_phrase = np.split(shares, np.cumsum([len(phrase) for phrase in phrases])[:-1])
        having = {p: rows for p, rows in zip(phrases, by_phrase, strict=False) if rows.any(0).all()}
        found, first = {}, 0
        fitting = self._fits(models, list(having))
        for phrase, rows in having.items():
            found[phrase] = _best_mention(rows, fitting[first : first + len(phrase)])
            first += len(phrase)
        return {pair: mention for pair in pairs if (mention := found.get(tuple(pair.words[field])))}

    def _fits(self, models: Models, phrases: list[tuple[str, ...]]) -> np.ndarray:
        """[word]: whether it moves as the event does."""
        movements = models.movements(phrases)
        directions = movements.directions.argmax(1)
        if self.direction == STILL:
            return directions != OVER
        return (directions == self.direction) & (
            self.direction == OVER or (movements.is_price > SURE) == self.is_price
        )


def _is_measure(thing: Thing) -> bool:
    return thing.concept is not None and thing.concept.kind == "measure"


def _best_mention(shares: np.ndarray, fits: np.ndarray) -> Mention | None:
    """`shares` is [word, thing]. Every thing must be named near one place, and move as the event does."""
    shares = shares * fits[:, None]
    mentions = [
        Mention(float(near.mean()), place)
        for place in np.flatnonzero(shares[:, 0]).tolist()
        if (near := shares[max(place - REACH, 0) : place + REACH + 1].max(0)).all()
    ]
    return max(mentions, key=lambda mention: mention.share, default=None)
