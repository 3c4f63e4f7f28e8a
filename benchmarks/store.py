"""Query times as the evidence store grows from ten thousand pairs to a million, for docs/speed.md.

With FINSPACY_BASELINE set to the checkout of a release, that is timed too, in turns, on stores of its own.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks import store_queries
from benchmarks.figures import SPEED, Figures, launch
from benchmarks.store_queries import EVENTS, QUERIES
from benchmarks.timing import STORE_SIZES


def store_of(figures: Figures, pairs: int) -> Path:
    """Built once: a store outlives the weights that filled it."""
    path = (figures.work / "stores" / f"{pairs}.db").resolve()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        store_queries.build(path, pairs)
    return path


def run(path: Path, pairs: int, checkout: Path) -> str:
    command = [sys.executable, store_queries.__file__, str(path), str(pairs)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def row(path: Path, pairs: int, checkout: Path) -> list[str]:
    if not path.exists():
        run(path, pairs, checkout)
    spent = json.loads(run(path, pairs, checkout))
    times = (
        f"{statistics.median(spent[key]):,.0f} ({max(spent[key]):,.0f})" for key in ("one", "all", "chain")
    )
    return [f"{path.stat().st_size / 1e6:,.0f}", *times, f"{spent['memory']:,}"]


def measure(figures: Figures) -> None:
    rows = []
    for pairs in STORE_SIZES:
        path = store_of(figures, pairs)
        rows.append([f"{pairs:,}", *row(path, pairs, Path(__file__).parent.parent)])
        if baseline := os.environ.get("FINSPACY_BASELINE"):
            print(
                "The baseline:",
                pairs,
                *row(path.with_stem(f"baseline-{pairs}"), pairs, Path(baseline)),
                sep=" | ",
            )
    asked = (f"`why`, one company ({QUERIES})", "`why`, all", f"`chain`, all ({len(EVENTS)})")
    figures.publish(SPEED, "store", ("Pairs", "File, MB", *asked, "Peak memory, MB"), rows)


if __name__ == "__main__":
    launch(measure)
