"""The `evaluate` step: every measure that a file's labels allow, from its raw text."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from spacy.language import Language
from spacy.training import Example

from finspacy.annotations import FORECASTS
from finspacy.evidence.scope import Scope
from finspacy.evidence.search import explain
from finspacy.evidence.store import EvidenceStore
from finspacy.loading import load, make_doc
from finspacy.pipeline.base import HeadPipe
from finspacy.scorers import Ratios, Scores, agree, answer_to
from finspacy.training.examples import make_example
from finspacy.training.sources import Record, read_records


def evaluate(
    model: str,
    paths: list[Path],
    split: str = "test",
    output: Path | None = None,
    ranker: str | None = None,
    gpu_id: int = -1,
) -> None:
    """Score MODEL (ja, en or a folder) on labelled JSONL files, or folders of them.

    With --ranker ("shipped" or a folder of weights), also score the evidence for notes on those filings.
    """
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load(model)
    files = [file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])]
    report = {}
    sets = {file.stem: [r for r in read_records(file) if r.get("split", split) == split] for file in files}
    filings = {r["id"]: r["text"] for records in sets.values() for r in records if "relations" in r}
    for name, records in sets.items():
        scores = score_records(nlp, records)
        if ranker and (notes := [record for record in records if record.get("filing") in filings]):
            scores |= score_evidence(nlp, notes, filings, ranker)
        report[name] = {measure: round(value, 3) for measure, value in scores.items() if value is not None}
        print(
            f"{name} ({len(records)}):",
            ", ".join(f"{key} {value:.3f}" for key, value in report[name].items()),
        )
    if output:
        srsly.write_json(output, report)


def score_records(nlp: Language, records: list[Record]) -> Scores:
    examples = [make_example(nlp, record) for record in records]
    heads = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    idle = [name for name, pipe in heads.items() if not any(map(pipe.has_labels, examples))]
    with nlp.select_pipes(disable=idle):
        docs = nlp.pipe(example.predicted for example in examples)
        examples = [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]
    return {
        key: value for name in heads if name not in idle for key, value in heads[name].score(examples).items()
    }


def score_evidence(nlp: Language, notes: list[Record], filings: dict[str, str], ranker: str) -> Scores:
    """From notes to evidence in a store that our own pipeline filled; and from the labelled reason."""
    ratios = Ratios()
    with (
        TemporaryDirectory() as folder,
        EvidenceStore(Path(folder, "store.db"), True, nlp.vocab.lang) as store,
    ):
        wanted = sorted({note["filing"] for note in notes})
        store.add_many(nlp.pipe(make_doc(nlp, filings[id_], id=id_, company=id_) for id_ in wanted))
        finder = nlp.create_pipe("fin_evidence", config={"store": str(store.path), "pretrained": ranker})
        for note in notes:
            found = finder(nlp(make_doc(nlp, note["text"], company=note["filing"]))).user_data[FORECASTS]
            for gold in note["forecasts"]:
                evidence = answer_to(gold, found).get("evidence", [])
                if evidence:
                    ratios.add("evidence_precision", _first_is_right(evidence, gold))
                if gold["evidence"]:
                    ratios.add("evidence_recall", _first_is_right(evidence, gold))
                    reason, scope = (
                        note["text"][slice(*gold["reason"])],
                        Scope.of_query(note["filing"], None, None),
                    )
                    ranked = (item.to_dict() for item in explain(store, reason, scope, 1, 0.0, ranker))
                    ratios.add("evidence_given_reason", _first_is_right(ranked, gold))
    return ratios.scores()


def _first_is_right(evidence: Iterable[Record], gold: Record) -> bool:
    cause = next((item["cause"] for item in evidence), None)
    return bool(cause and any(agree(span, (cause["start"], cause["end"])) for span in gold["evidence"]))
