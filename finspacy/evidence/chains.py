"""`chain`: what follows from an event, or what lies behind it, across companies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from finspacy.errors import InputError
from finspacy.evidence.matching import span_in
from finspacy.evidence.mentions import Event
from finspacy.evidence.pairs import Pair
from finspacy.evidence.phrases import PhraseReader
from finspacy.evidence.ranking import reader_for
from finspacy.evidence.retrieval import Side, candidates, why_none
from finspacy.evidence.scope import LOOK_BACK_DAYS, Scope
from finspacy.evidence.search import Answer, check_query, plain_query, shortlist
from finspacy.evidence.store import EvidenceStore, opened
from finspacy.ml.weights import SHIPPED
from finspacy.results import Evidence

MOST_STEPS = 5
BRANCHES = 2  # links that may follow from one link
POOL = 400
SURE_TONE = 0.7


@dataclass(frozen=True)
class Link(Evidence):
    number: int
    step: int
    parent: int | None  # the number of the link that this one continues
    tone: str | None  # whether the effect is "good" or "bad" news


def chain(
    store: EvidenceStore | str | Path,
    text: str,
    company: object = None,
    as_of: object = None,
    days: int | None = LOOK_BACK_DAYS,
    backwards: bool = False,
    steps: int = 2,
    limit: int = 20,
) -> Answer[Link]:
    """Up to `limit` pairs whose cause names the event, each followed by those that continue it."""
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"a chain has 1 to {MOST_STEPS} steps, not {steps}")
    scope = Scope.of_query(company, as_of, days)
    with opened(store) as open_store:
        check_query(text, open_store.lang)
        walk = _Walk(open_store, "effect" if backwards else "cause", steps)
        first = walk.naming(Event(walk.reader, plain_query(text, open_store.lang)), scope, limit)
        if links := list(walk.links(first, scope, 1, None)):
            return Answer(links)
        return Answer(
            no_evidence=why_none(open_store.database, scope) or f"no {walk.side} in the store names it"
        )


class _Walk:
    def __init__(self, store: EvidenceStore, side: Side, steps: int):
        self.store, self.side, self.steps = store, side, steps
        self.reader = reader_for(store.lang, SHIPPED)
        self.seen: set[tuple] = set()
        self.count = 0

    def naming(self, event: Event, scope: Scope, limit: int, after: Pair | None = None) -> dict[Pair, float]:
        """The best pairs whose near side names the event, with how fully each does."""
        pool = max(POOL, 4 * limit) if after is None else POOL // 4
        pairs = candidates(self.store.database, scope, event.text, self.side, pool)
        pairs = [
            pair for pair in pairs if pair.wording not in self.seen and not (after and _restates(pair, after))
        ]
        texts = [pair.cause_text if self.side == "cause" else pair.effect_text for pair in pairs]
        named = {
            pair: share for pair, text in zip(pairs, texts, strict=True) if (share := event.share_of(text))
        }
        best = _spread(shortlist({pair: share * pair.score for pair, share in named.items()}))[:limit]
        self.seen.update(pair.wording for pair in best)
        return {pair: named[pair] for pair in best}

    def links(self, pairs: dict[Pair, float], scope: Scope, step: int, parent: int | None) -> Iterator[Link]:
        for (pair, share), tone in zip(pairs.items(), _tones(self.reader, list(pairs)), strict=True):
            self.count += 1
            number = self.count
            closeness = (0.0, share) if self.side == "cause" else (share, 0.0)
            yield Link(
                **vars(pair.cite(share * pair.score, *closeness)),
                number=number,
                step=step,
                parent=parent,
                tone=tone,
            )
            if step < self.steps:
                event = Event(self.reader, pair.effect_text if self.side == "cause" else pair.cause_text)
                # One company's sales or profit says nothing of another's.
                own = replace(scope, company=pair.source.company, every_company=False)
                onward = own if event.is_result and scope.every_company else scope
                yield from self.links(self.naming(event, onward, BRANCHES, pair), scope, step + 1, number)


def _restates(pair: Pair, earlier: Pair) -> bool:
    """Nested in the same cause, or leading to the same effect: no step further."""

    def overlap(a: tuple[int, int], b: tuple[int, int]) -> bool:
        return pair.source.id == earlier.source.id and a[0] < b[1] and b[0] < a[1]

    return overlap(pair.effect, earlier.effect)


def _spread(pairs: list[Pair]) -> list[Pair]:
    """Each company's best before any company's second."""
    turns: dict[str, int] = {}

    def turn(pair: Pair) -> int:
        whose = pair.source.company or pair.source.id
        turns[whose] = turns.get(whose, -1) + 1
        return turns[whose]

    return sorted(pairs, key=turn)


def _tones(reader: PhraseReader, pairs: list[Pair]) -> list[str | None]:
    if not pairs:
        return []
    phrases = reader.read(pair.source.sentence(i) for pair in pairs for i in pair.passage)
    good, _, bad = reader.tones([span_in(phrases, pair, pair.effect) for pair in pairs]).T
    return np.where(good >= SURE_TONE, "good", np.where(bad >= SURE_TONE, "bad", None)).tolist()  # type: ignore[call-overload]
