"""Whether a pair agrees with a query in direction, line item, scope and status."""

from typing import NamedTuple

import numpy as np

from finspacy.evidence.models import Models
from finspacy.evidence.movement import DOWN, UP, Movements
from finspacy.evidence.pairs import BOOKKEEPING, CAUSE, EFFECT, Fact, Pair
from finspacy.evidence.queries import Query

PROFITS = {
    "gross_profit",
    "operating_profit",
    "ordinary_profit",
    "pretax_profit",
    "net_profit",
    "eps",
    "margin",
}
# The weights of the votes on a query's direction, in log odds; chosen on dev.
TAGGER_VOTE, TONE_VOTE, FACT_VOTE = 0.6, 0.9, 0.6


class FactAgreement(NamedTuple):
    """A direction or a benefit is from -1 to 1, so the product of two is above 0 where they agree."""

    query_has_fact: bool
    pair_has_fact: bool
    direction: float  # of the facts with the query's line item, or else of all
    benefit: float
    tone_and_facts: float
    tone_and_drivers: float
    facts_and_drivers: float  # below 0 where the cause worked against the effect
    has_driver: bool
    shared_items: float
    missing_items: float
    further_items: float
    both_are_profits: bool
    only_query_has_scope: bool
    only_pair_has_scope: bool
    neither_has_scope: bool
    status_differs: bool
    only_pair_is_forecast: bool
    only_pair_is_bookkeeping: bool


def agreement(
    models: Models, query: Query, pairs: list[Pair], named: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Features [pair, feature], and how surely each pair moves the other way than the query [pair].

    `named` is [pair, query word, field]: how plainly the field has the word.
    """
    phrases = [pair.words[field] for pair in pairs for field in (EFFECT, CAUSE)]
    effect, cause = _phrase_movements(models.movements(phrases), phrases).reshape(-1, 2, 4).transpose(1, 2, 0)
    # An effect such as 増加しました may leave it to its fact to say that a cost moved.
    effect[3, [{fact.metric for fact in pair.facts} == {"cost"} for pair in pairs]] = 1
    # In 円高で減益, what the cause names says nothing of the effect's direction.
    in_cause = named[:, :, CAUSE] * (1 - named[:, :, EFFECT])
    asked_of_effect, asked_of_cause = (_asked(query, shares) for shares in (1 - in_cause, in_cause))
    facts = np.array([_facts(query, pair) for pair in pairs], dtype=np.float32)
    rises, falls, direction, is_price = effect
    wants_rise, wants_fall, wants_price = asked_of_effect
    same_kind = 1 - abs(wants_price - is_price)  # costs that rise may well explain margins that fall
    opposed = wants_rise * falls * (1 - rises) + wants_fall * rises * (1 - falls)
    features = [
        opposed * same_kind,
        (wants_rise * rises + wants_fall * falls) * same_kind,
        (wants_rise - wants_fall) * direction * (1 - same_kind),
        (asked_of_cause[0] - asked_of_cause[1]) * cause[2],
        query.tone * direction * (1 - 2 * is_price),
        wants_rise + wants_fall,
        abs(direction),
        same_kind,
    ]
    return np.hstack([facts, np.stack(features, 1)]), _opposition(query, pairs, asked_of_effect, effect)


def _phrase_movements(movements: Movements, phrases: list[list[str]]) -> np.ndarray:
    """[phrase, 4]: whether anything rises, whether anything falls, the mean direction, and if a price."""
    rises, falls = movements.directions[:, UP], movements.directions[:, DOWN]
    numbers = np.repeat(np.arange(len(phrases)), [len(phrase) for phrase in phrases])
    found = np.zeros((len(phrases), 4), np.float32)
    np.maximum.at(found[:, 0], numbers, rises)
    np.maximum.at(found[:, 1], numbers, falls)
    moving = np.bincount(numbers, rises + falls, len(phrases)) + 0.3
    found[:, 2] = np.bincount(numbers, rises - falls, len(phrases)) / moving
    found[:, 3] = np.bincount(numbers, (rises + falls) * movements.is_price, len(phrases)) / moving
    return found


def _asked(query: Query, shares: np.ndarray) -> np.ndarray:
    """[3, pair]: whether the query's words, weighted by [pair, word], are a rise, a fall and a price."""
    movements = query.movements
    values = np.stack([movements.directions[:, UP], movements.directions[:, DOWN], movements.is_price])
    return values @ shares.T / np.maximum(shares.sum(1), 1)


def _comparable(query: Query, pair: Pair) -> tuple[list[Fact], list[Fact]]:
    """The facts of each that are about the same line items, or else all."""
    shared = {fact.metric for fact in query.facts} & {fact.metric for fact in pair.facts}
    ours, theirs = (
        [f for f in facts if f.metric in shared or not shared] for facts in (query.facts, pair.facts)
    )
    return ours, theirs


def _mean(values: list[int]) -> float:
    return sum(values) / (len(values) or 1)


def _facts(query: Query, pair: Pair) -> FactAgreement:
    ours, theirs = _comparable(query, pair)
    wanted, stated = ({fact.metric for fact in facts} for facts in (query.facts, pair.facts))
    benefit, sign = (
        _mean([fact.benefit for fact in theirs]),
        _mean([driver.benefit for driver in pair.drivers]),
    )
    scoped, their_scoped = (any(fact.scope for fact in facts) for facts in (ours, theirs))
    forecast, their_forecast = (any(fact.status == "forecast" for fact in facts) for facts in (ours, theirs))
    both = bool(ours and theirs)
    return FactAgreement(
        query_has_fact=bool(ours),
        pair_has_fact=bool(theirs),
        direction=_mean([fact.movement for fact in ours]) * _mean([fact.movement for fact in theirs]),
        benefit=_mean([fact.benefit for fact in ours]) * benefit,
        tone_and_facts=query.tone * benefit,
        tone_and_drivers=query.tone * sign,
        facts_and_drivers=benefit * sign,
        has_driver=bool(pair.drivers),
        shared_items=len(wanted & stated) / 2,
        missing_items=len(wanted - stated) / 2 * both,
        further_items=min(len(stated - wanted), 4) / 2,
        both_are_profits=bool(wanted & PROFITS and stated & PROFITS),
        only_query_has_scope=both and scoped and not their_scoped,
        only_pair_has_scope=both and their_scoped and not scoped,
        neither_has_scope=both and not (scoped or their_scoped),
        status_differs=both and forecast != their_forecast,
        only_pair_is_forecast=their_forecast and not forecast,
        only_pair_is_bookkeeping=bool(stated & BOOKKEEPING) and not wanted & BOOKKEEPING,
    )


def _opposition(query: Query, pairs: list[Pair], asked: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """[pair]: the probability that the query moves against it. Where the votes split, both ways are high."""
    wants_rise, wants_fall, wants_price = asked
    rises, falls, _, is_price = effect
    comparable = [_comparable(query, pair) for pair in pairs]
    stated = np.array([[_mean([f.movement for f in facts]) for facts in both] for both in comparable])
    # Good news is a rise in sales and a fall in costs. Without a fact, it is only likelier to be a rise.
    rise_is_good = np.where(
        stated[:, 1] != 0,
        [_mean([f.benefit * f.movement for f in facts if f.movement]) for _, facts in comparable],
        (1 - wants_price) / 2,
    )
    log_odds = (
        TAGGER_VOTE * np.log((wants_rise + 1e-3) / (wants_fall + 1e-3))
        + TONE_VOTE * np.arctanh(0.9 * query.tone) * rise_is_good
        + FACT_VOTE * stated[:, 0]
    )
    # Filings word their effects plainly, so a fact counts only where the tagger finds no direction.
    theirs = rises - falls + 0.6 * (1 - abs(rises - falls)) * stated[:, 1]
    against = theirs**2 / (1 + np.exp(np.sign(theirs) * log_odds))
    # 増収なのに減益 has both directions, and so no opposite.
    has_both = max(2 * query.movements.directions[:, [UP, DOWN]].max(0).min() - 1, 0)
    return against * (wants_rise + wants_fall) * (1 - has_both) * (1 - abs(wants_price - is_price))
