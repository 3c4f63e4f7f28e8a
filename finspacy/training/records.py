"""Labelled records: from JSONL and DocBin files, and into spaCy's Examples."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from finspacy.annotations import ASKED, LABELS, checked_record, get_labels, results_of, set_labels
from finspacy.annotations import Record as Record
from finspacy.loading import blank


def read_records(path: Path) -> list[Any]:
    return list(srsly.read_jsonl(path))


def read_docbin(path: Path, vocab: Vocab) -> list[Record]:
    """Where one Doc's ordinary spans label relations or forecasts, a Doc without such spans has none."""
    docs = list(DocBin(store_user_data=True).from_disk(path).get_docs(vocab))
    records: list[Record] = [{"text": doc.text, **get_labels(doc)} for doc in docs]
    ordinary = [record for record, doc in zip(records, docs, strict=True) if LABELS not in doc.spans]
    for key in ("relations", "clues", "forecasts"):
        if any(key in record for record in ordinary):
            for record in ordinary:
                record.setdefault(key, [])
    return records


def read_sets(paths: Iterable[Path], lang: str) -> dict[str, list[Record]]:
    """The checked records of each JSONL or DocBin file, by its name. A path may be a folder of them."""
    sets: dict[str, list[Record]] = {}
    for path in paths:
        for file in sorted([*path.glob("*.jsonl"), *path.glob("*.spacy")]) if path.is_dir() else [path]:
            rows = read_docbin(file, blank(lang).vocab) if file.suffix == ".spacy" else read_records(file)
            checked = (checked_record(row, lang, f"{file}, row {n}") for n, row in enumerate(rows, 1))
            sets.setdefault(file.stem, []).extend(checked)
    return sets


def write_docbin(lang: str, source: Path, output: Path) -> None:
    """Write the labelled JSONL file, or folder, SOURCE to the DocBin OUTPUT, as `spacy evaluate` needs."""
    nlp = blank(lang)
    records = (record for records in read_sets([source], lang).values() for record in records)
    DocBin(docs=(set_labels(nlp.make_doc(record["text"]), record) for record in records)).to_disk(output)


def make_example(nlp: Language, record: Record, doc: Doc | None = None) -> Example:
    """`doc` is the record's text, if it has been tokenized already."""
    predicted = nlp.make_doc(record["text"]) if doc is None else doc
    reference = set_labels(predicted.copy(), record)
    if record.get("asked"):
        results_of(predicted)[ASKED] = [row["forecast"] for row in record["forecasts"]]
    return Example(predicted, reference)
