"""Our span groups, kept true: spaCy does not move them when a later component merges or splits tokens."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span

PREFIX = "fin_"
PLACES = "fin_places"  # in user_data: the Doc's size, and each group in characters


def spellings_of(doc: Doc) -> list[str]:
    """Each token's text, without making a Token of it."""
    keys = doc.to_array(ORTH).tolist()
    return list(map({key: doc.vocab.strings[key] for key in set(keys)}.__getitem__, keys))


def text_of(doc: Doc) -> str:
    """`doc.text`, several times faster."""
    words = spellings_of(doc)
    for i in doc.to_array(SPACY).nonzero()[0].tolist():
        words[i] += " "
    return "".join(words)


def span_at(doc: Doc, bounds: Sequence[int], label: str) -> Any:
    return doc.char_span(bounds[0], bounds[1], label, alignment_mode="expand")


def set_group(doc: Doc, key: str, spans: Iterable[Span]) -> None:
    doc.spans[key] = spans = list(spans)
    groups = doc.user_data.get(PLACES, {}).get("groups", {})
    groups = groups | {key: [[span.start_char, span.end_char, span.label_] for span in spans]}
    doc.user_data[PLACES] = {"tokens": len(doc), "characters": _characters(doc), "groups": groups}


def realign(doc: Doc) -> bool:
    """Move the groups to the Doc's present tokens. False if the results were copied from another text."""
    places = doc.user_data.get(PLACES)
    if places is None:
        return True
    if places["characters"] != _characters(doc):
        return False
    if places["tokens"] != len(doc):
        for key, rows in places["groups"].items():
            set_group(doc, key, (span_at(doc, row, row[2]) for row in rows))
    return True


def forget_results(doc: Doc) -> None:
    for results in (doc.spans, doc.cats, doc.user_data):
        for key in [key for key in results if str(key).startswith(PREFIX)]:
            del results[key]


def _characters(doc: Doc) -> int:
    return (last := doc[-1]).idx + len(last.text_with_ws) if len(doc) else 0
