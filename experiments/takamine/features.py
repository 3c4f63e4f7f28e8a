"""What table 2's classifiers are given of a case: discrete features, or one of three kinds of vector."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import safetensors.numpy
import safetensors.torch
import spacy
from gensim.models import KeyedVectors, Word2Vec
from spacy.tokens import Token

from experiments.runs import Run
from experiments.takamine.cases import Case
from experiments.takamine.encoder import FrozenEncoder
from experiments.takamine.labels import digest
from experiments.takamine.language_model import LanguageModel
from finspacy.loading import blank

MIN_COUNT = 3
NEAR, FAR = 5, 30  # words on each side of the clue
UNKNOWN, EDGE = "<unknown>", "。"


@dataclass(frozen=True)
class Sizes:
    encoder: str
    reach: int  # characters that it reads on each side of the clue
    comments: int  # of the survey, for word2vec and the language model
    width: int
    layers: int
    epochs: int


def sides(case: Case) -> tuple[list[Token], list[Token]]:
    """The sentence's tokens before the clue and after it, nearest first."""
    doc = case.span.doc
    return list(doc[case.sentence.start : case.span.start])[::-1], list(
        doc[case.span.end : case.sentence.end]
    )


def words(tokens: Iterable[Token]) -> list[str]:
    return ["0" if token.like_num else token.norm_ for token in tokens]


def discrete(case: Case) -> list[str]:
    """The two of Sakaji's six features that the paper names, with the clue, unigrams and bigrams."""
    before, after = sides(case)
    particles = ([t.text for t in side if t.tag_.startswith("助詞")][:3] for side in (before, after))
    left, right = words(before[:NEAR]), words(after[:FAR])
    return [
        *(f"particles {first} {second}" for first, second in product(*particles)),
        *(f"tag {token.tag_}" for token in before[:1]),
        f"clue {case.span.text}",
        *(f"before {word}" for word in left),
        *(f"after {word}" for word in right),
        *(f"bigram {a} {b}" for a, b in pairwise([*left[::-1], "<clue>", *right])),
    ]


class Vectors:
    """Each model is built at its first use, and kept in the run's folder."""

    def __init__(self, run: Run, sizes: Sizes, corpus: list[str]):
        self.run, self.sizes, self.corpus = run, sizes, corpus
        self.key = digest((sizes, corpus))

    def word2vec(self, cases: list[Case]) -> np.ndarray:
        """The clue's own vector is the same in every case, so these are of its neighbours."""
        parts = [side[:reach] for case in cases for side in sides(case) for reach in (1, NEAR, FAR)]
        means = [self._word_vectors.vectors[self._ids(words(part) or [EDGE])].mean(0) for part in parts]
        return np.reshape(means, (len(cases), -1))

    def language_model(self, cases: list[Case]) -> np.ndarray:
        forwards, backwards = [], []
        for case in cases:
            before, after = sides(case)
            forwards.append(self._ids([EDGE, *words([*before[:FAR][::-1], *case.span])]))
            backwards.append(self._ids(words([*case.span, *after[:FAR]]))[::-1])
        return self._language_model.states(forwards, backwards)

    def bert(self, cases: list[Case]) -> np.ndarray:
        path = self.run.folder / f"bert-{digest((self.run.encoder, self.sizes.encoder))}.safetensors"
        known = safetensors.numpy.load_file(path) if path.exists() else {}
        windows = [case.window(self.sizes.reach) for case in cases]
        if new := sorted({window for window in windows if digest(window) not in known}):
            spans = [(len(before), len(before + clue)) for before, clue, _ in new]
            vectors = self._encoder.span_vectors(list(map("".join, new)), spans)
            known.update(zip(map(digest, new), vectors, strict=True))
            safetensors.numpy.save_file(known, path)
        return np.stack([known[digest(window)] for window in windows])

    def _ids(self, text: list[str]) -> list[int]:
        rows = self._word_vectors.key_to_index
        return [rows.get(word, rows[UNKNOWN]) for word in text]

    @cached_property
    def _encoder(self) -> FrozenEncoder:
        return FrozenEncoder(self.run, self.sizes.encoder)

    @cached_property
    def _texts(self) -> list[list[str]]:
        texts = [[*words(doc), EDGE] for doc in blank("ja").pipe(text.rstrip(EDGE) for text in self.corpus)]
        counts = Counter(word for text in texts for word in text)
        return [[word if counts[word] >= MIN_COUNT else UNKNOWN for word in text] for text in texts]

    @cached_property
    def _word_vectors(self) -> KeyedVectors:
        path = self.run.folder / f"word2vec-{self.key}.bin"
        if not path.exists():
            Word2Vec(self._texts, sg=1, min_count=1, epochs=3, workers=1).wv.save(str(path))
        return KeyedVectors.load(str(path))

    @cached_property
    def _language_model(self) -> LanguageModel:
        spacy.util.fix_random_seed(0)
        model = LanguageModel(self._word_vectors.vectors, self.sizes.width, self.sizes.layers)
        path = self.run.folder / f"language-model-{self.key}.safetensors"
        if not path.exists():
            model.learn([row for text in self._texts for row in self._ids(text)], self.sizes.epochs)
            safetensors.torch.save_model(model, str(path))
        safetensors.torch.load_model(model, path)
        return model
