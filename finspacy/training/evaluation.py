"""The `evaluate` step: every measure that a file's labels allow, from its raw text."""

from collections.abc import Callable, Collection
from pathlib import Path

import spacy
import srsly
from spacy.language import Language

from finspacy.loading import load
from finspacy.pipeline.base import HeadPipe
from finspacy.training.records import Record, make_example, read_sets


def evaluate(
    model: str, paths: list[Path], split: str = "test", output: Path | None = None, gpu_id: int = -1
) -> None:
    """Score MODEL (ja, en or a folder) by set, on labelled files, or folders of them."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp, report = load(model), {}
    for name, records in read_sets(paths, nlp.vocab.lang).items():
        chosen = [record for record in records if record.get("split", split) == split]
        report[name] = {measure: round(value, 3) for measure, value in score_records(nlp, chosen).items()}
        print(f"{name} ({len(chosen)}):", ", ".join(f"{k} {value:.3f}" for k, value in report[name].items()))
    if output:
        srsly.write_json(output, report)


def score_records(
    nlp: Language, records: list[Record], names: Collection[str] = (), baseline: Callable | None = None
) -> dict[str, float]:
    """The measures that there are labels for, of these components or all. `baseline` predicts instead."""
    examples = [make_example(nlp, record) for record in records]
    heads = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    scored = [name for name in names or heads if any(map(heads[name].has_labels, examples))]
    docs = [example.predicted for example in examples]
    # A component may read the results of those before it, but of none after it.
    later = nlp.pipe_names[max(map(nlp.pipe_names.index, scored), default=-1) + 1 :]
    list(map(baseline, docs) if baseline else nlp.pipe(docs, disable=later))
    scores = {key: value for name in scored for key, value in heads[name].score(examples).items()}
    return {key: value for key, value in scores.items() if isinstance(value, float | int)}
