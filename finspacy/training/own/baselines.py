"""Trivial answers, written on a Doc as the component would write its own."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc

from finspacy import annotations
from finspacy.annotations import find_sentences, targets, token_bounds
from finspacy.training.records import Record

Baseline = Callable[[Doc], None]


def _commonest_stance(train: list[Record]) -> Baseline:
    sides = Counter(record["stance"] for record in train)

    def write(doc: Doc) -> None:
        doc.cats.update(zip(annotations.POLARITIES, (sides[1], sides[0], sides[-1]), strict=True))
        annotations.set_salience(doc, (i == 0 for i in range(len(find_sentences(doc)))))

    return write


def _always_uncertain(train: list[Record]) -> Baseline:
    return lambda doc: annotations.set_uncertainty(doc, [1.0] * len(find_sentences(doc)))


def _clue_strings(train: list[Any]) -> Baseline:
    counts = Counter(r["text"][start:end] for r in train for start, end in targets.clues(r) or ())
    prose = "\n".join(record["text"] for record in train)
    usual = [clue for clue, count in counts.most_common(200) if 2 * count > prose.count(clue)]
    pattern = re.compile("|".join(map(re.escape, sorted(usual, key=len, reverse=True))) or "(?!)")
    pairs = [relation for record in train for relation in record.get("relations", ())]
    cause_follows = 2 * sum(pair["cause"] > pair["effect"] for pair in pairs) > len(pairs)

    def write(doc: Doc) -> None:
        text = doc.text
        relations: list[Any] = [
            {"cause": [s.start_char, m.start()], "clue": m.span(), "effect": [m.end(), s.end_char]}
            for s in find_sentences(doc)
            for m in pattern.finditer(text, s.start_char, s.end_char)
        ]
        if cause_follows:
            relations = [r | {"cause": r["effect"], "effect": r["cause"]} for r in relations]
        annotations.set_relations(doc, relations)
        clues = token_bounds(doc, [relation["clue"] for relation in relations])
        annotations.set_clues(doc, [(start, end, 1.0) for start, end in clues.tolist()])

    return write


def _last_sentence(train: list[Record]) -> Baseline:
    def write(doc: Doc) -> None:
        sentences = [[s.start_char, s.end_char] for s in find_sentences(doc)]
        forecasts: list[Any] = [
            {"forecast": forecast, "reason": next((s for s in sentences[::-1] if s[1] <= forecast[0]), None)}
            for forecast in annotations.results_of(doc).get(annotations.ASKED, sentences[-1:])
        ]
        annotations.set_forecasts(doc, forecasts)

    return write


BASELINES: dict[str, tuple[str, Callable[[list[Record]], Baseline]]] = {
    "fin_salience": ("the commonest stance, and the first sentence", _commonest_stance),
    "fin_clues": ("the strings that are usually clues in the training part", _clue_strings),
    "fin_causal": ("each sentence cut at the strings that are usually clues", _clue_strings),
    "fin_forecast": ("the last sentence, with the one before as its reason", _last_sentence),
    "fin_uncertainty": ("everything is uncertain", _always_uncertain),
}
