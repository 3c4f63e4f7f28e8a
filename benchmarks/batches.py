"""Memory, throughput and scaling of the commands, each run as a user would run it.

    python benchmarks/batches.py memory SURVEY       peak memory at 20,000 and 200,000 rows
    python benchmarks/batches.py processes SURVEY    one process against two
    python benchmarks/batches.py length FILINGS      a document against one ten times as long
    python benchmarks/batches.py season FILINGS      1,000 filings from files to a store

SURVEY is a folder of the Economy Watchers Survey's monthly JSON files (data/current), and
FILINGS a folder of 決算短信.
"""

import filecmp
import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import finspacy
from finspacy.readers import find_files


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_mb:.0f} MB"


def run(*arguments: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "finspacy", *map(str, arguments)])
    usage = os.wait4(process.pid, 0)[2]
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb)


def write_rows(source: str, count: int, path: Path) -> Path:
    months = (json.loads(month.read_bytes()) for month in sorted(Path(source).glob("*.json"), reverse=True))
    texts = filter(None, (row["追加説明及び具体的状況の説明"] for rows in months for row in rows))
    with path.open("w", encoding="utf-8") as stream:
        written = sum(stream.write(json.dumps({"text": text}) + "\n") > 0 for text in islice(texts, count))
    if written < count:
        sys.exit(f"{source} has only {written:,} documents")
    return path


def memory(source: str, folder: Path) -> None:
    peaks = []
    for count in (20_000, 200_000):
        rows = write_rows(source, count, folder / "rows.jsonl")
        cost = run("analyze", rows, "--processes", 1, "-o", folder / "out.jsonl")
        peaks.append(cost.peak_mb)
        print(f"{count:,} rows: {cost}", flush=True)
    print(f"growth: {peaks[1] / peaks[0] - 1:.1%}")


def processes(source: str, folder: Path) -> None:
    rows = write_rows(source, 40_000, folder / "rows.jsonl")
    costs = [run("analyze", rows, "--processes", count, "-o", folder / f"{count}.jsonl") for count in (1, 2)]
    same = filecmp.cmp(folder / "1.jsonl", folder / "2.jsonl", shallow=False)
    print(f"one: {costs[0]}\ntwo: {costs[1]}")
    print(f"{costs[0].seconds / costs[1].seconds:.2f} times the throughput; same output: {same}")
    # Below about 1.9, something else was using the machine.
    print(f"cores in use with two: {costs[1].cpu_seconds / costs[1].seconds:.2f}")


def length(source: str, folder: Path) -> None:
    """A text against the mean of its tenths, best of two, without the cost of starting."""
    text = "\n".join(document.text for document in finspacy.read(source))[:300_000]
    size = len(text) // 10
    tenths = [text[start : start + size] for start in range(0, 10 * size, size)]
    nlp = finspacy.load("ja")
    lines = (nlp(part)._.fin.to_dict() for part in [tenths[0], *tenths, text, *tenths, text])
    times = [time.process_time() for _ in lines]
    short = min(times[10] - times[0], times[21] - times[11]) / 10
    long = min(times[11] - times[10], times[22] - times[21])
    print(
        f"{size:,} characters: {short:.2f} CPU s; {len(text):,}: {long:.2f} CPU s, {long / short:.1f} times"
    )


def season(source: str, folder: Path) -> None:
    (folder / "files").mkdir()
    for number, path in enumerate(islice(cycle(find_files(source)), 1_000)):
        shutil.copy(path, folder / "files" / f"{number}{path.suffix}")
    for label in ("1,000 filings", "the same again"):
        print(f"{label}: {run('add', folder / 'season.db', folder / 'files')}", flush=True)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (memory, processes, length, season)}
    if len(sys.argv) != 3 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        measures[sys.argv[1]](sys.argv[2], Path(scratch))
