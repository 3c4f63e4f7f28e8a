"""The `evaluate` step: every measure that a file's labels allow, from its raw text."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from spacy.language import Language

from finspacy.annotations import FORECASTS
from finspacy.evidence.scope import Scope
from finspacy.evidence.search import explain
from finspacy.evidence.store import EvidenceStore
from finspacy.loading import load, make_doc
from finspacy.pipeline.base import HeadPipe
from finspacy.scorers import Ratios, Scores, agree, answer_to
from finspacy.training.records import Record, make_example, read_sets


def evaluate(
    model: str,
    paths: list[Path],
    split: str = "test",
    output: Path | None = None,
    ranker: str | None = None,
    gpu_id: int = -1,
) -> None:
    """Score MODEL (ja, en or a folder) by set, on labelled files, or folders of them.

    With --ranker ("shipped" or a folder of weights), also score the evidence for notes on those filings.
    """
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load(model)
    report = {}
    sets = read_sets(paths, nlp.vocab.lang)
    sets = {name: [r for r in records if r.get("split", split) == split] for name, records in sets.items()}
    filings = {
        r["id"]: r["text"] for records in sets.values() for r in records if "relations" in r and "id" in r
    }
    for name, records in sets.items():
        scores: dict[str, Any] = score_records(nlp, records)
        if ranker and (notes := [record for record in records if record.get("filing") in filings]):
            scores |= score_evidence(nlp, notes, filings, ranker)
        report[name] = {measure: round(value, 3) for measure, value in scores.items() if value is not None}
        print(
            f"{name} ({len(records)}):",
            ", ".join(f"{key} {value:.3f}" for key, value in report[name].items()),
        )
    if output:
        srsly.write_json(output, report)


def score_records(
    nlp: Language, records: list[Record], names: Collection[str] = (), baseline: Callable | None = None
) -> dict[str, float]:
    """The measures that there are labels for, of these components or all. `baseline` stands in for them."""
    examples = [make_example(nlp, record) for record in records]
    heads = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    scored = [name for name in names or heads if any(map(heads[name].has_labels, examples))]
    docs = [example.predicted for example in examples]
    # A component may read the results of those before it, but of none after it.
    later = nlp.pipe_names[max(map(nlp.pipe_names.index, scored), default=-1) + 1 :]
    list(map(baseline, docs) if baseline else nlp.pipe(docs, disable=later))
    scores = {key: value for name in scored for key, value in heads[name].score(examples).items()}
    return {key: value for key, value in scores.items() if isinstance(value, float | int)}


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
