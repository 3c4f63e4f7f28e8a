"""Table 1 on movie reviews, in which people marked the passages that gave away the verdict."""

import random
import re
from dataclasses import replace
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from experiments.runs import Run, Settings, launch
from experiments.yamaoka.table import report
from experiments.yamaoka.task import TINY, Sizes, Task
from finspacy.errors import InputError
from finspacy.loading import blank
from finspacy.training.records import Record

TAG = re.compile(r"</?(?:POS|NEG)>")
# The text is in lower case, which fin_sentencizer cannot split, but its stops stand alone.
SENTENCE = re.compile(r"""\S.*?(?:(?<= )[.!?](?: [.!?)])*(?= |$)|$)""")
PAPER = Sizes(dev=200, topics=4, label_weight=100)
SIZES = {
    Settings.paper: PAPER,
    Settings.recorded: replace(
        PAPER,
        sweeps=150,
        word2vec_epochs=8,
        epochs=5,
        width=64,
        default_epochs=3,
        default_encoder=(("width", 64), ("depth", 1)),
    ),
    Settings.tiny: TINY,
}


def read_review(path: Path) -> Record:
    """Without the tags, which name the polarity."""
    text, marked = "", []
    for i, part in enumerate(TAG.split(path.read_text(encoding="utf-8"))):
        if words := " ".join(part.split()):
            text += " " * bool(text) + words
            if i % 2:
                marked.append([len(text) - len(words), len(text)])
    return {
        "text": text,
        "stance": 1 if path.parent.name.endswith("pos") else -1,
        "sentences": [found.span() for found in SENTENCE.finditer(text)],
        "marked": marked,
    }


def make_task(run: Run) -> Task:
    sizes, folder = SIZES[run.settings], run.assets / "corpora/movie_rationales/movies"
    reviews = [read_review(path) for path in sorted(folder.glob("withRats_*/*.txt"))]
    if not reviews:
        raise InputError(f"{folder} has no reviews; run `spacy project assets --extra`, then `unpack`")
    random.Random(0).shuffle(reviews)
    reviews.sort(key=lambda review: not review["marked"])
    records, rest = reviews[: sizes.documents], reviews[sizes.documents :]
    background = [review["text"] for review in rest[sizes.dev :]]
    return Task("movies", blank("en"), frozenset(STOP_WORDS), sizes, records, rest[: sizes.dev], background)


def experiment(run: Run) -> None:
    report(run, make_task(run))


if __name__ == "__main__":
    launch("yamaoka", experiment)
