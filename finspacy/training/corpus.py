"""The `finspacy.Corpus.v1` reader: labelled files as Examples."""

import random
from collections.abc import Callable, Iterator, Sequence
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

# Given a set's name and records, it returns what is done to each record at each reading, or None.
Augmenter = Callable[[str, list[Record]], Callable[[Record], Record] | None]
MOST_CACHED_TOKENS = 3_000_000  # about 700 MB


class Corpus:
    """A JSONL or DocBin file, or a folder of them, and perhaps an `extra` file or folder.

    With `mix`, each epoch is shuffled, augmented, and split into words as each kind of host splits them.
    `mix` says how often a file is read in an epoch; those that it does not name are read once.
    """

    def __init__(
        self,
        path: str | None,
        mix: dict[str, float] | None,
        augmenter: Augmenter | str | None,
        extra: str | None,
    ):
        self.paths, self.mix = [Path(name) for name in (path, extra) if name], mix
        self.augmenter = registry.misc.get(augmenter)() if isinstance(augmenter, str) else augmenter
        self.sets: dict[str, list[Record]] = {}
        self.streams: dict[str, Iterator[Example]] = {}
        self.cached_tokens = 0

    def __call__(self, nlp: Language) -> Iterator[Example]:
        self.sets = self.sets or {
            name: rows for name, rows in read_sets(self.paths, nlp.vocab.lang).items() if rows
        }
        if not self.sets:
            where = self.paths[0] if self.paths else "--paths.train or --paths.dev"
            raise InputError(f"{where} names no labelled records; run the `convert` step")
        if self.mix is None:
            return (make_example(nlp, record) for records in self.sets.values() for record in records)
        if not self.streams:
            tokenizers = tokenizers_like(nlp)
            self.streams = {name: self._stream(name, tokenizers) for name in self.sets}
        turns = [
            name for name, rows in self.sets.items() for _ in range(round(len(rows) * self.mix.get(name, 1)))
        ]
        if not turns:
            raise InputError(f"`mix` leaves nothing of {self.paths[0]} to train on")
        # Each set has a turn at the start, so that even a short run meets every kind of label.
        return (next(self.streams[name]) for name in [*dict.fromkeys(turns), *_shuffled(turns)])

    def _stream(self, name: str, tokenizers: list[Language]) -> Iterator[Example]:
        records = self.sets[name]
        augment = self.augmenter and self.augmenter(name, records)
        cache: dict[tuple[Language, str], Doc] = {}
        for reading in range(2**63):
            for original in _shuffled(records):
                record, nlp = augment(original) if augment else original, random.choice(tokenizers)
                if (doc := cache.get((nlp, record["text"]))) is None:
                    find_sentences(doc := nlp.make_doc(record["text"]))
                    # From the second reading, so that the room goes to the sets that are read most.
                    if (
                        reading
                        and record["text"] == original["text"]
                        and self.cached_tokens < MOST_CACHED_TOKENS
                    ):
                        cache[nlp, record["text"]] = doc
                        self.cached_tokens += len(doc)
                yield make_example(nlp, record, doc.copy())


def _shuffled(items: Sequence[Any]) -> list[Any]:
    return random.sample(items, len(items))
