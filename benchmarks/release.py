"""The pipelines beside those of an earlier commit or another checkout, taking turns, for docs/speed.md."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import typer

import finspacy
from benchmarks import timing
from benchmarks.figures import SPEED, Figures

ROOT = Path(__file__).parent.parent
RELEASE = "ba33cb0"
FILINGS, REPORTS, REPORT_LENGTH = 40, 10, 40_000


class Cost(NamedTuple):
    """As timed_pipeline.py reports it. Seconds are CPU time."""

    seconds: float
    seconds_since_start: float
    peak_megabytes: float


def installed(baseline: str, folder: Path) -> Path:
    """With its own entry points, which would otherwise be ours."""
    source = Path(baseline).resolve()
    if not source.is_dir():
        source = folder / "source.zip"
        subprocess.run(["git", "archive", "--prefix=source/", "-o", source, baseline], cwd=ROOT, check=True)
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", str(folder / "site")]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    return folder / "site"


@contextmanager
def started(packages: Sequence[Path], lang: str) -> Iterator[list[subprocess.Popen]]:
    command = [sys.executable, "-P", str(ROOT / "benchmarks" / "timed_pipeline.py"), lang]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        yield [
            stack.enter_context(
                subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(path)}, **pipes)
            )
            for path in packages
        ]


def ask(process: Any, texts: list[str], pipe: bool = False) -> Cost:
    print(json.dumps({"texts": texts, "pipe": pipe}), file=process.stdin, flush=True)
    if not (reply := process.stdout.readline()):
        raise SystemExit(f"{process.args} failed")
    return Cost(*json.loads(reply))


def in_turns(
    processes: list[subprocess.Popen], texts: list[str], pipe: bool
) -> tuple[list[float], list[float]]:
    """Each process's milliseconds a text, and its peak memory so far."""
    shares = (texts[turn :: timing.ROUNDS] for turn in range(timing.ROUNDS))
    turns = [[ask(process, share, pipe) for process in processes] for share in shares]
    times = [1000 * sum(cost.seconds for cost in own) / len(texts) for own in zip(*turns, strict=True)]
    return times, [cost.peak_megabytes for cost in turns[-1]]


def compared(figures: Figures, packages: Sequence[Path]) -> Iterator[tuple[str, Sequence[float]]]:
    reports = islice(finspacy.read(timing.corpus(figures, "sec_reports")), REPORTS)
    long_texts = {
        "ja": ("決算短信", timing.openings(timing.filings_folder(figures), FILINGS)),
        "en": ("SEC reports", [report.text[:REPORT_LENGTH] for report in reports]),
    }
    for lang, (kind, filings) in long_texts.items():
        first, notes = timing.notes(lang)
        starts = []
        for turn in range(timing.STARTS):
            with started(packages, lang) as processes:
                starts.append([1000 * ask(process, [first]).seconds_since_start for process in processes])
                if not turn:
                    note_times, note_memory = in_turns(processes, notes, pipe=False)
                    filing_times, filing_memory = in_turns(processes, filings, pipe=True)
        yield f"{lang}: {kind} of {timing.mean_length(filings)}, `nlp.pipe`, ms each", filing_times
        yield f"{lang}: notes of {timing.mean_length(notes)}, `nlp(text)`, ms each", note_times
        yield (
            f"{lang}: process start to the first result, ms",
            list(map(statistics.median, zip(*starts, strict=True))),
        )
        yield f"{lang}: peak memory after the notes, MB", note_memory
        yield f"{lang}: peak memory after the filings, MB", filing_memory


def main(baseline: str = RELEASE, assets: Path = Path("assets"), pages: Path = ROOT) -> None:
    """`baseline` is a commit, or the folder of a checkout."""
    figures = Figures(assets, Path("work"), pages, Path())
    with TemporaryDirectory() as folder:
        rows = [
            [title, f"{theirs:,.1f}", f"{ours:,.1f}", f"{theirs / ours:.2f}×"]
            for title, (theirs, ours) in compared(figures, [installed(baseline, Path(folder)), ROOT])
        ]
    figures.publish(SPEED, "release", ("", Path(baseline).name, "Now", "Gain"), rows)


if __name__ == "__main__":
    typer.run(main)
