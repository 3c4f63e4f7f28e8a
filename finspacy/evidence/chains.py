"""`chain`: what follows from an event, or what lies behind it, across companies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from finspacy.annotations import Evidence
from finspacy.errors import InputError
from finspacy.evidence.citing import cite
from finspacy.evidence.identity import resolved, unknown_company
from finspacy.evidence.mentions import Event
from finspacy.evidence.pairs import Pair
from finspacy.evidence.phrases import PhraseReader
from finspacy.evidence.ranking import reader_for
from finspacy.evidence.retrieval import Side, candidates, standing, why_none
from finspacy.evidence.scope import LOOK_BACK_DAYS, Scope
from finspacy.evidence.search import Answer, check_query, plain_query, shortlist
from finspacy.evidence.store import EvidenceStore, opened
from finspacy.ml.weights import SHIPPED

MOST_STEPS = 5
BRANCHES = 2  # links that may follow from one link
POOL = 400
SURE_TONE = 0.65
LONG_SIDE = 150  # characters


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
    with opened(store) as open_store:
        scope = resolved(open_store.database, Scope.of_query(company, as_of, days))
        check_query(text, open_store.lang, limit)
        walk = _Walk(open_store, "effect" if backwards else "cause", steps)
        first = walk.naming(Event(walk.reader, plain_query(text, open_store.lang)), scope, limit)
        if links := list(walk.links(first, scope, 1, None)):
            return Answer(links, caution=unknown_company(open_store.database, scope))
        return Answer(
            no_evidence=why_none(open_store.database, scope) or f"no {walk.side} in the store names it"
        )


class _Walk:
    def __init__(self, store: EvidenceStore, side: Side, steps: int):
        self.store, self.side, self.steps = store, side, steps
        self.reader = reader_for(store.lang, SHIPPED)
        self.vocabulary = self.reader.vocabulary
        self.seen: set[tuple] = set()
        self.count = 0

    def naming(self, event: Event, scope: Scope, limit: int, after: Pair | None = None) -> dict[Pair, float]:
        """The best pairs whose near side names the event, with how fully each does."""
        pool = max(POOL, 4 * limit) if after is None else POOL // 4
        named = {}
        for pair in candidates(self.store.database, scope, event.text, self.side, pool):
            near, far = self._sides(pair)
            is_new = _claim(pair) not in self.seen and (after is None or _continues(pair, after, event))
            if is_new and not self.vocabulary.is_vague(far) and (share := event.share_of(near)):
                named[pair] = share
        named = {pair: named[pair] for pair in standing(self.store.database, scope, named)}
        distinct: dict[tuple, Pair] = {}
        for pair in shortlist({pair: share * self._interest(pair) for pair, share in named.items()}):
            distinct.setdefault(_claim(pair), pair)
        best = _spread(list(distinct.values()))[:limit]
        self.seen.update(_claim(pair) for pair in best)
        return {pair: named[pair] for pair in best}

    def _sides(self, pair: Pair) -> tuple[str, str]:
        texts = pair.cause_text, pair.effect_text
        return texts if self.side == "cause" else texts[::-1]

    def _interest(self, pair: Pair) -> float:
        """The event says less as one item of a long list, or where it only moves the balance sheet."""
        brevity = 1 / (1 + len(self._sides(pair)[0]) / LONG_SIDE)
        return pair.score * brevity / len(pair.passage) / (4 if self._on_balance_sheet(pair) else 1)

    def _on_balance_sheet(self, pair: Pair) -> bool:
        concepts = self.vocabulary.concepts_in(self.vocabulary.fold(pair.effect_text))
        return any(concept.kind == "balance" for concept in concepts)

    def links(self, pairs: dict[Pair, float], scope: Scope, step: int, parent: int | None) -> Iterator[Link]:
        for (pair, share), tone in zip(pairs.items(), _tones(self.reader, list(pairs)), strict=True):
            self.count += 1
            number = self.count
            cited = cite(pair, share * pair.score, *((0.0, share) if self.side == "cause" else (share, 0.0)))
            tone = None if self._on_balance_sheet(pair) else tone
            yield Link(**vars(cited), number=number, step=step, parent=parent, tone=tone)
            if step < self.steps:
                event = Event(self.reader, self._sides(pair)[1])
                own = replace(scope, company=pair.source.company, every_company=False)
                onward = own if scope.every_company and not event.is_shared else scope
                yield from self.links(self.naming(event, onward, BRANCHES, pair), scope, step + 1, number)


def _claim(pair: Pair) -> tuple[str | None, str, str]:
    """A company that says the same under several headings makes one link."""
    return pair.source.company, pair.cause_text, pair.effect_text


def _continues(pair: Pair, earlier: Pair, event: Event) -> bool:
    """Whether it can be a further step. A cause that is a whole sentence names too much to be one."""
    if len(pair.passage) > 1:
        return False
    if pair.source.id == earlier.source.id:
        return pair.effect[1] <= earlier.effect[0] or earlier.effect[1] <= pair.effect[0]
    # Two documents without a company may be any two companies', and one's sales say nothing of the other's.
    return not event.is_own or bool(pair.source.company or earlier.source.company)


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
    # By itself, since a good effect may stand in a sentence of bad news.
    texts = [pair.effect_text for pair in pairs]
    phrases, vocabulary = reader.read(texts), reader.vocabulary
    good, _, bad = reader.tones([(phrases[text], (0, len(text))) for text in texts]).T
    tones = []
    for text, sure_good, sure_bad in zip(
        map(vocabulary.fold, texts), good >= SURE_TONE, bad >= SURE_TONE, strict=True
    ):
        direction, side = vocabulary.direction(text), int(sure_good) - int(sure_bad)
        # The model hears a rise as good news even of a cost, and a bare figure as no news.
        if vocabulary.cost.search(text):
            side = -direction
        elif any(concept.kind == "result" for concept in vocabulary.concepts_in(text)):
            side = side or direction
        tones.append({1: "good", -1: "bad"}.get(side))
    return tones
