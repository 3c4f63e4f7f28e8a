"""Sakaji's patterns A to E: from a clue to its cause, effect and subject among a sentence's bunsetsu."""

import re
from bisect import bisect_right

from spacy.tokens import Span

from finspacy.lang.ja import endings
from finspacy.lang.ja.bunsetsu import MARKS, Bunsetsu, split_bunsetsu
from finspacy.lang.ja.clues import Clue

Bounds = list[int] | None  # in characters of the Doc

REACH = 60  # bunsetsu that a search may pass, which keeps an endless sentence linear
LONGEST_ENDING = 20
MEANS = re.compile(r"(こと)?によ|ことで")
DELIBERATE = re.compile(
    r"努め|図[りるっ]|取り?組[みんむ]|目指|注力|(推進|強化)[しすい]|進め|(まい|参)ります|いきます|(計算|算[定出])し"
)


class Patterns:
    """One sentence, with the clues in it that are taken to be causal."""

    def __init__(self, sentence: Span, clues: list[Clue], previous: "Patterns | None"):
        self.text, self.offset = sentence.text, sentence.start_char
        self.bunsetsu = split_bunsetsu(sentence)
        self.starts = [bunsetsu.start for bunsetsu in self.bunsetsu]
        self.links = {self._at(clue.start): clue for clue in clues if clue.kind == "link"}
        self.cause_starts = {clue: self._cause_start(clue) for clue in clues}
        self.previous_cause: Bounds = previous._as_cause() if previous else None
        self.previous_effect: Bounds = previous._as_effect() if previous else None

    def apply(self, clue: Clue) -> tuple[Bounds, Bounds, Bounds, Bounds] | None:
        """The cause, effect, clue and subject."""
        first, subject = self.cause_starts[clue], None
        cause = self._bounds(self.starts[first], clue.start)
        if clue.kind == "link":  # A, or B with a subject
            end = self._clause_end(clue)
            effect = self._bounds(clue.end, end)
            subject = self._subject(clue, end)
        elif clue.kind == "noun":  # A
            effect = self._bounds(clue.end, self._phrase_end(clue))
        elif clue.kind == "closing":  # C, or D without a topic
            effect = self._topic(first) or self.previous_effect
        elif clue.kind == "leading":  # D, with the clue first
            cause = self._bounds(clue.end, self._without(endings.COPULA, clue.end, len(self.text)))
            effect = self.previous_effect
        else:  # E, unless a clause of this sentence comes first
            if not (cause and self.bunsetsu[self._at(clue.start - 1)].is_predicate):
                cause = self.previous_cause
            effect = self._bounds(clue.end, len(self.text))
        return (cause, effect, self._bounds(clue.start, clue.end), subject) if cause and effect else None

    def is_means(self, clue: Clue) -> bool:
        """Whether the clue says how something was done, as in 新製品の投入により拡販に努めた."""
        if not MEANS.match(self.text, clue.start, clue.end):
            return False
        following = [b for _, b in self._after(clue)]
        ends = [b.end for b in following if (b.comma and b.is_predicate) or b is following[-1]]
        return bool(ends and DELIBERATE.search(self.text, clue.end, ends[0]))

    def _cause_start(self, clue: Clue) -> int:
        """The cause takes in the bunsetsu that depend on it, back to a topic, a contrast or a setting."""
        first, last = self._at(clue.start - 1), self._at(clue.end - 1)
        is_clause = self._follows_clause(clue)
        for i in reversed(range(max(first - REACH, 0), first)):
            b = self.bunsetsu[i]
            outside, is_listed = b.head > last, b.text.endswith("や") and not b.comma
            if i and b.comma and endings.AND.match(b.text):
                continue  # part of the cause only if what it joins is
            if self._is_boundary(b):
                break
            if b.comma and b.text.endswith(("加え", "加えて")) and clue.kind != "noun":
                is_clause = is_clause or b.is_predicate
            elif is_clause:
                # The parser often attaches a coordinated clause too far, so only phrases are left out.
                if outside and ((b.comma and not b.is_predicate) or self._ends(endings.TOPIC, b)):
                    break
            elif b.text.endswith("は") or (b.comma and b.is_predicate) or (outside and not is_listed):
                break
            first = i
        return first

    def _follows_clause(self, clue: Clue) -> bool:
        before = self.text[max(clue.start - LONGEST_ENDING, 0) : clue.start].rstrip(MARKS)
        return bool(endings.PREDICATE.search(before) or endings.NOMINALISER.search(before))

    def _is_boundary(self, b: Bunsetsu) -> bool:
        return bool(
            endings.CONNECTIVE.match(b.text)
            or ((b.comma or b.is_predicate) and self._ends(endings.CONTRAST, b))
            or (b.comma and (b.text.endswith("は") or self._ends(endings.SETTING, b)))
        )

    def _clause_end(self, clue: Clue) -> int:
        """The effect runs to a change of subject, to a clue whose cause it is, or to another cause."""
        following, last_clause = self._after(clue), None
        for i, b in following:
            if later := self.links.get(i):
                if self._follows_clause(later) and self.cause_starts[later] <= following[0][0]:
                    return self._without(endings.NOMINALISER, clue.end, later.start)
                if last_clause:
                    return last_clause
            elif b.comma or b.text.endswith(("など", "ものの", "ことや")):
                if turn := self._ends(endings.CONTRAST, b) or self._ends(endings.ADDITION, b):
                    return turn.start()
                if b.text.endswith(("おり", "ず")):
                    return b.end
                if b.is_predicate and not b.text.endswith(("は", "て", "ば", "と")):
                    last_clause = b.end
        end = following[-1][1].end if following else len(self.text)
        return self._without(endings.ASIDE, clue.end, end)

    def _phrase_end(self, clue: Clue) -> int:
        """The noun phrase that the clue modifies."""
        head = self.bunsetsu[self._at(clue.end - 1)].head
        first = self._at(clue.end)
        for i, b in enumerate(self.bunsetsu[first : first + REACH], first):
            if i in self.links and self.links[i].start > clue.end:
                return self._without(endings.PARTICLES, clue.end, self.links[i].start)
            if b.comma or (i >= head and not endings.MODIFIER.search(b.text)):
                break
        return self._without(endings.PARTICLES, max(b.start, clue.end), b.end)

    def _subject(self, clue: Clue, effect_end: int) -> Bounds:
        """None where the effect has a topic of its own."""
        inside = [b for _, b in self._after(clue) if b.start < effect_end]
        if any(
            b.text.endswith("は") and not b.is_predicate and not self._ends(endings.FRAME, b) for b in inside
        ):
            return None
        return self._topic(self.cause_starts[clue])

    def _topic(self, cause_start: int) -> Bounds:
        """The nearest topic that is still open where the cause starts."""
        for i in reversed(range(max(cause_start - REACH, 0), cause_start)):
            b = self.bunsetsu[i]
            particle = self._ends(endings.TOPIC, b)
            if not particle or (b.head < cause_start and not b.comma):
                continue
            if self._ends(endings.CONTRAST, b) or self._ends(endings.ANAPHOR, b):
                continue
            if len(particle[0]) == 1 and self._ends(endings.FRAME, b):
                continue
            first = i
            while (
                first > max(i - REACH, 0)
                and self.bunsetsu[first - 1].head <= i
                and not self.bunsetsu[first - 1].comma
            ):
                first -= 1
            return self._bounds(self.starts[first], particle.start())
        return None

    def _as_cause(self) -> Bounds:
        """This sentence without its connective or setting, or an earlier one for a heading or a pledge."""
        if self.previous_cause and (endings.VOW.search(self.text) or not endings.PROSE.search(self.text)):
            return self.previous_cause
        ends = [b.end for b in self.bunsetsu[:1] if endings.CONNECTIVE.match(b.text)]
        ends += [b.end for b in self.bunsetsu[:3] if b.comma and self._ends(endings.SETTING, b)]
        return self._bounds(max(ends, default=0), len(self.text))

    def _as_effect(self) -> Bounds:
        """This sentence after its last contrast."""
        ends = [b.end for b in self.bunsetsu if b.comma and self._ends(endings.CONTRAST, b)]
        return self._bounds(max(ends, default=0), len(self.text))

    def _at(self, character: int) -> int:
        return max(bisect_right(self.starts, character) - 1, 0)

    def _after(self, clue: Clue) -> list[tuple[int, Bunsetsu]]:
        first = self._at(clue.end - 1) + 1
        return list(enumerate(self.bunsetsu[first : first + REACH], first))

    def _ends(self, ending: re.Pattern[str], b: Bunsetsu) -> re.Match[str] | None:
        """An ending may begin in the bunsetsu before."""
        return ending.search(self.text, max(b.end - LONGEST_ENDING, 0), b.end)

    def _without(self, ending: re.Pattern[str], start: int, end: int) -> int:
        found = ending.search(self.text, start, end)
        return found.start() if found else end

    def _bounds(self, start: int, end: int) -> Bounds:
        text = self.text[start:end]
        start, end = end - len(text.lstrip(MARKS + "○●※")), start + len(text.rstrip(MARKS))
        return [self.offset + start, self.offset + end] if start < end else None
