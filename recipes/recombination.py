"""New training text from old: a cause gives its place to another that stood before the same clue."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from spacy.util import registry

from finspacy.annotations import FORECAST_ROLES, RELATION_ROLES
from finspacy.training.records import Record

LABELS = {"relations": RELATION_ROLES, "forecasts": FORECAST_ROLES}
SHARES = {
    "causal_ja_filings": 0.3,
    "more_filings": 0.3,
    "written_filings": 0.2,
    "written_hard_filings": 0.2,
    "written_news": 0.15,
    "written_long_notes": 0.15,
    "causal_ja_survey": 0.1,
    "written_market_notes": 0.15,
}
UNMOVED = ("facts", "scopes", "drivers", "clues")  # a record with such spans is left as it is


@registry.misc("recipes.Recombine.v1")
def make_augmenter(shares: dict[str, float] = SHARES) -> Callable:
    """`shares` says what share of a set's causes are swapped for others of that set at each reading."""
    return lambda name, records: partial(Recombiner(records), share=shares[name]) if name in shares else None


class Recombiner:
    def __init__(self, records: Iterable[Record]):
        self.causes: dict[tuple[str, bool], list[Record]] = defaultdict(list)
        for record in records:
            for slot, (start, end) in _free_causes(record):
                inner = [r for r in record["relations"] if _inside(r["effect"], start, end)]
                moved = [_moved(r, RELATION_ROLES, 0, -start) for r in inner]
                self.causes[slot].append({"text": record["text"][start:end], "relations": moved})

    def __call__(self, record: Record, share: float) -> Record:
        """The record with about this share of its causes replaced."""
        if any(map(record.get, UNMOVED)):
            return record
        edge = len(record["text"])
        # From the end, so that the places still to come do not move.
        for slot, (start, end) in sorted(_free_causes(record), key=lambda cause: -cause[1][1]):
            if end <= edge and slot in self.causes and random.random() < share:
                record, edge = _replaced(record, start, end, random.choice(self.causes[slot])), start
        return record


def _inside(span: list[int], start: int, end: int) -> bool:
    return start <= span[0] and span[1] <= end


def _free_causes(record: Record) -> Iterator[tuple[tuple[str, bool], list[int]]]:
    """Causes just before their clue that can be lifted out, with the relations inside them and no other."""

    def cut(row: Record, roles: tuple[str, ...]) -> list[bool]:
        return [any(start < edge < end for edge in row[role]) for role in roles if row.get(role)]

    def within(relation: Record) -> bool:
        return all(_inside(relation[role], start, end) for role in RELATION_ROLES if relation.get(role))

    for relation in record.get("relations", ()):
        (start, end), clue = relation["cause"], relation.get("clue")
        if (
            clue
            and clue[0] == end
            and not any(start < first < end for first, _ in record.get("sentences", ()))
            and not any(any(cut(row, FORECAST_ROLES)) for row in record.get("forecasts", ()))
            and all(
                within(other) or not (any(cut(other, RELATION_ROLES)) or _inside(other["effect"], start, end))
                for other in record["relations"]
            )
        ):
            # A clause ends in kana; a noun, mostly, does not.
            yield (record["text"][slice(*clue)], "ぁ" <= record["text"][end - 1] <= "ん"), [start, end]


def _moved(row: Record, roles: tuple[str, ...], end: int, shift: int) -> Record:
    return row | {role: [at + shift * (at >= end) for at in row[role]] for role in roles if row.get(role)}


def _replaced(record: Record, start: int, end: int, cause: Record) -> Record:
    shift = len(cause["text"]) - (end - start)
    kept = record | {"relations": [r for r in record["relations"] if not _inside(r["effect"], start, end)]}
    changed: Record = {
        key: [_moved(row, roles, end, shift) for row in kept[key]]
        for key, roles in LABELS.items()
        if key in kept
    }
    changed["relations"] += [_moved(row, RELATION_ROLES, 0, start) for row in cause["relations"]]
    if "sentences" in record:
        changed["sentences"] = [[at + shift * (at >= end) for at in span] for span in record["sentences"]]
    record = {key: value for key, value in record.items() if key != "text_md5"}
    return record | changed | {"text": record["text"][:start] + cause["text"] + record["text"][end:]}
