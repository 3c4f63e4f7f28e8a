"""The measures of docs/accuracy.md, over Examples. A measure with no labels is None."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from finspacy.annotations import (
    DRIVERS,
    FACTS,
    FORECASTS,
    NOT_ANALYSED,
    POLARITIES,
    RELATIONS,
    SALIENCE,
    TOPICS,
    UNCERTAINTY,
    UNCERTAINTY_TOPICS,
    Bounds,
    Labels,
    clue_bounds,
    get_labels,
    results_of,
    sentence_offsets,
    targets,
    text_of,
)
from finspacy.lang import rules_for

Row = Mapping[str, Any]  # a relation or a forecast
Scores = dict[str, float | None]
TABLE = "spans_sc_per_type"
_tables: WeakKeyDictionary[Doc, dict[str, Any]] = WeakKeyDictionary()
CLUE_SLACK = 8  # characters by which a predicted clue may be longer than the labelled one


def overlap(a: Bounds | None, b: Bounds | None) -> int:
    return max(0, min(a[1], b[1]) - max(a[0], b[0])) if a and b else 0


def size(span: Bounds | None) -> int:
    return span[1] - span[0] if span else 0


def agree(a: Bounds | None, b: Bounds | None) -> bool:
    """Whether two spans have an intersection over union of at least one half."""
    return 3 * overlap(a, b) >= size(a) + size(b) > 0


def contains_middle(sentence: Bounds, span: Bounds) -> bool:
    return 2 * sentence[0] <= span[0] + span[1] < 2 * sentence[1]


class Ratios:
    """Counts hits and cases for each measure. The measures that are named here are always reported."""

    def __init__(self, *names: str):
        self.sums: dict[str, np.ndarray] = defaultdict(
            lambda: np.zeros(2), {name: np.zeros(2) for name in names}
        )

    def add(self, name: str, hits: float, cases: float = 1) -> None:
        self.sums[name] += (hits, cases)

    def match(self, name: str, gold: Sequence, predicted: Sequence, same: Callable[[Any, Any], Any]) -> None:
        """Count towards an F1, pairing one to one."""
        free = set(range(len(predicted)))
        for item in gold:
            free.discard(next((i for i in sorted(free) if same(item, predicted[i])), -1))
        self.add_f1(name, len(predicted) - len(free), len(gold), len(predicted))

    def add_f1(self, name: str, hits: float, gold: float, predicted: float) -> None:
        """The name ends in _f1. Precision and recall are reported with it."""
        self.add(name, 2 * hits, gold + predicted)
        self.add(name.removesuffix("f1") + "precision", hits, predicted)
        self.add(name.removesuffix("f1") + "recall", hits, gold)

    def scores(self) -> Scores:
        return {name: float(hits / cases) if cases else None for name, (hits, cases) in self.sums.items()}


def with_table(scores: dict[str, Any], examples: Sequence[Example]) -> dict[str, Any]:
    """`spacy evaluate` prints only keys that it knows, so our scores are repeated under one of those.

    spaCy lets each component's value replace the last, so the table grows with each that scores these Docs.
    """
    if not examples or "sc" in examples[0].predicted.spans:  # a spancat's
        return scores
    table = _tables.setdefault(examples[0].predicted, {})
    for name, value in scores.items():
        if isinstance(value, float) and not name.endswith(("_precision", "_recall")):
            precision, recall = (
                scores.get(name.removesuffix("f1") + part) for part in ("precision", "recall")
            )
            table[name] = {
                "p": "-" if precision is None else precision,
                "r": "-" if recall is None else recall,
                "f": value,
            }
    return scores | {TABLE: dict(table)}


def flagged(sentences: Sequence[Bounds], values: Iterable[float]) -> list[Bounds]:
    """The sentences whose value is 0.5 or more."""
    return [bounds for bounds, value in zip(sentences, values, strict=True) if value >= 0.5]


def labelled(examples: Iterable[Example]) -> Iterator[tuple[Labels, Doc]]:
    """Each reference's labels and the predicted Doc, unless that was not analysed."""
    for example in examples:
        if NOT_ANALYSED not in results_of(example.predicted):
            yield get_labels(example.reference), example.predicted


def score_clues(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("clue_f1")
    for gold, doc in labelled(examples):
        if (clues := targets.clues(gold)) is not None:
            ratios.match("clue_f1", clues, clue_bounds(doc), same_clue)
    return ratios.scores()


def same_clue(gold: Bounds, ours: Bounds) -> bool:
    return overlap(gold, ours) > 0 and size(ours) <= size(gold) + CLUE_SLACK


def same_pair(gold: Row, ours: Row) -> bool:
    return agree(gold["cause"], ours["cause"]) and agree(gold["effect"], ours["effect"])


def score_causal(examples: Iterable[Example], **_: Any) -> Scores:
    # For each measure: the role that a relation must have to count, and when two relations are the same.
    measures: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
        "relation_clue_f1": ("clue", lambda g, o: same_clue(g["clue"], o["clue"])),
        "pair_f1": ("cause", same_pair),
        "pair_exact_f1": ("cause", lambda g, o: (*g["cause"], *g["effect"]) == (*o["cause"], *o["effect"])),
        "subject_f1": ("subject", lambda g, o: same_pair(g, o) and agree(g["subject"], o["subject"])),
    }
    ratios = Ratios(*measures)
    for gold, doc in labelled(examples):
        for name, (role, same) in measures.items() if "relations" in gold else ():
            wanted, found = (
                [row for row in rows if row.get(role)]
                for rows in (gold["relations"], results_of(doc)[RELATIONS])
            )
            ratios.match(name, wanted, found, same)
    return ratios.scores()


def score_uncertainty(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("uncertain_f1")
    for gold, doc in labelled(examples):
        results = results_of(doc)
        if (values := targets.uncertainty(gold)) is not None:
            wanted, found = (
                flagged(gold["sentences"], values),
                flagged(sentence_offsets(doc), results[UNCERTAINTY]),
            )
            ratios.match("uncertain_f1", wanted, found, contains_middle)
        elif "uncertainty" in gold:
            truth, guess = gold["uncertainty"] >= 0.5, max(results[UNCERTAINTY], default=0) >= 0.5
            ratios.add_f1("uncertain_f1", truth and guess, truth, guess)
        if "topics" in gold and UNCERTAINTY_TOPICS in results:
            sentences = sentence_offsets(doc)
            for topic in TOPICS:
                wanted = [gold["sentences"][number] for number, name in gold["topics"] if name == topic]
                found = flagged(sentences, (scores[topic] for scores in results[UNCERTAINTY_TOPICS]))
                ratios.match("topic_f1", wanted, found, contains_middle)
    return ratios.scores()


def score_salience(examples: Iterable[Example], **_: Any) -> Scores:
    ratios, classes = Ratios("key_sentence_accuracy", "polarity_accuracy"), Ratios()
    positive, neutral, negative = POLARITIES
    for gold, doc in labelled(examples):
        weights = targets.salience(gold)
        if weights is not None and len(weights) and (ours := results_of(doc)[SALIENCE]):
            wanted, found = gold["sentences"][int(weights.argmax())], sentence_offsets(doc)[np.argmax(ours)]
            ratios.add("key_sentence_accuracy", contains_middle(wanted, found))
        if (sides := targets.polarity(gold)) is not None:
            truth, guess = POLARITIES[sides.argmax()], max(POLARITIES, key=doc.cats.__getitem__)
            classes.add(truth, truth == guess)
            classes.add(guess, truth == guess)
            if truth != neutral:
                ratios.add("polarity_accuracy", truth == max(positive, negative, key=doc.cats.__getitem__))
    each = [score or 0.0 for score in classes.scores().values()]
    return ratios.scores() | {"polarity_macro_f1": sum(each) / len(each) if each else None}


def score_forecasts(examples: Iterable[Example], **_: Any) -> Scores:
    ratios = Ratios("forecast_sentence_f1", "forecast_f1", "reason_f1", "reason_em")
    for gold, doc in labelled(examples):
        found, sentences = results_of(doc)[FORECASTS], []
        if (flags := targets.forecast(gold)) is not None:
            sentences = flagged(gold["sentences"], flags)
            holding = [s for s in gold["sentences"] if _holds(s, found)]
            ratios.match("forecast_sentence_f1", sentences, holding, lambda a, b: a == b)
        if "forecasts" in gold and not gold.get("asked"):
            # A flagged sentence without a headline forecast may be returned or not.
            optional = [s for s in sentences if not _holds(s, gold["forecasts"])]
            judged = [ours for ours in found if not any(_holds(s, [ours]) for s in optional)]
            ratios.match(
                "forecast_f1", gold["forecasts"], judged, lambda g, o: agree(g["forecast"], o["forecast"])
            )
        for forecast in gold.get("forecasts", ()):
            wanted, reason = forecast.get("reason"), answer_to(forecast, found).get("reason")
            if wanted or reason:
                ratios.add("reason_f1", 2 * overlap(wanted, reason) / (size(wanted) + size(reason)))
                ratios.add("reason_em", list(reason or ()) == list(wanted or ()))
    return ratios.scores()


def _holds(sentence: Bounds, forecasts: Iterable[Row]) -> bool:
    return any(contains_middle(sentence, row["forecast"]) for row in forecasts)


def answer_to(gold: Row, found: Iterable[Row]) -> Row:
    return next((ours for ours in found if overlap(gold["forecast"], ours["forecast"])), {})


def score_facts(examples: Iterable[Example], **_: Any) -> Scores:
    """A fact is right if its item, metric, scope and status are; a driver, if its span and sign are.

    The accuracies are among the facts whose item was found. Lists that are labelled in part are left out.
    """
    ratios = Ratios("fact_f1", "driver_f1")
    for gold, doc in labelled(examples):
        results, complete = results_of(doc), gold.keys() - set(gold.get("incomplete", ()))
        if "facts" in complete:
            _score_facts(ratios, [fact for fact in gold["facts"] if fact.get("item")], results[FACTS], doc)
        if "drivers" in complete:
            wanted, found = gold["drivers"], results[DRIVERS]
            ratios.match("driver_f1", wanted, found, lambda g, o: _same_driver(g, o, "sign"))
            themed = [[driver for driver in rows if driver.get("theme")] for rows in (wanted, found)]
            ratios.match(
                "driver_theme_f1", themed[0], themed[1], lambda g, o: _same_driver(g, o, "sign", "theme")
            )
    return ratios.scores()


def _same_driver(gold: Row, ours: Row, *keys: str) -> bool:
    return agree(gold["span"], ours["span"]) and all(gold.get(key, ours[key]) == ours[key] for key in keys)


def _score_facts(ratios: Ratios, wanted: Sequence[Row], found: Sequence[Row], doc: Doc) -> None:
    text, find_amounts = text_of(doc), rules_for(doc.lang_).amounts.find

    def agreements(gold: Row, ours: Row) -> dict[str, bool]:
        """Whether each labelled field is right. A value's size is compared, since labels give no sign."""
        ours = {**ours, "status": "past" if ours["earlier_period"] else ours["status"]}
        right = {
            key: gold[key] == ours[key] for key in ("metric", "status", "speaker", "direction") if key in gold
        }
        if "scope" in gold:
            name = "" if gold["scope"] in (None, "part") else text[slice(*gold["scope"])]
            both = gold["scope"] and ours["scope"]
            right["scope"] = (
                name in ours["scope"] or ours["scope"] in name if both else gold["scope"] == ours["scope"]
            )
        if "value" in gold:
            amounts = find_amounts(text, *gold["value"]) if gold["value"] else []
            sizes = [abs(float(a.number)) for a in amounts if a.unit == "money" and a.number is not None]
            right["value"] = not sizes if ours["value"] is None else abs(ours["value"]) in sizes
        return right

    def same(gold: Row, ours: Row) -> bool:
        right = overlap(gold["item"], ours["item"]) and agreements(gold, ours)
        return bool(right) and all(right.get(key, True) for key in ("metric", "scope", "status"))  # type: ignore[union-attr]

    ratios.match("fact_f1", wanted, found, same)
    ratios.match("fact_item_f1", wanted, found, lambda g, o: overlap(g["item"], o["item"]))
    scoped = [[fact for fact in rows if fact.get("scope")] for rows in (wanted, found)]
    ratios.match("segment_fact_f1", scoped[0], scoped[1], same)
    for gold in wanted:
        if ours := next((fact for fact in found if overlap(gold["item"], fact["item"])), None):
            for key, is_right in agreements(gold, ours).items():
                ratios.add(f"fact_{key}_accuracy", is_right)
