"""Our span groups. Their character offsets are kept too, as spaCy does not move them when tokens merge."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup

from finspacy.annotations.schema import Bounds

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


def token_bounds(doc: Doc, characters: Sequence[Bounds]) -> np.ndarray:
    """For each [start, end) in characters, the [start, end) of the tokens that it touches: [span, 2]."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    bounds = np.array(characters, dtype=np.int64).reshape(-1, 2)
    bounds[:, 0] = (starts + lengths).searchsorted(bounds[:, 0], "right")
    bounds[:, 1] = starts.searchsorted(bounds[:, 1])
    return bounds


def span_at(doc: Doc, bounds: Bounds, label: str = "") -> Any:
    return doc.char_span(bounds[0], bounds[1], label, alignment_mode="expand")


class FollowingGroup(SpanGroup):
    """Moves its spans when tokens are merged or split. With stale spans, a Doc cannot even be serialised."""

    rows: list[list[Any]]  # each span's start and end in characters, and its label
    tokens: int  # in the Doc, when the spans were last placed

    def _follow(self) -> None:
        if len(self.doc) != self.tokens and len(self) == len(self.rows):
            self.tokens = len(self.doc)
            for i, row in enumerate(self.rows):
                self[i] = span_at(self.doc, row, row[2])  # type: ignore[index]

    def __getitem__(self, i: int) -> Span:
        self._follow()
        return super().__getitem__(i)

    def __iter__(self) -> Iterator[Span]:
        self._follow()
        return map(super().__getitem__, range(len(self)))

    def to_bytes(self) -> bytes:
        self._follow()
        return super().to_bytes()


def set_group(doc: Doc, key: str, spans: Iterable[Span]) -> None:
    spans = list(spans)
    doc.spans[key] = group = FollowingGroup(doc, name=key, spans=spans)
    group.rows, group.tokens = [[span.start_char, span.end_char, span.label_] for span in spans], len(doc)
    groups = doc.user_data.get(PLACES, {}).get("groups", {}) | {key: group.rows}
    doc.user_data[PLACES] = {"tokens": len(doc), "characters": _characters(doc), "groups": groups}


def get_group(doc: Doc, key: str) -> list[Span]:
    """On the Doc's present tokens. The Doc is not changed."""
    places = doc.user_data.get(PLACES)
    if places and places["tokens"] != len(doc) and key in places["groups"]:
        return [span_at(doc, row, row[2]) for row in places["groups"][key]]
    return list(doc.spans[key])


def group_bounds(doc: Doc, key: str) -> list[Bounds]:
    return [[span.start_char, span.end_char] for span in get_group(doc, key)]


def has_copied_results(doc: Doc) -> bool:
    """Whether its results are another text's, as after `Span.as_doc(copy_user_data=True)`."""
    places = doc.user_data.get(PLACES)
    return places is not None and places["characters"] != _characters(doc)


def realign(doc: Doc) -> None:
    """Move the groups to the Doc's present tokens, or drop results that were copied from another text."""
    if has_copied_results(doc):
        _forget_results(doc)
    elif (places := doc.user_data.get(PLACES)) and places["tokens"] != len(doc):
        for key, spans in {key: get_group(doc, key) for key in places["groups"]}.items():
            set_group(doc, key, spans)


def _forget_results(doc: Doc) -> None:
    for results in (doc.spans, doc.cats, doc.user_data):
        for key in [key for key in results if str(key).startswith(PREFIX)]:
            del results[key]


def _characters(doc: Doc) -> int:
    return (last := doc[-1]).idx + len(last.text_with_ws) if len(doc) else 0
