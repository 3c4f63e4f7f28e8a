"""Takamine §5: which of a filing's cause-effect pairs explains an analyst's reason."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import finspacy
from experiments.runs import Run, launch, shipped
from experiments.takamine.encoder import FrozenEncoder
from experiments.takamine.labels import PAGE, digest, read_corpora, resampled
from experiments.takamine.rankers import Ranking, bm25, papers_rankings, sentence_encoder
from finspacy.annotations import RELATION_ROLES
from finspacy.evidence.pairs import Pair
from finspacy.evidence.retrieval import Retrieval
from finspacy.evidence.scope import Scope
from finspacy.evidence.store import EvidenceStore, Line
from finspacy.scorers import Bounds, agree
from finspacy.training.records import Record
from recipes.ranker import labelled_reasons

NAME = "takamine_evidence"
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
POOLS = ("Labelled pairs", "Pairs that `fin_causal` finds")


class Query(NamedTuple):
    filing: str
    reason: str
    causes: tuple[Bounds, ...]

    def is_answered_by(self, cause: Bounds | None) -> bool:
        return any(agree(cause, labelled) for labelled in self.causes)


Queries = dict[str, list[Query]]  # of dev and test


def labelled_line(filing: Record) -> Line:
    """As `finspacy analyze` would give it, if it made no mistake."""

    def quote(span: Bounds | None) -> Record | None:
        return {"start": span[0], "end": span[1]} if span else None

    relations = [{role: quote(row.get(role)) for role in RELATION_ROLES} for row in filing["relations"]]
    return {
        "text": filing["text"],
        "sentences": list(map(quote, filing["sentences"])),
        "relations": relations,
    }


def found_lines(filings: list[Record]) -> Iterator[Line]:
    nlp = finspacy.load("ja", only=["fin_sentencizer", "fin_clues", "fin_causal"])
    return (doc._.fin.to_dict() for doc in nlp.pipe(filing["text"] for filing in filings))


def hits_in(store: EvidenceStore, queries: Queries, methods: dict[str, list[Ranking]]) -> dict[str, list]:
    """Whether each test query's first cause is right. A baseline takes its best variant on dev."""

    def pool(query: Query) -> list[Pair]:
        return Retrieval(store.database, Scope.of_query(query.filing, None, None)).like(query.reason)

    pools = {split: [(query, pool(query)) for query in queries[split]] for split in queries}

    def hits(ranking: Ranking, split: str) -> list[bool]:
        return [
            bool(pairs) and query.is_answered_by(pairs[np.argmax(ranking(query.reason, pairs))].cause)
            for query, pairs in pools[split]
        ]

    right = [
        [query.is_answered_by(pair.cause) for pair in pairs] or [False] for query, pairs in pools["test"]
    ]
    found: dict[str, list] = {"Random": [sum(row) / len(row) for row in right]}
    for name, variants in methods.items():
        found[name] = hits(max(variants, key=lambda ranking: sum(hits(ranking, "dev"))), "test")
    answers = [finspacy.why(store, q.reason, q.filing, limit=1, least_score=0) for q in queries["test"]]
    found["Our default"] = [
        any(query.is_answered_by((first.cause.start, first.cause.end)) for first in answer)
        for query, answer in zip(queries["test"], answers, strict=True)
    ]
    return found | {"A right pair is there": list(map(any, right))}


def compare(run: Run, filings: list[Record], queries: Queries) -> list[dict[str, list]]:
    """For each of POOLS."""
    methods = papers_rankings() | {"BM25": bm25()}
    if not run.shipped_only:  # it needs a download, and most of the time
        methods["Multilingual sentence encoder"] = sentence_encoder(FrozenEncoder(run, ENCODER))
    found = []
    for lines in (map(labelled_line, filings), found_lines(filings)):
        with TemporaryDirectory() as folder, EvidenceStore(Path(folder, "store.db"), create=True) as store:
            names = ({"id": filing["id"], "company": filing["id"]} for filing in filings)
            store.add_many(line | name for line, name in zip(lines, names, strict=True))
            found.append(hits_in(store, queries, methods))
    return found


def accuracy(queries: list[Query], hits: list[float]) -> str:
    by_filing = defaultdict(list)
    for query, hit in zip(queries, hits, strict=True):
        by_filing[query.filing].append(hit)
    return resampled(list(by_filing.values()), lambda sample: [float(np.concatenate(sample).mean())])[0]


def experiment(run: Run) -> None:
    corpora, filings = read_corpora(run), {}
    queries: Queries = {"dev": [], "test": []}
    for split in queries:
        for filing, reason, causes in labelled_reasons(corpora, "ja", split):
            if causes:
                filings[filing["id"]] = filing
                queries[split].append(Query(filing["id"], reason, tuple(causes)))
    key = (digest((filings, queries)), run.encoder, run.shipped_only, shipped("ja"))
    pools = run.once(key, partial(compare, run, list(filings.values()), queries))
    rows = [[method, *(accuracy(queries["test"], hits[method]) for hits in pools)] for method in pools[0]]
    run.report(PAGE, "evidence", [f"Ranking ({len(queries['test'])} reasons)", *POOLS], rows)


if __name__ == "__main__":
    launch(NAME, experiment)
