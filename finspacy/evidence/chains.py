"""`chain`: what follows from an event, or what lies behind it, across companies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from finspacy.annotations import Evidence
from finspacy.errors import InputError
from finspacy.evidence.citing import Answer, cite, in_order
from finspacy.evidence.events import Event, Mention
from finspacy.evidence.identity import resolved, unknown_company
from finspacy.evidence.index import Side
from finspacy.evidence.models import models_for
from finspacy.evidence.movement import STILL
from finspacy.evidence.pairs import CAUSE, EFFECT, HEADING, Driver, Fact, Pair, overlap
from finspacy.evidence.queries import check_query, plain_query
from finspacy.evidence.retrieval import Retrieval
from finspacy.evidence.scope import LOOK_BACK_DAYS, Scope
from finspacy.evidence.store import EvidenceStore, opened
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.ml.cpu import one_thread
from finspacy.ml.weights import SHIPPED

MAX_STEPS = 5
BRANCHES = 2  # links that may follow from one link
POOL = 400  # the newest pairs that are examined for the first step
ONWARD_POOL = 40  # and for each further one
NEARBY = 300  # characters between two pairs of one passage
LONG_SIDE = 40  # words
TONES = {"helped": "good", "hurt": "bad"}


@dataclass(frozen=True)
class Link(Evidence):
    number: int
    step: int
    parent: int | None  # the number of the link that this one continues
    sign: str | None  # whether the cause "helped" or "hurt" the company
    tone: str | None  # the same, as "good" or "bad"
    theme: str | None
    offsets: bool  # the cause worked against the effect, as a rise in costs does where profit grew anyway
    # The effect's fact.
    metric: str | None
    scope: str | None
    status: str | None
    direction: str | None
    value: float | None
    currency: str | None
    change_percent: float | None


class Chain(Answer[Link]):
    left_out = 0  # first steps beyond the limit
    is_complete = True  # otherwise only the newest pairs were examined, and more may have been left out

    @property
    def helped(self) -> list[Link]:
        """The best first step of each company that was helped."""
        return self._companies("helped")

    @property
    def hurt(self) -> list[Link]:
        return self._companies("hurt")

    def _companies(self, sign: str) -> list[Link]:
        best: dict[str, Link] = {}
        for link in self:
            if link.step == 1 and link.sign == sign:
                best.setdefault(link.company or link.name or link.document, link)
        return list(best.values())


def chain(
    store: EvidenceStore | str | Path,
    text: str,
    company: object = None,
    as_of: object = None,
    days: int | None = LOOK_BACK_DAYS,
    backwards: bool = False,
    steps: int = 2,
    limit: int = 20,
) -> Chain:
    """Up to `limit` pairs whose cause names the event, each followed by those that continue it."""
    if not 1 <= steps <= MAX_STEPS:
        raise InputError(f"a chain has 1 to {MAX_STEPS} steps, not {steps}")
    with opened(store) as open_store, open_store.database.transaction(), one_thread():
        check_query(text, open_store.lang, limit)
        scope = resolved(open_store.database, Scope.of_query(company, as_of, days))
        walk = _Walk(Retrieval(open_store.database, scope), "effect" if backwards else "cause", steps)
        if found := walk.start(plain_query(text, open_store.lang), limit):
            found.caution = unknown_company(open_store.database, scope)
        else:
            found.no_evidence = walk.retrieval.why_none() or f"no {walk.side} in the store names it"
        return found


class _Walk:
    def __init__(self, retrieval: Retrieval, side: Side, steps: int):
        self.retrieval, self.side, self.steps = retrieval, side, steps
        self.models, self.vocabulary = models_for(retrieval.lang, SHIPPED), vocabulary_for(retrieval.lang)
        self.field = CAUSE if side == "cause" else EFFECT
        self.seen: set[tuple[str, str]] = set()
        self.count = 0

    def start(self, text: str, limit: int) -> Chain:
        event = Event.read(self.models, text)
        pairs, is_complete = self._search(event, max(POOL, 4 * limit))
        mentions = event.mentions(self.models, pairs, self.field)
        # Backwards, the event is the effect, so a balance-sheet item was asked for.
        words = (thing.word for thing in event.things)
        asks_for_books = self.side == "effect" or self.vocabulary.glossary.has_kind("accounting", words)
        ranked = self._ranked({p: m for p, m in mentions.items() if asks_for_books or not p.is_bookkeeping})
        waiting = iter(ranked)
        first = list(islice(self._usable(waiting, mentions, asks_for_books), limit))
        found = Chain(self._links(first, event, 1, None))
        found.left_out, found.is_complete = len(list(waiting)), is_complete
        return found

    def _search(self, event: Event, most: int) -> tuple[list[Pair], bool]:
        terms = event.terms(self.retrieval.lang)
        return self.retrieval.naming(self.side, terms, most) if terms else ([], True)

    def _ranked(self, mentions: dict[Pair, Mention]) -> list[Pair]:
        """Each company's best before any company's second."""
        interest = {p: m.share * self._interest(p) for p, m in mentions.items() if self.retrieval.stands(p)}
        turns: dict[str, int] = {}

        def turn(pair: Pair) -> int:
            turns[_whose(pair)] = turns.get(_whose(pair), -1) + 1
            return turns[_whose(pair)]

        return sorted({_claim(pair): pair for pair in in_order(interest)}.values(), key=turn)

    def _interest(self, pair: Pair) -> float:
        """A link ranks lower if the event is one item of a long list, and higher if it moved a figure."""
        has_figure = any(fact.value is not None or fact.change_percent is not None for fact in pair.facts)
        substance = 1 + bool(pair.drivers) + bool(pair.facts) / 2 + has_figure / 2
        return (
            pair.score
            * substance
            * (1 if pair.is_relation else 0.7)
            / (1 + len(pair.words[self.field]) / LONG_SIDE)
        )

    def _usable(
        self, pairs: Iterable[Pair], mentions: dict[Pair, Mention], with_books: bool = False
    ) -> Iterator[tuple[Pair, Mention]]:
        """The pairs that pass the slower checks, with their facts. Each is checked only when needed."""
        for pair in pairs:
            if _claim(pair) not in self.seen and not self.vocabulary.is_vague(self._far_side(pair)):
                [read] = self.models.with_facts([pair])
                if with_books or not read.is_bookkeeping:
                    self.seen.add(_claim(pair))
                    yield read, mentions[pair]

    def _far_side(self, pair: Pair) -> str:
        return pair.effect_text if self.side == "cause" else pair.cause_text

    def _links(
        self, found: list[tuple[Pair, Mention]], event: Event, step: int, parent: int | None
    ) -> Iterator[Link]:
        for pair, mention in found:
            self.count += 1
            share, driver = mention.share, self._driver(pair, mention, event)
            likeness = (0, share) if self.side == "cause" else (share, 0)
            fact = _main_fact(pair.facts, driver)
            yield (
                link := Link(
                    **vars(cite(self.retrieval, pair, share * pair.score, *likeness)),
                    number=self.count,
                    step=step,
                    parent=parent,
                    sign=driver and driver.sign,
                    tone=driver and TONES[driver.sign],
                    theme=driver and driver.theme,
                    offsets=bool(driver and fact and driver.benefit * fact.benefit < 0),
                    **(fact._asdict() if fact else dict.fromkeys(Fact._fields)),
                )
            )
            if step < self.steps and pair.is_relation and not link.offsets:
                yield from self._links(*self._onward(pair), step + 1, link.number)

    def _driver(self, pair: Pair, mention: Mention, event: Event) -> Driver | None:
        """The one that names the event. Backwards, the cause's first, if all its drivers have one sign."""
        if event.theme:
            return next((driver for driver in pair.drivers if driver.theme == event.theme), None)
        if self.side == "cause":
            # The stored words may have been split by another version of the dictionary.
            offsets = pair.cause_offsets()[mention.place : mention.place + 1]
            return next((d for d in pair.drivers for offset in offsets if d.start <= offset < d.end), None)
        return pair.drivers[0] if len({driver.sign for driver in pair.drivers}) == 1 else None

    def _onward(self, pair: Pair) -> tuple[list[tuple[Pair, Mention]], Event]:
        """The pairs that start where this one ends."""
        is_result = self.side == "cause" and bool(pair.facts)
        event = Event.read(self.models, self._far_side(pair), only_concepts=is_result)
        is_whole = _is_whole_company(pair) and event.direction != STILL
        own = self.retrieval.alongside(pair.source) if is_whole else self.retrieval.near(pair, NEARBY)
        pairs = [other for other in own if self._continues(pair, other)]
        if event.is_shared and (self.side == "effect" or _is_market_effect(pair)):
            others = self._search(event, ONWARD_POOL)[0]
            pairs += [other for other in others if self._crosses(pair, other)]
        mentions = event.mentions(self.models, pairs, self.field)
        return list(islice(self._usable(self._ranked(mentions), mentions), BRANCHES)), event

    def _continues(self, pair: Pair, other: Pair) -> bool:
        """Whether one pair leads to the next. Within a company, similar wording alone is not enough."""
        earlier, later = (pair, other) if self.side == "cause" else (other, pair)
        is_same_document = pair.source.id == other.source.id
        if is_same_document and overlap(earlier.effect, later.effect):
            return False
        if is_same_document and overlap(earlier.effect, later.cause):
            # A cause that is a whole sentence names too much to be a step.
            return len(later.passage) == 1
        if not (_is_whole_company(earlier) and _is_whole_company(later)):
            return False
        is_near = not is_same_document or abs(pair.cause[0] - other.cause[0]) <= NEARBY
        has_same_status = earlier.facts[0].status == later.facts[0].status
        return (
            is_near
            and has_same_status
            and earlier.words[HEADING] == later.words[HEADING]
            and len(later.passage) == 1
        )

    def _crosses(self, pair: Pair, other: Pair) -> bool:
        is_market = self.side == "cause" or _is_market_effect(other)
        return other.source.id != pair.source.id and other.is_relation and is_market


def _is_whole_company(pair: Pair) -> bool:
    return bool(pair.facts) and not any(fact.scope for fact in pair.facts)


def _is_market_effect(pair: Pair) -> bool:
    """Between companies, what passes is an event in a market, and never one company's own line item."""
    return not pair.source.owner or all(fact.metric == "cost" for fact in pair.facts)


def _whose(pair: Pair) -> str:
    return pair.source.owner or pair.source.id


def _claim(pair: Pair) -> tuple[str, str]:
    """A company that says the same under several headings makes one link."""
    return _whose(pair), pair.wording


def _main_fact(facts: list[Fact], driver: Driver | None) -> Fact | None:
    """The first that moved as the driver pushed it, and one with a figure if there is one."""
    sign = driver.benefit if driver else 0
    return min(
        facts,
        key=lambda f: (f.benefit * sign < 0, f.value is None and f.change_percent is None),
        default=None,
    )
