"""Trivial answers, written on a Doc as the component would write its own."""

import re
from collections import Counter
from collections.abc import Callable

from spacy.tokens import Doc

from finspacy import annotations as results
from finspacy.annotations import find_sentences, token_bounds
from finspacy.training.sources import Record

Baseline = Callable[[Doc], None]


def _commonest_stance(train: list[Record]) -> Baseline:
    sides = Counter(record["stance"] for record in train)

    def write(doc: Doc) -> None:
        doc.cats.update(zip(results.POLARITIES, (sides[1], sides[0], sides[-1]), strict=True))
        doc.user_data[results.SALIENCE] = [float(i == 0) for i in range(len(find_sentences(doc)))]

    return write


def _always_uncertain(train: list[Record]) -> Baseline:
    def write(doc: Doc) -> None:
        doc.user_data[results.UNCERTAINTY] = [1.0] * len(find_sentences(doc))

    return write


def _clue_strings(train: list[Record]) -> Baseline:
    counts = Counter(
        record["text"][slice(*relation["clue"])]
        for record in train
        for relation in record["relations"]
        if "clue" in relation
    )
    prose = "\n".join(record["text"] for record in train)
    usual = [clue for clue, count in counts.most_common(200) if 2 * count > prose.count(clue)]
    pattern = re.compile("|".join(map(re.escape, sorted(usual, key=len, reverse=True))) or "(?!)")
    pairs = [relation for record in train for relation in record["relations"] if "cause" in relation]
    cause_follows = 2 * sum(pair["cause"] > pair["effect"] for pair in pairs) > len(pairs)

    def write(doc: Doc) -> None:
        text = doc.text
        relations = [
            {"cause": [s.start_char, m.start()], "clue": m.span(), "effect": [m.end(), s.end_char]}
            for s in find_sentences(doc)
            for m in pattern.finditer(text, s.start_char, s.end_char)
        ]
        if cause_follows:
            relations = [r | {"cause": r["effect"], "effect": r["cause"]} for r in relations]
        doc.user_data[results.RELATIONS] = [relation | {"subject": None} for relation in relations]
        clues = token_bounds(doc, [relation["clue"] for relation in relations])
        doc.spans[results.CLUES] = [doc[start:end] for start, end in clues.tolist()]

    return write


def _last_sentence(train: list[Record]) -> Baseline:
    def write(doc: Doc) -> None:
        sentences = [[s.start_char, s.end_char] for s in find_sentences(doc)]
        doc.user_data[results.FORECASTS] = [
            {"forecast": forecast, "reason": next((s for s in sentences[::-1] if s[1] <= forecast[0]), None)}
            for forecast in doc.user_data.get(results.ASKED, sentences[-1:])
        ]

    return write


BASELINES: dict[str, tuple[str, Callable[[list[Record]], Baseline]]] = {
    "fin_salience": ("the commonest stance, and the first sentence", _commonest_stance),
    "fin_clues": ("the strings that are usually clues in the training part", _clue_strings),
    "fin_causal": ("each sentence cut at the strings that are usually clues", _clue_strings),
    "fin_forecast": ("the last sentence, with the one before as its reason", _last_sentence),
    "fin_uncertainty": ("everything is uncertain", _always_uncertain),
}
