"""Whether a cause or an effect names an event. Word vectors will not do: 円高 is the nearest word to 円安."""

import re

from finspacy.evidence.phrases import PhraseReader
from finspacy.lang.vocabulary import Concept

LEAST_SHARE = 0.75
CLAUSE = re.compile(r"[^、,;]+")


class Event:
    def __init__(self, reader: PhraseReader, text: str):
        self.text, self.vocabulary = text, reader.vocabulary
        folded = self.vocabulary.fold(text)
        self.direction = self.vocabulary.direction(folded)
        found = [(m.span(), c) for c in self.vocabulary.concepts for m in c.pattern.finditer(folded)]
        kinds = {concept.kind for _, concept in found}
        # Only a plain event in a market is the same event for another company.
        self.is_shared = kinds == {"market"} and not self.vocabulary.turn.search(folded)
        self.is_own = bool(kinds - {"market"})  # it names one company's result or balance sheet
        # Each thing that it names, with the wordings that must all be there for a paraphrase to count.
        self.parts: list[tuple[str, float, list[Concept]]] = []
        words = reader.read([folded])[folded].words
        for start, end, rarity in zip(words.starts, words.ends, words.rarity, strict=True):
            word = folded[start:end]
            concepts = [concept for (first, last), concept in found if first < end and start < last]
            only_direction = self.direction and self.vocabulary.direction(word) and not concepts
            if not (only_direction or word[0].isdigit() or self.vocabulary.is_vague(word)):
                self.parts.append((word, rarity, concepts))

    def share_of(self, text: str) -> float:
        """How much of the event the best clause names: 0 if too little, or if it moves the other way."""
        clauses = CLAUSE.findall(self.vocabulary.fold(text)) if self.parts else []
        share = max((self._share_in(clause, clauses[-1]) for clause in clauses), default=0.0)
        return share if share >= LEAST_SHARE else 0.0

    def _share_in(self, clause: str, last: str) -> float:
        moves = self.vocabulary.rise if self.direction > 0 else self.vocabulary.fall
        # The members of a list take their direction from its end.
        directed = (
            clause if self.vocabulary.rise.search(clause) or self.vocabulary.fall.search(clause) else last
        )
        if self.direction and (not moves.search(directed) or self.vocabulary.turn.search(clause)):
            return 0.0
        named = sum(
            rarity * (1.0 if word in clause else 0.9)
            for word, rarity, concepts in self.parts
            if word in clause or (concepts and all(concept.pattern.search(clause) for concept in concepts))
        )
        return float(named / sum(rarity for _, rarity, _ in self.parts))
