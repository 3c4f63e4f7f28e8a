"""Query times as the evidence store grows from ten thousand pairs to a million.

python benchmarks/store.py [FOLDER]   (the large store takes 0.7 GB)
"""

import os
import statistics
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["OMP_NUM_THREADS"] = "1"

import resource  # noqa: E402

import srsly  # noqa: E402

import finspacy  # noqa: E402

LABELS = Path(__file__).parent.parent / "assets" / "labels"
DOCUMENTS_A_COMPANY = 12
QUERIES = 20


def fill(store, lines, pairs):
    def copies():
        total = 0
        for n, line in enumerate(cycle(lines)):
            # One document in twenty is news, which every company's query must search too.
            company = None if n % 20 == 19 else f"C{n // DOCUMENTS_A_COMPANY}"
            yield line | {"id": str(n), "company": company, "published": "2024-05-01"}
            if (total := total + len(line["relations"])) >= pairs:
                return

    store.add_many(copies())


def milliseconds(ask, queries):
    spent = []
    for n, query in enumerate(queries):
        began = time.process_time()
        ask(n, query)
        spent.append(1000 * (time.process_time() - began))
    return f"{statistics.median(spent):.0f} ({max(spent):.0f})"


def row(store, queries):
    from finspacy.evidence.ranking import reader_for

    def afresh(ask):
        reader_for.cache_clear()  # so that no store profits from sentences read for the other
        finspacy.why(store, "減益", "C50")
        return milliseconds(ask, queries)

    return [
        afresh(lambda n, query: finspacy.why(store, query, f"C{n}", "2024-06-01")),
        afresh(lambda n, query: finspacy.why(store, query, None, "2024-06-01")),
        milliseconds(lambda n, event: finspacy.chain(store, event), ["円安", "半導体不足", "原材料高"]),
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}",
    ]


def main(folder):
    texts = [record["text"] for record in srsly.read_jsonl(LABELS / "ja" / "written_filings.jsonl")]
    lines = [doc._.fin.to_dict() for doc in finspacy.load("ja", only=["fin_causal"]).pipe(texts)]
    queries = [
        record["reason"] for record in islice(srsly.read_jsonl(LABELS / "reasons" / "ja.jsonl"), 0, 2000, 100)
    ]
    print("| Pairs | `why`, one company | `why`, all | `chain`, all | Peak MB |\n|" + " --- |" * 5)
    for pairs in (10_000, 1_000_000):
        path = Path(folder, f"{pairs}.db")
        is_new = not path.exists()
        with finspacy.EvidenceStore(path, create=True) as store:
            if is_new:
                fill(store, lines, pairs)
            print(f"| {pairs:,} |", " | ".join(row(store, queries[:QUERIES])), "|")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
