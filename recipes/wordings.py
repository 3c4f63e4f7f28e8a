"""Puts phrases and small filings together from assets/labels/movements, so that their labels are known."""

import random
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from finspacy.annotations import Bounds
from finspacy.evidence.movement import DOWN, OVER, STILL, UP

SECTIONS = {UP: "up", DOWN: "down", OVER: "over", STILL: "none"}
GROUPS = {
    "results": 8,
    "segments": 3,
    "markets": 4,
    "costs": 5,
    "goods": 2,
    "margins": 2,
    "losses": 1,
    "balances": 2,
    "states": 4,
}
NOUN_SHARE = 0.25  # of the predicates of results are a noun in a frame
TURNED_SHARE = 0.12  # of those frames turn the noun's direction round


class Clause(NamedTuple):
    span: Bounds
    direction: int
    is_price: bool | None
    things: list[Bounds] | None  # None where that is not known


class Phrase(NamedTuple):
    text: str
    clauses: list[Clause]


class Statement(NamedTuple):
    """A sentence of a small filing."""

    segment: str | None
    item: str
    direction: int
    is_forecast: bool
    cause: Bounds


class Wordings:
    def __init__(self, assets: Path, lang: str):
        self.sections = tomllib.loads((assets / "labels" / "movements" / f"{lang}.toml").read_text("utf-8"))
        self.space = " " if lang == "en" else ""
        separator = r"[|\n]" if self.space else r"\s"
        for section in self.sections.values():
            section.update({name: re.split(separator, text) for name, text in section.items()})

    def pick(self, section: str, name: str) -> str:
        return random.choice(self.sections[section][name])

    def phrase(self) -> Phrase:
        """One to three clauses, each with its own direction."""
        text, clauses = "", []
        for number in range(random.choices((1, 2, 3), (6, 3, 1))[0]):
            text += self.pick("glue", "clauses") if number else ""
            clause, direction, is_price, things = self._clause()
            shifted: list[Bounds] = [(len(text) + start, len(text) + end) for start, end in things]
            clauses.append(Clause((len(text), len(text + clause)), direction, is_price, shifted or None))
            text += clause
        return Phrase(text + (self.pick("glue", "endings") if random.random() < 0.25 else ""), clauses)

    def _clause(self) -> tuple[str, int, bool | None, list[Bounds]]:
        [group] = random.choices(list(GROUPS), list(GROUPS.values()))
        direction = random.choice((STILL, STILL, OVER) if group == "states" else (UP, UP, DOWN, DOWN, STILL))
        if group == "segments" and direction != STILL and random.random() < 0.5:
            return self._owner() + self.pick(SECTIONS[direction], "alone"), direction, False, []
        subject = self.pick("things", group)
        if random.random() < 0.15:
            subject += self.pick("glue", "lists") + self.pick("things", group)
        elif group in ("results", "margins", "losses") and random.random() < 0.4:
            subject = self._owner() + subject
        opening = self.pick("glue", "openings") if random.random() < 0.15 else ""
        before, after = self.predicate(group, direction).split("_")
        start = len(before + opening)
        is_price = None if direction in (STILL, OVER) else group in ("costs", "goods")
        return before + opening + subject + after, direction, is_price, [(start, start + len(subject))]

    def predicate(self, group: str, direction: int) -> str:
        """With "_" for its subject."""
        if direction == STILL and random.random() < 0.3:  # as an event is often asked for
            return "_"
        section = self.sections[SECTIONS[direction]]
        own = "results" if group in ("segments", "markets") else group
        if own == "results" and "nouns" in section and random.random() < NOUN_SHARE:
            return self._framed(direction)
        is_plain = own not in section or (own in ("results", "costs", "margins") and random.random() < 0.3)
        predicate = random.choice(section["any" if is_plain else own])
        if direction in (UP, DOWN) and random.random() < 0.15:
            adverb = self.pick("glue", "before")
            return f"{predicate} {adverb}" if self.space else re.sub("(?<=_[がは])", adverb, predicate)
        return predicate

    def _framed(self, direction: int) -> str:
        """Every frame takes nouns of both directions, so only the noun, or a negation, tells which."""
        if random.random() < TURNED_SHARE:
            opposite = self.pick(SECTIONS[UP + DOWN - direction], "nouns")
            return self.pick("frames", SECTIONS[direction]).format(opposite)
        return self.pick("frames", "keeping").format(self.pick(SECTIONS[direction], "nouns"))

    def _owner(self) -> str:
        return self.pick("glue", "owner").format(self.pick("things", "segments"))

    def filing(self) -> tuple[str, list[Statement]]:
        """A few segments, under headings or named in their sentences, and sometimes the whole company."""
        text, statements, has_headings = "", [], random.random() < 0.5
        segments: list[Any] = random.sample(self.sections["things"]["segments"], random.randint(1, 4))
        for segment in [None] * (random.random() < 0.4) + segments:
            opening = ""
            if segment and has_headings:
                text += self.pick("filings", "heading").format(segment) + "\n\n"
            elif segment:
                opening = self.pick("filings", "inline").format(
                    self.pick("filings", "segment").format(segment)
                )
            for item in random.sample(list(self.sections["items"]), random.choice((1, 1, 2))):
                direction, is_forecast = random.choice((UP, DOWN)), random.random() < 0.1
                cause = self.pick("filings", "helping" if direction == UP else "hurting")
                move = self.pick("filings", "rise" if direction == UP else "fall")
                template = self.pick("filings", "forecast" if is_forecast else SECTIONS[direction])
                sentence = opening + template.format(
                    cause=cause, item=item, move=move, n=random.randint(2, 40)
                )
                start = len(text) + sentence.index(cause)
                statements.append(
                    Statement(segment, item, direction, is_forecast, (start, start + len(cause)))
                )
                text += sentence[0].upper() + sentence[1:] + "\n\n"
        return text, statements

    def reason(self, segment: str | None, item: str, direction: int) -> str:
        owner = self.pick("glue", "owner").format(segment) if segment else ""
        return self.predicate("results", direction).replace("_", owner + self.pick("items", item))
