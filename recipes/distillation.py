"""The `distil` step: a slower pipeline labels public text for the small tier to learn from."""

from pathlib import Path

import spacy
import srsly
from spacy.tokens import Doc

from finspacy.annotations import FORECASTS, POLARITIES, RELATIONS, SALIENCE, SENTENCES, UNCERTAINTY
from finspacy.loading import load
from finspacy.scorers import contains_middle
from finspacy.training.records import Record, read_records

COPIED = {"relations": RELATIONS, "salience_scores": SALIENCE, "uncertainty_scores": UNCERTAINTY}


def distil(teacher: Path, texts: Path, output: Path, only: list[str] | None = None, gpu_id: int = -1) -> None:
    """Write the records of TEXTS to OUTPUT, labelled by the TEACHER, or by --only these of its components."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    records = read_records(texts)
    docs = load(teacher, only=only).pipe(record["text"] for record in records)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(
        output, (record | _labels(doc, record) for doc, record in zip(docs, records, strict=True))
    )


def _labels(doc: Doc, record: Record) -> Record:
    found = doc.user_data
    sentences = [[span.start_char, span.end_char] for span in doc.spans[SENTENCES]]
    labels = {"sentences": sentences} | {name: found[key] for name, key in COPIED.items() if key in found}
    if FORECASTS in found:
        spans = [row["forecast"] for row in found[FORECASTS]]
        labels["forecast"] = [i for i, s in enumerate(sentences) if any(contains_middle(s, f) for f in spans)]
    # The writer's own judgement is better than the teacher's.
    if SALIENCE in found and record.get("stance") is None:
        labels["polarity"] = [doc.cats[key] for key in POLARITIES]
    return labels
