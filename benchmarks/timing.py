"""The texts that are timed, and fair ways to time them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import finspacy
from benchmarks.figures import FETCH, Figures
from experiments.tables import DOCS
from finspacy.training.records import read_records

LABELS = DOCS.parent / "assets" / "labels"
NOTES = {"ja": "ja/notes_ja.jsonl", "en": "en/written_notes.jsonl"}
NOTE_COUNT = 100
LONGEST = 6_000  # characters of a filing: GiNZA refuses long texts
STORE_SIZES = (10_000, 1_000_000)  # pairs
ROUNDS = 5
STARTS = 3
Job = Callable[[Any], object]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


@contextmanager
def in_float32() -> Iterator[None]:
    """As on most processors, which have no bfloat16: in this process, and in those that it starts."""
    with (
        patch("finspacy.ml.lstm_encoder.SMALL_ENCODER_IN_BFLOAT16", False),
        patch.dict(os.environ, FINSPACY_BFLOAT16="0"),
    ):
        yield


def corpus(figures: Figures, name: str) -> Path:
    if not (folder := figures.assets / "corpora" / name).exists():
        raise SystemExit(f"There is no {folder}; {FETCH}.")
    return folder


def filings_folder(figures: Figures) -> Path:
    return corpus(figures, "tdnet_qualitative_html/data/raw/HTML")


def openings(folder: Path, count: int) -> list[str]:
    return [document.text[:LONGEST] for document in islice(finspacy.read(folder), count)]


def notes(lang: str = "ja") -> tuple[str, list[str]]:
    """One to warm up with, and those to time."""
    first, *others = (record["text"] for record in read_records(LABELS / NOTES[lang])[: NOTE_COUNT + 1])
    return first, others


def mean_length(texts: Sequence[str]) -> str:
    return f"{sum(map(len, texts)) / len(texts):,.0f} characters"


def in_turns(jobs: Sequence[tuple[Job, Job]], texts: list[str]) -> list[float]:
    """The CPU seconds of each job, which is an untimed preparation of some texts and a run on the result.

    Each round has new text, and the jobs take turns, so that all meet the same machine.
    """
    seconds = [0.0] * len(jobs)
    for turn in range(ROUNDS):
        for i, (prepare, run) in enumerate(jobs):
            prepared = prepare(texts[turn::ROUNDS])
            began = time.process_time()
            run(prepared)
            seconds[i] += time.process_time() - began
    return seconds


def python(*arguments: object) -> Cost:
    """Of a new process, from its start to its end."""
    began, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, cwd=DOCS.parent)
    if done.returncode:
        raise SystemExit(f"{done.args} failed:\n{done.stderr.decode()}")
    return Cost(time.perf_counter() - began, sum(os.times()[2:4]) - before)
