"""Reads a sentence or a query into what the ranker compares: its content words, and the tone of its spans."""

import threading
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import torch
from spacy.attrs import IDX, NORM, ORTH, TAG
from spacy.tokens import Doc

from finspacy.annotations import SENTENCES
from finspacy.evidence.pairs import Bounds
from finspacy.lang import rules_for
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.loading import blank
from finspacy.ml.shim import shim_of
from finspacy.ml.words import words_of
from finspacy.pipeline.base import HeadPipe

MOST_REMEMBERED = 60_000  # tokens
LETTER_BUCKETS = 512
NAME_RARITY = 0.6
LONGEST = 2_000  # characters of one sentence that are compared


class ContentWords(NamedTuple):
    """An entry for each."""

    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray
    rarity: np.ndarray
    letters: np.ndarray
    meanings: np.ndarray  # unit vectors, out of context
    usages: np.ndarray  # and in it
    concepts: np.ndarray
    figures: np.ndarray  # the logarithm of a quantity, or NaN


@dataclass
class Phrase:
    words: ContentWords
    token_starts: np.ndarray
    vectors: torch.Tensor  # the encoder's, for every token


class PhraseReader:
    """Runs on weights of its own choosing, so that a ranking does not depend on the caller's pipeline."""

    def __init__(self, lang: str, pretrained: str):
        self.nlp = blank(lang)
        self.salience = cast(HeadPipe, self.nlp.add_pipe("fin_salience", config={"pretrained": pretrained}))
        self.salience.load_pretrained()
        encoder = shim_of(self.salience.model.get_ref("tok2vec")).module
        self.words, self.table = words_of(encoder, lang), encoder.vectors.cpu().numpy()
        self.vocabulary, self.describe = vocabulary_for(lang), rules_for(lang).describe
        self._local = threading.local()

    def read(self, texts: Iterable[str]) -> dict[str, Phrase]:
        known = vars(self._local).setdefault("phrases", {})
        if sum(len(phrase.token_starts) for phrase in known.values()) > MOST_REMEMBERED:
            known.clear()
        texts = list(dict.fromkeys(texts))
        if new := [text for text in texts if text not in known]:
            docs = [self.nlp.make_doc(text[:LONGEST]) for text in new]
            for doc in docs:
                doc.spans[SENTENCES] = [doc[:]]
            vectors = self.salience.model.predict(docs).cpu().split([len(doc) for doc in docs])
            known.update(zip(new, map(self._phrase, new, docs, vectors), strict=True))
        return {text: known[text] for text in texts}

    def _phrase(self, text: str, doc: Doc, vectors: torch.Tensor) -> Phrase:
        strings = doc.vocab.strings
        rows = doc.to_array([ORTH, NORM, TAG]).tolist()
        tokens = [(strings[orth], strings[norm], strings[tag]) for orth, norm, tag in rows]
        words = [self.describe(*token)[0] for token in tokens]
        chosen = [i for i, token in enumerate(tokens) if self.vocabulary.is_content(words[i], token[2])]
        token_starts = doc.to_array(IDX).astype(np.int64)
        concepts, figures = self._marks([token[0] for token in tokens], doc)
        pieces = np.array([self.words.pieces(words[i]) for i in chosen], dtype=np.int64).reshape(-1, 2)
        letters = np.zeros((len(chosen), LETTER_BUCKETS), dtype=np.float32)
        for row, i in enumerate(chosen):
            word = words[i]
            # Kanji carry meaning one by one; letters and kana only in threes.
            grams = [c for c in word if c >= "一"] or [word[j : j + 3] for j in range(max(len(word) - 2, 1))]
            letters[row, [zlib.crc32(gram.encode()) % LETTER_BUCKETS for gram in grams]] = 1
        known = np.array([words[i] in self.words.rows for i in chosen], dtype=bool)
        content = ContentWords(
            starts=token_starts[chosen],
            ends=token_starts[chosen] + np.array([len(tokens[i][0]) for i in chosen], dtype=np.int64),
            keys=np.array(
                [zlib.crc32((tokens[i][1] if "0" in words[i] else words[i]).encode()) for i in chosen]
            ),
            rarity=np.where(known, np.log(pieces[:, 0] + 20.0) / np.log(len(self.table) + 20.0), 1.0),
            letters=letters,
            meanings=_unit(self.table[pieces].sum(1, dtype=np.float32)),
            usages=_unit(vectors[chosen].numpy()),
            concepts=concepts[chosen],
            figures=figures[chosen],
        )
        return Phrase(content, token_starts, vectors)

    def _marks(self, surfaces: list[str], doc: Doc) -> tuple[np.ndarray, np.ndarray]:
        """The concepts and the figure that each token is part of."""
        folded = [
            self.vocabulary.fold(s) + " " * space
            for s, space in zip(surfaces, doc.to_array("SPACY").tolist(), strict=True)
        ]
        text, ends = "".join(folded), np.cumsum([len(token) for token in folded])

        def tokens(start: int, end: int) -> slice:
            return slice(ends.searchsorted(start, "right"), ends.searchsorted(end) + 1)

        concepts = np.zeros((len(folded), len(self.vocabulary.concepts)), dtype=np.float32)
        for column, concept in enumerate(self.vocabulary.concepts):
            for found in concept.pattern.finditer(text):
                concepts[tokens(*found.span()), column] = 1
        figures = np.full(len(folded), np.nan, dtype=np.float32)
        for start, end, value in self.vocabulary.figures(text):
            figures[tokens(start, end)] = np.log(min(value, 1e30) + 0.01)
        return concepts, figures

    def names_in(self, folded: str) -> list[str]:
        """The words of a query that are rare enough to name a product or a segment."""
        words = self.read([folded])[folded].words
        rare = (words.rarity > NAME_RARITY) & ~words.concepts.any(1) & (words.ends - words.starts > 1)
        found = (folded[start:end] for start, end in zip(words.starts[rare], words.ends[rare], strict=True))
        return [
            word for word in found if self.vocabulary.is_name(word) and not self.vocabulary.direction(word)
        ]

    def tones(self, spans: list[tuple[Phrase, Bounds]]) -> np.ndarray:
        """The chances that each span is good, neutral and bad news."""
        parts = []
        for phrase, (start, end) in spans:
            first = max(int(phrase.token_starts.searchsorted(start, "right")) - 1, 0)
            parts.append(phrase.vectors[first : max(int(phrase.token_starts.searchsorted(end)), first + 1)])
        head, lengths = self.salience.head, np.array([len(part) for part in parts])
        with torch.no_grad():
            rows = head.sentences.project(torch.cat(parts).to(shim_of(self.salience.model).device))
            return (
                head.polarity(head.sentences.finish(head.sentences.pool(rows, lengths)))
                .softmax(1)
                .cpu()
                .numpy()
            )


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
