"""The prepared stories, and each fold's training and test sets."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property

import srsly

from experiments.runs import Run, Settings
from finspacy.training.own.negatives import draw_negatives

KEYWORDS = ("uncertain*", "unclear", "unpredictab*")


@dataclass(frozen=True)
class Story:
    text: str  # without its keywords
    with_keywords: str | None  # of a positive
    fold: int  # that tests on it
    similarities: list[float]  # to the centroid of each fold's training positives

    @property
    def positive(self) -> bool:
        return self.with_keywords is not None

    @property
    def original(self) -> str:
        return self.with_keywords or self.text


@dataclass(frozen=True)
class Fold:
    number: int
    train: list[Story]
    test: list[Story]  # at the natural rate of positives

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    def balanced(self, stories: list[Story], way: str, turn: int = 0) -> list[Story]:
        """The positives, and as many negatives. With `random`, each turn brings other negatives."""
        positive = [story for story in stories if story.positive]
        negative = [story for story in stories if not story.positive]
        used = turn * len(positive) % len(negative)
        negative = negative[used:] + negative[:used]
        drawn = draw_negatives(
            way, len(negative), len(positive), lambda: [s.similarities[self.number] for s in negative]
        )
        return positive + [negative[i] for i in drawn]


def load_folds(run: Run) -> list[Fold]:
    """Once the stories are prepared, neither the corpus nor gensim is needed."""
    path, count = run.folder / "stories.jsonl.gz", 2 if run.settings is Settings.tiny else 5
    if not path.exists():
        from experiments.kuwana.reuters import prepare

        unfinished = path.with_suffix(".part")
        srsly.write_gzip_jsonl(unfinished, map(asdict, prepare(run.assets / "corpora/reuters21578", count)))
        unfinished.replace(path)
    stories = [Story(**line) for line in srsly.read_gzip_jsonl(path)]
    return [
        Fold(n, [s for s in stories if s.fold != n], [s for s in stories if s.fold == n])
        for n in range(count)
    ]
