"""The `distil` step: a slower pipeline labels public text for the small tier to learn from."""

from pathlib import Path

import spacy
import srsly

from finspacy.annotations import get_labels
from finspacy.loading import load
from finspacy.training.records import read_records


def distil(
    teacher: Path, texts: Path, output: Path, only: list[str] | None = None, most: int = 0, gpu_id: int = -1
) -> None:
    """Write TEXTS, or the first --most, to OUTPUT, labelled by TEACHER or --only some of its parts."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    records = read_records(texts)[: most or None]
    docs = load(teacher, only=only).pipe(record["text"] for record in records)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output, (record | get_labels(doc) for doc, record in zip(docs, records, strict=True)))
