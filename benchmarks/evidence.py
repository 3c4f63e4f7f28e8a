"""The evidence for the test notes, with the filings' pairs as our own pipeline finds them."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from spacy.language import Language

import finspacy
from benchmarks.calibration import Answers
from benchmarks.figures import Figures
from benchmarks.splits import TANSHIN, read_split
from experiments.takamine.evidence import Query, hits_in
from experiments.takamine.rankers import bm25
from finspacy.annotations import FORECASTS, Record
from finspacy.evidence.scope import Scope
from finspacy.evidence.search import explain
from finspacy.evidence.store import EvidenceStore
from finspacy.loading import make_doc
from finspacy.ml.weights import SHIPPED
from finspacy.scorers import Ratios, Scores, agree, answer_to


class Measured(NamedTuple):
    notes: int  # whose filing is at hand
    scores: Scores
    bm25: Scores
    answers: Answers  # the first evidence for each labelled reason, even one that the filing does not explain


def measure_evidence(figures: Figures, nlp: Language) -> Measured:
    filings: dict[str, str] = {}
    notes, asked = {}, {}
    for split in ("dev", "test"):
        for name in ("causal_ja_filings", TANSHIN):
            filings |= {record["id"]: record["text"] for record in read_split(figures, "ja", split, name)}
        notes[split] = [n for n in read_split(figures, "ja", split, "notes_ja") if n["filing"] in filings]
        asked[split] = [
            Query(note["filing"], note["text"][slice(*gold["reason"])], tuple(gold["evidence"]))
            for note in notes[split]
            for gold in note["forecasts"]
            if gold["reason"]
        ]
    with TemporaryDirectory() as folder, finspacy.EvidenceStore(Path(folder, "store.db"), True) as store:
        store.add_many(nlp.pipe(finspacy.make_doc(nlp, filings[id_], id=id_, company=id_) for id_ in filings))
        explained = {split: [query for query in queries if query.causes] for split, queries in asked.items()}
        hits = hits_in(store, explained, {"BM25": bm25()})["BM25"]
        answers = [
            (first.score, query.is_answered_by(first.cause[:2]))
            for query in asked["test"]
            for first in finspacy.why(store, query.reason, query.filing, limit=1, least_score=0)
        ]
    scores = score_evidence(nlp, notes["test"], filings, SHIPPED)
    return Measured(len(notes["test"]), scores, {"evidence_given_reason": float(np.mean(hits))}, answers)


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
