"""The `finspacy.Corpus.v1` reader: labelled files as Examples."""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from finspacy.annotations import Record, find_sentences
from finspacy.errors import InputError
from finspacy.loading import tokenizers_like
from finspacy.training.records import make_example, read_sets

MAX_CACHED_TOKENS = 3_000_000  # about 700 MB


class Corpus:
    """A JSONL or DocBin file, or a folder of them, and perhaps an `extra` file or folder.

    With `mix`, each epoch is shuffled, augmented, and split into words as each kind of host splits them.
    `mix` says how often a file is read in an epoch; those that it does not name are read once.
    `augmenter` takes a set's name and records, and returns what is done to a record at each reading, or None.
    """

    def __init__(self, path: str | None, mix: dict[str, float] | None, augmenter: Any, extra: str | None):
        self.paths, self.mix = [Path(name) for name in (path, extra) if name], mix
        self.augmenter = registry.misc.get(augmenter)() if isinstance(augmenter, str) else augmenter
        self.sets: dict[str, list[Record]] = {}
        self.streams: dict[str, Iterator[Example]] = {}
        self.room = MAX_CACHED_TOKENS

    def __call__(self, nlp: Language) -> Iterator[Example]:
        self.sets = self.sets or read_sets(self.paths, nlp.vocab.lang)
        if not any(self.sets.values()):
            where = self.paths[0] if self.paths else "--paths.train or --paths.dev"
            raise InputError(f"{where} names no labelled records; run the `convert` step")
        if self.mix is None:
            return (make_example(nlp, record) for records in self.sets.values() for record in records)
        if not self.streams:
            tokenizers = tokenizers_like(nlp)
            self.streams = {name: self._stream(name, tokenizers) for name in self.sets}
        counts = {name: round(len(records) * self.mix.get(name, 1)) for name, records in self.sets.items()}
        turns = [name for name, count in counts.items() for _ in range(count)]
        if not turns:
            raise InputError(f"`mix` leaves nothing of {self.paths[0]} to train on")
        # Each set has a turn at the start, so that even a short run meets every kind of label.
        return (next(self.streams[name]) for name in [*dict.fromkeys(turns), *_shuffled(turns)])

    def _stream(self, name: str, tokenizers: list[Language]) -> Iterator[Example]:
        records = self.sets[name]
        augment = self.augmenter and self.augmenter(name, records)
        cache: dict[tuple[Language, str], Doc] = {}
        for reading in itertools.count():
            for original in _shuffled(records):
                record, nlp = augment(original) if augment else original, random.choice(tokenizers)
                if (doc := cache.get((nlp, record["text"]))) is None:
                    find_sentences(doc := nlp.make_doc(record["text"]))
                    # Cached from its second reading, so that the cache holds the sets that are read most.
                    if reading and record["text"] == original["text"] and self.room > 0:
                        cache[nlp, record["text"]] = doc
                        self.room -= len(doc)
                yield make_example(nlp, record, doc.copy())


def _shuffled(items: Sequence[Any]) -> list[Any]:
    return random.sample(items, len(items))
