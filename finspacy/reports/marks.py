"""Spans that nest and overlap, cut into runs of text that a page can mark."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from finspacy.reports.records import Record

LINKED_ROLES = ("cause", "forecast", "reason", "helped", "hurt", "figure")
ROLES = (*LINKED_ROLES, "clue", "subject", "effect")


class Run(NamedTuple):
    text: str
    start: int  # in the document
    is_linked: bool  # a mark that the page may link to starts here
    roles: str  # all that it plays, with spaces between
    results: str  # the numbers of the results that it is part of


class Stretch(NamedTuple):
    sentence: Record | None  # None between sentences
    runs: list[Run]


def results_to_mark(record: Record, figures: Iterable[Record]) -> list[Record]:
    """`figures` are the facts that the page quotes."""
    return [
        *record.get("relations", ()),
        *record.get("forecasts", ()),
        *({driver["sign"]: driver["span"]} for driver in record.get("drivers", ())),
        *({"figure": figure["span"]} for figure in figures),
    ]


def stretches(
    text: str, sentences: list[Record], results: list[Record], offset: int = 0
) -> Iterator[Stretch]:
    """All of `text`, which starts at `offset` in its document."""
    spans = [(sentence, (number, "")) for number, sentence in enumerate(sentences)]
    spans += [
        (result[r], (number, r)) for number, result in enumerate(results) for r in ROLES if result.get(r)
    ]
    toggles: dict[int, set[tuple[int, str]]] = defaultdict(set, {0: set(), len(text): set()})
    for span, mark in spans:
        for edge in (span["start"], span["end"]):
            toggles[min(max(edge - offset, 0), len(text))] ^= {mark}

    def runs() -> Iterator[tuple[int | None, Run]]:
        open_marks: set[tuple[int, str]] = set()
        for start, end in pairwise(sorted(toggles)):
            open_marks ^= toggles[start]
            roles = " ".join(sorted({role for _, role in open_marks if role}))
            numbers = " ".join(sorted({str(number) for number, role in open_marks if role}))
            is_linked = any(role in LINKED_ROLES for _, role in toggles[start] & open_marks)
            run = Run(text[start:end], offset + start, is_linked, roles, numbers)
            yield next((n for n, role in open_marks if not role), None), run

    for sentence, group in groupby(runs(), key=lambda item: item[0]):
        yield Stretch(None if sentence is None else sentences[sentence], [run for _, run in group])
