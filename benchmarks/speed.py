"""finspacy's default pipeline beside ja_ginza without NER, on one thread.

python benchmarks/speed.py FILINGS...   (any files that finspacy reads)
"""

import os
import statistics
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import spacy  # noqa: E402

import finspacy  # noqa: E402

NOTES = Path(__file__).parent.parent / "assets" / "labels" / "ja" / "notes_ja.jsonl"
ROUNDS = 5
DOCUMENTS_A_ROUND = 8
LONGEST = 6_000  # characters of a filing: GiNZA refuses long texts
STARTS = {
    "finspacy": "import finspacy; nlp = finspacy.load('ja')",
    "ja_ginza": "import spacy; nlp = spacy.load('ja_ginza', exclude=['ner'])",
}


def compare(label, pipelines, texts, run):
    """Each round has new text, and the pipelines take turns, so that both meet the same machine."""
    seconds = dict.fromkeys(pipelines, 0.0)
    for turn in range(ROUNDS):
        for name, nlp in pipelines.items():
            began = time.process_time()
            run(nlp, texts[turn::ROUNDS])
            seconds[name] += time.process_time() - began
    ours, theirs = (sum(map(len, texts)) / spent for spent in seconds.values())
    print(f"| {label} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f}× |")


def start_up(note):
    seconds = {name: [] for name in STARTS}
    for _ in range(3):
        for name, start in STARTS.items():
            began = time.perf_counter()
            subprocess.run([sys.executable, "-c", f"{start}; nlp({note!r})"], check=True)
            seconds[name].append(time.perf_counter() - began)
    ours, theirs = map(statistics.median, seconds.values())
    print(
        f"| Process start to the first result, seconds | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}× |"
    )


def main(paths):
    documents = (document for path in paths for document in finspacy.read(path))
    filings = [document.text[:LONGEST] for document in islice(documents, ROUNDS * DOCUMENTS_A_ROUND)]
    notes = [document.text for document in islice(finspacy.read(NOTES), 101)]
    pipelines = {"finspacy": finspacy.load("ja"), "ja_ginza": spacy.load("ja_ginza", exclude=["ner"])}
    for nlp in pipelines.values():
        nlp(notes[0])
    print("| | finspacy | ja_ginza | ratio |\n| --- | --- | --- | --- |")
    compare("Filings, `nlp.pipe`", pipelines, filings, lambda nlp, texts: list(nlp.pipe(texts)))
    compare("Short notes, `nlp(text)`", pipelines, notes[1:], lambda nlp, texts: list(map(nlp, texts)))
    start_up(notes[0])


if __name__ == "__main__":
    main(sys.argv[1:])
