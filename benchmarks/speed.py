"""The default pipeline beside ja_ginza without NER, for docs/speed.md and the README."""

import platform
import re
import statistics
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import finspacy
from benchmarks import timing
from benchmarks.figures import README, SPEED, Figures, ginza, launch

FILINGS = 20
LOADING = (
    "import finspacy; nlp = finspacy.load('ja')",
    "import spacy; nlp = spacy.load('ja_ginza', exclude=['ner'])",
)


def machine() -> dict[str, str]:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return {
        "Processor": named[1] if named else platform.machine(),
        "Our encoder's precision": "float32",
        "Python": platform.python_version(),
        **{package: version(package) for package in ("spacy", "torch", "ginza")},
        "spacy-transformers": version("spacy-transformers") if find_spec("spacy_transformers") else "absent",
    }


def start_up(note: str) -> list[float]:
    turns = [
        [timing.python("-c", f"{loading}; nlp({note!r})").seconds for loading in LOADING]
        for _ in range(timing.STARTS)
    ]
    return [statistics.median(seconds) for seconds in zip(*turns, strict=True)]


@timing.in_float32()
def measure(figures: Figures) -> None:
    filings, (first, notes) = timing.openings(timing.filings_folder(figures), FILINGS), timing.notes()
    pipelines = [finspacy.load("ja"), ginza()]
    for nlp in pipelines:
        nlp(first)
    cases = {
        "Filings, `nlp.pipe`": (filings, lambda texts, nlp: list(nlp.pipe(texts))),
        "Short notes, `nlp(text)`": (notes, lambda texts, nlp: list(map(nlp, texts))),
    }
    rows = []
    for title, (texts, run) in cases.items():
        seconds = timing.in_turns([(list, partial(run, nlp=nlp)) for nlp in pipelines], texts)
        ours, theirs = (sum(map(len, texts)) / spent for spent in seconds)
        size = f"{len(texts)} of {timing.mean_length(texts)}"
        rows.append([title, size, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}×"])
    ours, theirs = start_up(first)
    title = "Process start to the first result, seconds"
    rows.append([title, "one note", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}×"])
    figures.publish(SPEED, "machine", list(machine()), [list(machine().values())])
    figures.publish(SPEED, "ginza", ("", "Texts", "finspacy", "ja_ginza", "ratio"), rows)
    header = (
        f"On one core of {machine()['Processor']}, without bfloat16",
        "Times as fast as `ja_ginza` without NER",
    )
    figures.publish(README, "speed", header, ([row[0].removesuffix(", seconds"), row[-1]] for row in rows))


if __name__ == "__main__":
    launch(measure)
