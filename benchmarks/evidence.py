"""The evidence for the test notes, with the filings' pairs as our own pipeline finds them."""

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
from finspacy.ml.weights import SHIPPED
from finspacy.scorers import Scores
from finspacy.training.evaluation import score_evidence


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
