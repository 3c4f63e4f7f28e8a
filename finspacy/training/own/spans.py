"""Rows whose labels are in the JSONL format already: spans, sentence numbers, and other packages' labels."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from spacy.language import Language

from finspacy.annotations import Record, checked_record
from finspacy.annotations.checks import ROLES
from finspacy.errors import InputError
from finspacy.training.own.inputs import Log, some

MAX_SPLIT_WORDS = 0.2  # offsets that are one character out split a word at about half of their edges
DOCUMENTS_CHECKED = 1_000


def with_labels(row: Record, labels: Record, lang: str) -> Record:
    """The row with these labels and its own sentences, checked against its text."""
    context = {key: row["cells"].get(key) for key in ("sentences", "text_md5")}
    return checked_record(row | context | labels, lang, row["place"])


def labelled_records(rows: list[Record], pipe: Any, tokenizer: Language, log: Log) -> list[Record]:
    """With the cells that the component's `label_keys` name."""
    records, name = [], pipe.label_keys[0]
    for row in rows:
        cells = {key: _parsed(row["cells"].get(key)) for key in pipe.label_keys}
        if pipe.factory == "fin_clues" and isinstance(relations := cells["relations"], list):
            # Their causes and effects may be missing.
            clues = (r.get("clue") if isinstance(r, dict) else r for r in relations)
            cells = {"clues": cells["clues"] or list(filter(None, clues))}
        if any(cell is not None for cell in cells.values()):
            records.append(with_labels(row, cells, tokenizer.vocab.lang))
        else:
            log.skip(f"without {name!r}", row["place"])
    if rows and not records:
        raise InputError(f"{pipe.factory} learns from labels under {name!r}, and no row has that key")
    _check_edges(records[:: len(records) // DOCUMENTS_CHECKED + 1], tokenizer, log)
    return records


def _parsed(cell: Any) -> Any:
    """A table holds numbers, TRUE and lists as text."""
    if isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell.lower() if cell.isalpha() else cell)
        return cell.strip() or None
    return cell


def _spans(record: Record) -> list[Sequence[int]]:
    rows = ((row, roles) for key, (roles, _) in ROLES.items() for row in record.get(key, ()))
    return [*record.get("clues", ()), *(row[role] for row, roles in rows for role in roles if row.get(role))]


def _check_edges(records: list[Record], tokenizer: Language, log: Log) -> None:
    total, split = 0, []
    for record in filter(_spans, records):
        doc = tokenizer.make_doc(record["text"])
        for start, end in _spans(record):
            total += 1
            if doc.char_span(start, end) is None:
                split.append(f"{record['place']}: {record['text'][start:end][:20]!r}")
    finding = f"{len(split):,} of {total:,} spans checked start or end inside a word ({some(split)})"
    if len(split) > MAX_SPLIT_WORDS * total:
        raise InputError(f"misaligned spans: {finding}; offsets count characters from 0, and exclude the end")
    if split:
        log.show(f"{finding}; they are widened to whole words")
