"""From the scores of the fin_facts head to facts and drivers, with their figures read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from finspacy.annotations import DriverRecord, FactRecord
from finspacy.annotations.facts import DRIVER_LABELS, FACT_LABELS
from finspacy.lang.amounts import Amount
from finspacy.lang.figures import FigureReader
from finspacy.ml.facts import DRIVER_COLUMNS, FACT_COLUMNS, Scores
from finspacy.ml.facts_pairs import CHANGE, DRIVER, NONE, PREVIOUS, SCOPE, SLOTS, VALUE, Mentions
from finspacy.pipeline.arrays import probabilities
from finspacy.pipeline.facts_mentions import Tagged, Texts

MOVEMENTS = {"up": 1, "flat": 0, "down": -1, None: None}
DIRECTIONS = {movement: direction for direction, movement in MOVEMENTS.items()}
REVISED: dict[str | None, Any] = {"raised": "up", "cut": "down"}
SURE_THEME, SURE_REVISION = 0.55, 0.7  # below these probabilities, there is none
COMPARISONS = {"change": CHANGE, "previous": PREVIOUS, None: None}
SECOND_CHOICE = 0.05
LINKED = 0.4  # the probability from which a driver explains a fact


class Choice(NamedTuple):
    label: Any
    probability: float


def _choices(logits: Tensor, labels: dict[str, tuple], columns: dict[str, slice]) -> list[dict[str, Choice]]:
    """For each row, the likeliest of each set of labels."""
    scores = logits.float().cpu().numpy()
    firsts = [part.start for part in columns.values()]
    tops = np.maximum.reduceat(scores, firsts, 1).repeat([len(values) for values in labels.values()], 1)
    likelihoods = (1 / np.add.reduceat(np.exp(scores - tops), firsts, 1)).T.tolist()
    chosen = (
        [
            Choice(labels[name][best], p)
            for best, p in zip(scores[:, part].argmax(1).tolist(), ps, strict=True)
        ]
        for (name, part), ps in zip(columns.items(), likelihoods, strict=True)
    )
    return [dict(zip(labels, row, strict=True)) for row in zip(*chosen, strict=True)]


def _rounded(score: float) -> float:
    """The later digits depend on what else is in the batch."""
    return round(score, 3)


def read_drivers(texts: Texts, drivers: Tagged, scores: Scores) -> list[DriverRecord]:
    chosen = _choices(scores.drivers, DRIVER_LABELS, DRIVER_COLUMNS)
    return [
        {
            "span": span,
            "theme": labels["theme"].label if labels["theme"].probability >= SURE_THEME else None,
            "sign": labels["sign"].label,
            "status": labels["status"].label,
            "score": _rounded(score * labels["sign"].probability * labels["status"].probability),
        }
        for span, score, labels in zip(
            texts.characters(drivers.spans), drivers.scores.tolist(), chosen, strict=True
        )
    ]


def read_facts(
    texts: Texts,
    tags: np.ndarray,
    items: Tagged,
    mentions: Mentions,
    scores: Scores,
    drivers: list[DriverRecord | None],
) -> Iterator[tuple[int, FactRecord]]:
    """Each fact, after the number of its Doc. Drivers of None are left out."""
    links = scores.links[:, : SCOPE + 1].softmax(2).cpu().numpy()  # [item, role, slot]
    members = scores.pairs.members
    amounts, value_scores = _amounts(links, members)
    lasts = np.append(mentions.amounts[:, 1], 0)[amounts].max(1, initial=0).clip(items.spans[:, 1]) - 1
    ends = texts.ends[texts.statement_ends(tags, lasts) - 1].tolist()
    explains = probabilities(scores.links[:, DRIVER, SLOTS["drivers"][0] :]) >= LINKED
    linked: list[list[DriverRecord]] = [[] for _ in ends]
    for i, slot in np.argwhere(explains).tolist():
        if driver := drivers[members[i, SLOTS["drivers"][slot]]]:
            linked[i].append(driver)
    docs, amount_docs = texts.docs_of(items.spans), texts.docs_of(mentions.amounts)
    # In 12％減益, the item is itself the word that gives the amount its direction.
    prefixes = {
        (doc, a.end): n
        for n, (doc, a) in enumerate(zip(amount_docs, texts.amounts, strict=True))
        if a.movement and (a.number or 0) > 0
    }
    readers = {doc: FigureReader(texts.texts[doc], texts.rules) for doc in set(docs)}
    rows = zip(
        docs,
        texts.characters(items.spans),
        _choices(scores.facts, FACT_LABELS, FACT_COLUMNS),
        _scopes(texts, mentions, links[:, SCOPE], members),
        amounts.tolist(),
        (items.scores * value_scores).tolist(),
        strict=True,
    )
    for i, (doc, item, labels, scope, numbers, score) in enumerate(rows):
        metric, status = labels["metric"].label, labels["status"].label
        revision = labels["revision"].label if labels["revision"].probability >= SURE_REVISION else None
        reader, direction = readers[doc], labels["direction"].label
        value, change, previous = _with_notation(
            texts, amount_docs, reader, numbers, prefixes.get((doc, item[0]))
        )
        name = reader.text[item[0] : item[1]]
        figures = reader.read(
            name, metric, value, change, previous, MOVEMENTS[direction], revision in REVISED
        )
        fact: Any = {
            "span": [item[0], ends[i]],
            "item": item,
            "metric": metric,
            "scope": scope.label and " ".join(reader.text[scope.label[0] : scope.label[1]].split()),
            "status": "forecast" if status == "forecast" else "actual",
            "earlier_period": status == "past",
            "speaker": labels["speaker"].label,
            "direction": REVISED.get(revision) or DIRECTIONS[figures.movement],
            "value": figures.value,
            "currency": figures.currency,
            "change_percent": figures.change_percent,
            "previous_value": figures.previous_value,
            "revision": None if revision == "new" else revision,
            "drivers": linked[i],
            "score": _rounded(
                score * scope.probability * labels["metric"].probability * labels["status"].probability
            ),
            "read_from": {
                "scope": scope.label,
                "status": status,
                "revision": revision,
                "value": value and [value.start, value.end],
                "change": change and [change.start, change.end],
                "previous": previous and [previous.start, previous.end],
            },
        }
        if value or change or revision or direction or metric == "rating":
            yield doc, fact


def _amounts(links: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[item, role]: which amount is its value, change and previous value, or -1; and [item]: how surely."""
    best, likelihoods = links[:, :SCOPE].argmax(2), links[:, :SCOPE].max(2)
    _settle_claims(links, members, best, likelihoods)
    # An amount has one role, the likeliest.
    beaten = ((best[:, :, None] == best[:, None]) & (likelihoods[:, :, None] < likelihoods[:, None])).any(2)
    amounts = np.where(beaten | (best == NONE), -1, members[np.arange(len(best))[:, None], best])
    return amounts, np.where(amounts[:, VALUE] < 0, 1, likelihoods[:, VALUE])


def _settle_claims(links: np.ndarray, members: np.ndarray, best: np.ndarray, likelihoods: np.ndarray) -> None:
    """Where neighbours claim one amount, the less sure takes its second choice, if that is an amount too."""
    claimed = np.where(best == NONE, -1, members[np.arange(len(best))[:, None], best])  # [item, role]
    for i, role in np.argwhere((claimed[1:] == claimed[:-1]) & (claimed[1:] >= 0)).tolist():
        loser = i + int(likelihoods[i + 1, role] < likelihoods[i, role])
        second = links[loser, role].argsort()[-2]
        is_free = members[loser, second] not in claimed[max(loser - 1, 0) : loser + 2]
        if second != NONE and is_free and links[loser, role, second] >= SECOND_CHOICE:
            best[loser, role] = second


def _with_notation(
    texts: Texts, docs: list[int], reader: FigureReader, numbers: list[int], prefix: int | None
) -> list[Amount | None]:
    """The value, change and previous value. Where the notation itself ties amounts together, it wins.

    `numbers` are their places among the batch's amounts, and `docs` has the Doc of each of those.
    `prefix` is the place of a change that stands directly before the item.
    """

    def is_beside(number: int, other: int) -> bool:
        return 0 <= other < len(docs) and docs[other] == docs[number]

    if prefix is not None:
        numbers = [prefix if role == CHANGE else -1 if n == prefix else n for role, n in enumerate(numbers)]
    value = numbers[VALUE]
    if value >= 0 and is_beside(value, value + 1):
        role = COMPARISONS.get(reader.comparison(texts.amounts[value], texts.amounts[value + 1]))
        if role and (role == PREVIOUS or numbers[role] < 0):
            numbers = [value + 1 if i == role else -1 if n == value + 1 else n for i, n in enumerate(numbers)]
    chosen = [None if number < 0 else texts.amounts[number] for number in numbers]
    if change := chosen[CHANGE]:
        near = (numbers[CHANGE] + 1, numbers[CHANGE] - 1)
        others = [texts.amounts[n] for n in near if n not in numbers and is_beside(numbers[CHANGE], n)]
        chosen[CHANGE] = reader.percentage_of(change, others)
    return chosen


def _scopes(texts: Texts, mentions: Mentions, links: np.ndarray, members: np.ndarray) -> list[Choice]:
    """From [item, slot], the bounds of each item's scope. The mentions of one name add up."""
    bounds = texts.characters(mentions.scopes)
    places = zip(texts.docs_of(mentions.scopes), bounds, strict=True)
    names = [texts.texts[doc][start:end] for doc, (start, end) in places]
    chosen = [Choice(None, whole) for whole in links[:, NONE].tolist()]
    slots = slice(SLOTS["scopes"][0], SLOTS["scopes"][-1] + 1)
    for i in (links[:, NONE] < 0.5).nonzero()[0].tolist():
        totals: dict[str, Choice] = {}
        for member, probability in zip(members[i, slots].tolist(), links[i, slots].tolist(), strict=True):
            if probability > 0.01:
                earlier = totals[names[member]].probability if names[member] in totals else 0
                totals[names[member]] = Choice(bounds[member], earlier + probability)
        if totals:
            best = max(totals.values(), key=lambda choice: choice.probability)
            chosen[i] = Choice(best.label, 1 - chosen[i].probability)
    return chosen
