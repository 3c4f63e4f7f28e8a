"""Builds a store and times queries on it. It uses only public names, so that it also runs on a release.

python benchmarks/store_queries.py STORE PAIRS
"""

import json
import resource
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import finspacy

LABELS = Path(__file__).parent.parent / "assets" / "labels"
DOCUMENTS_PER_COMPANY = 12
BLOCK = 240  # documents that are analysed; the rest of the store repeats them
PUBLISHED, AS_OF = "2024-05-01", "2024-06-01"
QUERIES = 20
EVENTS = ("円安", "半導体不足", "原材料高")
PEAK_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def records(*path: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in LABELS.joinpath(*path).read_text("utf-8").splitlines()]


def block(pairs: int) -> Iterator[dict[str, Any]]:
    texts = islice(cycle(record["text"] for record in records("ja", "written_filings.jsonl")), BLOCK)
    # In small batches, so that a few pairs cost little.
    for n, doc in enumerate(finspacy.load("ja").pipe(texts, batch_size=4)):
        # One document in twenty is news, which every company's query must search too.
        whose = {"kind": "news"} if n % 20 == 19 else {"company": f"C{n // DOCUMENTS_PER_COMPANY}"}
        yield doc._.fin.to_dict() | whose | {"id": str(n), "published": PUBLISHED}
        if (pairs := pairs - len(doc._.fin.relations)) <= 0:
            return


def build(path: Path, pairs: int) -> None:
    """Adds one block, then copies its rows for further companies, which is several times faster."""
    part = path.with_suffix(".part")
    part.unlink(missing_ok=True)
    with finspacy.EvidenceStore(part, create=True) as store:
        store.add_many(block(pairs))
        copies = round(pairs / sum(document["pairs"] for document in store.documents()))
    with closing(sqlite3.connect(part)) as connection, connection:
        [rows] = connection.execute("SELECT max(number) FROM pairs").fetchone()
        moved = {"document": f"document + :copy * {BLOCK}", "id": f"id + :copy * {BLOCK}"}
        moved["company"] = f"'C' || (substr(company, 2) + :copy * {BLOCK // DOCUMENTS_PER_COMPANY})"
        for table, count in (("documents", BLOCK), ("texts", BLOCK), ("pairs", rows), ("terms", rows)):
            names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            # New rows are numbered in order.
            values = ", ".join("NULL" if name == "number" else moved.get(name, name) for name in names)
            sql = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE rowid <= {count} ORDER BY rowid"
            connection.executemany(sql, ({"copy": copy} for copy in range(1, copies)))
    part.replace(path)


def milliseconds(ask: Callable[[int, str], object], queries: Sequence[str]) -> list[float]:
    spent = []
    for n, query in enumerate(queries):
        began = time.process_time()
        ask(n, query)
        spent.append(1000 * (time.process_time() - began))
    return spent


def timings(path: Path) -> dict[str, Any]:
    """Each query is new to the process, and so are the sentences of each company."""
    reasons = [record["reason"] for record in records("reasons", "ja.jsonl")[::100]]
    with finspacy.EvidenceStore(path) as store:
        finspacy.why(store, "減益")
        return {
            "one": milliseconds(
                lambda n, query: finspacy.why(store, query, f"C{n}", AS_OF), reasons[:QUERIES]
            ),
            "all": milliseconds(lambda n, query: finspacy.why(store, query, None, AS_OF), reasons[-QUERIES:]),
            "chain": milliseconds(lambda n, event: finspacy.chain(store, event), EVENTS),
            "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // PEAK_UNITS_PER_MB,
        }


if __name__ == "__main__":
    if (store_path := Path(sys.argv[1])).exists():
        print(json.dumps(timings(store_path)))
    else:
        build(store_path, int(sys.argv[2]))
