"""The `finspacy.Corpus.v1` reader: labelled JSONL files as Examples."""

import random
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from finspacy.errors import InputError
from finspacy.loading import blank_pipelines
from finspacy.training.examples import make_example
from finspacy.training.recombination import Recombiner
from finspacy.training.sources import Record, read_records


class Corpus:
    """A file, or a folder of them, and perhaps an `extra` file.

    With `mix`, the stream is endless and shuffled, and split into words as each kind of host splits them.
    `mix` says how often a file is read in one round; those that it does not name are read once.
    `recombine` says what share of a file's causes are swapped for others of that file at each reading.
    """

    def __init__(
        self,
        path: str,
        mix: dict[str, float] | None,
        recombine: dict[str, float] | None = None,
        extra: str | None = None,
    ):
        self.path, self.mix, self.recombine = Path(path), mix, recombine or {}
        self.extra = [Path(extra)] if extra else []

    def __call__(self, nlp: Language) -> Iterator[Example]:
        paths = sorted(self.path.glob("*.jsonl")) if self.path.is_dir() else [self.path]
        sets: dict[str, list[Record]] = {path.stem: read_records(path) for path in paths + self.extra}
        if not any(sets.values()):
            raise InputError(f"{self.path} holds no labelled records; run the `convert` step")
        if self.mix is None:
            return (make_example(nlp, record) for records in sets.values() for record in records)
        hosts = blank_pipelines(nlp.vocab.lang, nlp.vocab)
        return (
            make_example(random.choice(hosts), record) for record in _rounds(sets, self.mix, self.recombine)
        )


def _rounds(
    sets: dict[str, list[Record]], mix: dict[str, float], recombine: dict[str, float]
) -> Iterator[Record]:
    streams = {name: _endless(records) for name, records in sets.items() if records}
    for name in recombine.keys() & streams.keys():
        streams[name] = map(Recombiner(sets[name]), streams[name], repeat(recombine[name]))
    turns = [name for name in streams for _ in range(round(len(sets[name]) * mix.get(name, 1)))]
    return (next(streams[name]) for name in _endless(turns))


def _endless(items: list) -> Iterator:
    while True:
        yield from random.sample(items, len(items))
