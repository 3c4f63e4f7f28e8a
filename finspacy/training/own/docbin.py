"""Labelled spans in a DocBin, as rows with the keys of the JSONL format."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from finspacy.annotations import FORECAST_ROLES, FORECASTS, RELATION_ROLES, RELATIONS
from finspacy.readers import read
from finspacy.training.sources import Record


def read_docbin(path: Path) -> Iterator[Record]:
    documents = list(read(path))  # refuses a damaged or oversized file
    for document, doc in zip(documents, DocBin().from_disk(path).get_docs(Vocab()), strict=True):
        labels = {
            "relations": _records(_spans(doc, RELATIONS), RELATION_ROLES),
            "forecasts": _records(_spans(doc, FORECASTS), FORECAST_ROLES),
        }
        yield {"text": doc.text, "place": f"{path}, doc {document.row}", "cells": document.meta | labels}


def _spans(doc: Doc, key: str) -> Iterable[Span]:
    """Of our own span group, or else of the one that annotation tools fill, or else the entities."""
    return next((doc.spans[name] for name in (key, "sc") if name in doc.spans), doc.ents)


def _records(spans: Iterable[Span], roles: Sequence[str]) -> list[Record]:
    """Spans with the same id belong together. Among those without, a repeated role starts the next record."""
    by_id: dict[int, list[Record]] = {}
    for span in spans:
        if (role := span.label_.lower()) in roles:
            records = by_id.setdefault(span.id, [{}])
            if role in records[-1]:
                records.append({})
            records[-1][role] = [span.start_char, span.end_char]
    return [record for records in by_id.values() for record in records]
