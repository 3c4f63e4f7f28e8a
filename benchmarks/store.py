"""Query times as the evidence store grows from ten thousand pairs to a million, for docs/speed.md."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

import finspacy
from benchmarks.figures import SPEED, Figures, launch
from benchmarks.timing import LABELS, STORE_SIZES
from finspacy.evidence.ranking import reader_for
from finspacy.evidence.store import EvidenceStore, Line
from finspacy.training.records import read_records

DOCUMENTS_A_COMPANY = 12
PUBLISHED, AS_OF = "2024-05-01", "2024-06-01"
QUERIES = 20
PEAK_UNITS_A_MB = 2**20 if sys.platform == "darwin" else 2**10
EVENTS = ("円安", "半導体不足", "原材料高")


def copies(pairs: int) -> Iterator[Line]:
    texts = (record["text"] for record in read_records(LABELS / "ja" / "written_filings.jsonl"))
    # In small batches, so that a few pairs cost little.
    docs = finspacy.load("ja", only=["fin_causal"]).pipe(texts, batch_size=4)
    for n, line in enumerate(cycle(doc._.fin.to_dict() for doc in docs)):
        # One document in twenty is news, which every company's query must search too.
        company = None if n % 20 == 19 else f"C{n // DOCUMENTS_A_COMPANY}"
        yield line | {"id": str(n), "company": company, "published": PUBLISHED}
        if (pairs := pairs - len(line["relations"])) <= 0:
            return


def store_of(figures: Figures, pairs: int) -> Path:
    """Built once: a store outlives the weights that filled it."""
    path = figures.work / "stores" / f"{pairs}.db"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with EvidenceStore(path.with_suffix(".part"), create=True) as store:
            store.add_many(copies(pairs))
        store.path.replace(path)
    return path.resolve()


def milliseconds(ask: Callable[[int, str], object], queries: Sequence[str]) -> str:
    spent = []
    for n, query in enumerate(queries):
        began = time.process_time()
        ask(n, query)
        spent.append(1000 * (time.process_time() - began))
    return f"{statistics.median(spent):,.0f} ({max(spent):,.0f})"


def row(store: EvidenceStore, queries: list[str]) -> list[str]:
    def afresh(ask: Callable[[int, str], object]) -> str:
        reader_for.cache_clear()  # so that no store profits from sentences read for the other
        finspacy.why(store, "減益", "C50")
        return milliseconds(ask, queries)

    return [
        f"{store.path.stat().st_size / 1e6:,.0f}",
        afresh(lambda n, query: finspacy.why(store, query, f"C{n}", AS_OF)),
        afresh(lambda n, query: finspacy.why(store, query, None, AS_OF)),
        milliseconds(lambda n, event: finspacy.chain(store, event), EVENTS),
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // PEAK_UNITS_A_MB:,}",
    ]


def measure(figures: Figures) -> None:
    reasons = read_records(LABELS / "reasons" / "ja.jsonl")[::100][:QUERIES]
    rows = []
    for pairs in STORE_SIZES:
        with EvidenceStore(store_of(figures, pairs)) as store:
            rows.append([f"{pairs:,}", *row(store, [record["reason"] for record in reasons])])
    asked = (f"`why`, one company ({len(reasons)})", "`why`, all", f"`chain`, all ({len(EVENTS)})")
    figures.publish(SPEED, "store", ("Pairs", "File, MB", *asked, "Peak memory, MB"), rows)


if __name__ == "__main__":
    launch(measure)
