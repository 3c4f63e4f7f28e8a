"""Builds the small encoder's word table, and the token stream that pretrains it.

A word's vector joins gensim word2vec, learnt from our corpora as in Yamaoka §2.2, with a general-purpose
vector, which covers the company vocabulary that those corpora lack.
"""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy
import spacy
from gensim.models import Word2Vec
from spacy.attrs import NORM, ORTH, TAG

from finspacy.lang import rules_for
from finspacy.loading import blank_pipelines
from finspacy.ml.layout import find_sentences
from finspacy.ml.lstm_encoder import VECTOR_SCALE, VECTOR_WIDTH
from finspacy.ml.words import Words
from finspacy.training.sources import Record
from recipes.corpora.sources import Corpora
from recipes.pretraining import NO_CLASS

WORD2VEC_WIDTH = 64
MOST_WORDS = 42_000
LONGEST_SENTENCE = 128
COMPANY_TEXT_REPEATS = 6  # company prose is scarce beside the survey, and is what users bring


class TokenStream:
    """A corpus as indices into its distinct tokens."""

    def __init__(self, lang: str, records: list[Record]):
        pipelines = blank_pipelines(lang)
        types: dict[tuple[int, ...], int] = {}
        self.sentences: list[np.ndarray] = []
        self.classes: list[int] = []
        for record in records:
            repeats = 1 if "published" in record else COMPANY_TEXT_REPEATS
            for _ in range(repeats):
                doc = random.choice(pipelines).make_doc(record["text"])
                rows = map(tuple, doc.to_array([ORTH, NORM, TAG]).tolist())
                tokens = np.array([types.setdefault(row, len(types)) for row in rows], dtype=np.int32)
                for sentence in find_sentences(doc):
                    self.sentences.append(tokens[sentence.start : sentence.end][:LONGEST_SENTENCE])
                    self.classes.append(_survey_class(record))
        strings = pipelines[0].vocab.strings
        self.types = [tuple(strings[key] for key in row) for row in types]
        self.words = np.array([rules_for(lang).describe(*row)[0] for row in self.types], dtype=object)

    def __iter__(self) -> Iterator[list[str]]:
        return (self.words[sentence].tolist() for sentence in self.sentences)


def _survey_class(record: Record) -> int:
    """The writer's judgement, and whether it is of the present or the future."""
    if record.get("source") != "economy_watchers" or record["stance"] is None:
        return NO_CLASS
    return record["stance"] + 2 + 5 * record["id"].startswith("future")


def general_vectors(source: str) -> dict[str, np.ndarray]:
    """Word vectors, commonest first, of a spaCy package or of a Hugging Face model's whole words."""
    if spacy.util.is_package(source):
        vocab = spacy.load(source, exclude=spacy.info(source, silent=True)["components"]).vocab  # type: ignore[index]
        return {vocab.strings[key]: vocab.vectors.data[row] for key, row in vocab.vectors.key2row.items()}
    from transformers import AutoModel, AutoTokenizer

    table = AutoModel.from_pretrained(source).get_input_embeddings().weight.detach().numpy()
    pieces = sorted(AutoTokenizer.from_pretrained(source).vocab.items(), key=lambda item: item[1])
    return {piece: table[row] for piece, row in pieces if piece.isascii() and piece[0] not in "#["}


def _reduced(words: list[str], vectors: dict[str, np.ndarray], width: int) -> np.ndarray:
    """The principal components of the words' directions; zeros for a word without a vector."""
    table = np.zeros((len(words), width), dtype=np.float32)
    if rows := [row for row, word in enumerate(words) if word in vectors]:
        known = np.stack([vectors[words[row]] for row in rows])
        known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-9
        known -= known.mean(0)
        reduced = known @ np.linalg.eigh(known.T @ known)[1][:, ::-1][:, :width]
        table[rows] = reduced / reduced.std()
    return table


def build_vectors(lang: str, assets: Path, output: Path, general: str = "none") -> None:
    """Write vectors.safetensors and tokens.npz to OUTPUT. --general names the general-purpose vectors."""
    random.seed(0)
    corpora = Corpora(assets, lang)
    stream = TokenStream(lang, corpora.unlabelled() + corpora.written())
    word2vec = Word2Vec(stream, vector_size=WORD2VEC_WIDTH, min_count=5, window=5, epochs=4, workers=2).wv
    learnt = dict(zip(word2vec.index_to_key, word2vec.vectors, strict=True))
    broad = {} if general == "none" else general_vectors(general)
    counts = Counter({word: word2vec.get_vecattr(word, "count") for word in learnt})
    # The general list's commonest words outrank the rarest of ours.
    counts.update({word: 250_000 / (rank + 1_000) for rank, word in enumerate(broad) if not word.isdigit()})
    words = ["", *(word for word, _ in counts.most_common(MOST_WORDS) if word.strip() and "\n" not in word)]
    halves = [_reduced(words, broad, VECTOR_WIDTH - WORD2VEC_WIDTH), _reduced(words, learnt, WORD2VEC_WIDTH)]
    table = (np.hstack(halves) * VECTOR_SCALE).round().clip(-127, 127).astype(np.int8)
    output.mkdir(parents=True, exist_ok=True)
    tables = {"vectors": table, "words": np.frombuffer("\n".join(words).encode(), dtype=np.uint8)}
    safetensors.numpy.save_file(tables, output / "vectors.safetensors")
    features = Words(lang, words).features
    np.savez_compressed(
        output / "tokens.npz",
        types=np.array([features(*row) for row in stream.types], dtype=np.int32),
        tokens=np.concatenate(stream.sentences),
        lengths=np.array([len(sentence) for sentence in stream.sentences], dtype=np.int16),
        classes=np.array(stream.classes, dtype=np.int8),
    )
