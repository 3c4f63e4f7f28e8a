"""Evidence, with the filings' pairs as our own pipeline finds them.

`measure_evidence` scores the test notes for docs/accuracy.md. Running this module rewrites docs/evidence.md.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from spacy.language import Language

import finspacy
from benchmarks.calibration import Answers
from benchmarks.figures import Figures, launch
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
from finspacy.training.records import read_records


class Measured(NamedTuple):
    notes: int  # whose filing is at hand
    scores: Scores
    bm25: Scores
    answers: Answers  # the first evidence for each labelled reason, even one that the filing does not explain


@contextmanager
def store_of(nlp: Language, filings: dict[str, str]) -> Iterator[EvidenceStore]:
    """Each filing is a company of its own."""
    with TemporaryDirectory() as folder, EvidenceStore(Path(folder, "s.db"), True, nlp.vocab.lang) as store:
        store.add_many(nlp.pipe(make_doc(nlp, filings[id_], id=id_, company=id_) for id_ in filings))
        yield store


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
    with store_of(nlp, filings) as store:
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
    with store_of(nlp, {note["filing"]: filings[note["filing"]] for note in notes}) as store:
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


def directions(path: Path) -> list[list[str]]:
    """Each reason is asked of a filing that moves its way, and of one that moves the other way."""
    records, ways = (
        [record for record in read_records(path) if record["split"] == "test"],
        ("same_way", "other_way"),
    )
    texts = dict.fromkeys(record[way] for record in records for way in ways)
    ids = {text: f"filing-{number}" for number, text in enumerate(texts)}
    with store_of(finspacy.load("ja"), {id_: text for text, id_ in ids.items()}) as store:
        same, other = (
            sum(bool(finspacy.why(store, r["reason"], ids[r[way]])) for r in records) for way in ways
        )
    title = f"Japanese, {len(records)} reasons in unusual wordings"
    return [
        [title, "find the effect that moves their way", str(same)],
        ["", "get one that moves the other way", str(other)],
    ]


def english(path: Path) -> list[list[str]]:
    filings = read_records(path)
    queries = [Query(f["id"], row["reason"], tuple(row["causes"])) for f in filings for row in f["reasons"]]
    explained = [query for query in queries if query.causes]
    with store_of(finspacy.load("en"), {filing["id"]: filing["text"] for filing in filings}) as store:
        hits = hits_in(store, {"dev": explained, "test": explained}, {"BM25": bm25("en")})
        answers = [(query, finspacy.why(store, query.reason, query.filing, limit=1)) for query in queries]
    right = [query.is_answered_by(first.cause[:2]) for query, answer in answers for first in answer]
    scores = {
        "the right cause comes first": np.mean(hits["Our default"]),
        "the same, by BM25 at its best": np.mean(hits["BM25"]),
        "the right cause is among the pairs found": np.mean(hits["A right pair is there"]),
        "precision of the answers given": np.mean(right),
        "their recall": sum(right) / len(explained),
    }
    titles = iter([f"English, {len(queries)} reasons, of which the filing explains {len(explained)}"])
    return [[next(titles, ""), name, f"{score:.2f}"] for name, score in scores.items()]


def measure(figures: Figures) -> None:
    folder = figures.assets / "labels" / "reasons"
    rows = directions(folder / "directions_ja.jsonl") + english(folder / "evaluation_en.jsonl")
    figures.publish("docs/evidence.md", "evidence", ("Test set", "Measure", "Result"), rows)


if __name__ == "__main__":
    launch(measure)
