"""The `tokens` step: the text that pretrains the small encoder, and the encoder with its words added."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from spacy.attrs import NORM, ORTH, TAG

from finspacy.annotations import token_bounds
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.loading import blank_pipelines
from finspacy.ml.weights import save_half
from finspacy.ml.words import words_of
from recipes.corpora.sources import Corpora
from recipes.encoders import load_encoder
from recipes.word_table import WORD2VEC_WIDTH, add_words, general_vectors

NEW_WORDS = 8_000
LONGEST_SENTENCE = 128  # tokens
# The survey and the Beige Book are far larger than the company text, which is what users bring.
MAX_SURVEYS = {"ja": 70_000, "en": 1_200}


class TokenStream:
    """A corpus's distinct sentences, as indices into its distinct tokens."""

    def __init__(self, lang: str, texts: Iterable[str]):
        pipelines, rules = blank_pipelines(lang), rules_for(lang)
        types: dict[tuple[int, ...], int] = {}
        self.sentences: list[np.ndarray] = []
        for text in dict.fromkeys(texts):
            doc = random.choice(pipelines).make_doc(text)
            rows = map(tuple, doc.to_array([ORTH, NORM, TAG]).tolist())
            tokens = np.array([types.setdefault(row, len(types)) for row in rows], dtype=np.int32)
            bounds = token_bounds(doc, sentence_bounds(text, rules))
            self.sentences += [tokens[start:end][:LONGEST_SENTENCE] for start, end in bounds if start < end]
        strings = pipelines[0].vocab.strings
        self.types = [tuple(strings[key] for key in row) for row in types]
        self.words = np.array([rules.describe(*row)[0] for row in self.types], dtype=object)

    def __iter__(self) -> Iterator[list[str]]:
        return (self.words[sentence].tolist() for sentence in self.sentences)


def build_tokens(lang: str, assets: Path, release: Path, output: Path, general: str = "none") -> None:
    """Write OUTPUT/tokens.npz, and OUTPUT/more_words.safetensors: the encoder of RELEASE, with more words."""
    random.seed(0)
    corpora = Corpora(assets, lang)
    public = corpora.unlabelled()
    surveys = [record["text"] for record in public if "published" in record]
    texts = random.sample(surveys, min(len(surveys), MAX_SURVEYS[lang]))
    texts += [record["text"] for record in public if "published" not in record]
    texts += [
        text for report in corpora.reports.values() if report.split == "train" for text in report.paragraphs
    ]
    stream = TokenStream(lang, texts)
    word2vec = Word2Vec(stream, vector_size=WORD2VEC_WIDTH, min_count=5, window=5, epochs=3, workers=1).wv
    learnt = dict(zip(word2vec.index_to_key, word2vec.vectors, strict=True))
    encoder = load_encoder(release / "encoder.safetensors")
    released_rows = words_of(encoder, lang).features
    add_words(encoder, learnt, NEW_WORDS, general_vectors(general), learnt)
    rows = words_of(encoder, lang).features
    save_half(encoder, output / "more_words.safetensors")
    np.savez(
        output / "tokens.npz",
        types=np.array([rows(*token) for token in stream.types], dtype=np.int32),
        released_types=np.array([released_rows(*token) for token in stream.types], dtype=np.int32),
        tokens=np.concatenate(stream.sentences),
        lengths=np.array([len(sentence) for sentence in stream.sentences], dtype=np.int16),
    )
