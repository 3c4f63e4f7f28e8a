"""Lets the encoder and every component share the Layout of a batch."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import ref

from spacy.tokens import Doc

from finspacy.annotations import SENTENCES
from finspacy.ml.layout import Layout

_last = threading.local()


class SharedLayout(Layout):
    """Only `docs` is its own, so that the arrays can be kept without keeping the Docs alive."""

    __slots__ = ("docs",)

    def __init__(self, docs: Sequence[Doc], arrays: dict[str, Any]):
        self.docs, self.__dict__ = docs, arrays


def layout_of(docs: Sequence[Doc]) -> Layout:
    """That of this thread's last batch, if these are the same Docs with the same tokens and sentences."""
    seen = getattr(_last, "seen", None)
    if seen is None or len(seen) != len(docs) or not all(map(_is_unchanged, docs, seen)):
        _last.arrays = {name: value for name, value in vars(Layout(docs)).items() if name != "docs"}
        _last.seen = [(ref(doc), len(doc), doc.spans[SENTENCES], len(doc.spans[SENTENCES])) for doc in docs]
    return SharedLayout(docs, _last.arrays)


def _is_unchanged(doc: Doc, seen: tuple) -> bool:
    same_doc, length, sentences, count = seen
    return (
        same_doc() is doc
        and len(doc) == length
        and doc.spans.get(SENTENCES) is sentences
        and len(sentences) == count
    )
