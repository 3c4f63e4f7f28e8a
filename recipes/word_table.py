"""Adds words to the small encoder's word table, in the space of the words that it already has.

A word's vector joins a general-purpose vector with gensim word2vec, learnt from our corpora (Yamaoka §2.2).
"""

from collections.abc import Iterable, Mapping

import numpy as np
import spacy
import torch

from finspacy.ml.lstm_encoder import VECTOR_SCALE, VECTOR_WIDTH, LstmEncoder

WORD2VEC_WIDTH = 64
GENERAL = slice(0, VECTOR_WIDTH - WORD2VEC_WIDTH)
WORD2VEC = slice(GENERAL.stop, VECTOR_WIDTH)
Vectors = Mapping[str, np.ndarray]


def general_vectors(source: str) -> Vectors:
    """The word vectors of a spaCy package, or of a Hugging Face model's whole words; or "none"."""
    if source == "none":
        return {}
    if spacy.util.is_package(source):
        vocab = spacy.load(source, exclude=spacy.info(source, silent=True)["components"]).vocab  # type: ignore[index]
        return {vocab.strings[key]: vocab.vectors.data[row] for key, row in vocab.vectors.key2row.items()}
    from transformers import AutoModel, AutoTokenizer

    table = AutoModel.from_pretrained(source).get_input_embeddings().weight.detach().numpy()
    pieces = AutoTokenizer.from_pretrained(source).vocab.items()
    return {piece: table[row] for piece, row in pieces if piece.isascii() and piece[0] not in "#["}


def add_words(
    encoder: LstmEncoder, wanted: Iterable[str], most: int, general: Vectors, word2vec: Vectors
) -> None:
    """Add the first `most` wanted words that have a vector, and fill in the halves that old words lack."""
    words = encoder.word_list()
    known = set(words)
    new = [word for word in wanted if word not in known and (word in general or word in word2vec)]
    words += [word for word in new if word.strip() and "\n" not in word][:most]
    table = np.zeros((len(words), VECTOR_WIDTH), dtype=np.float32)
    table[: len(encoder.vectors)] = encoder.vectors.numpy()
    _fill_gaps(table[:, GENERAL], words, general)
    _fill_gaps(table[:, WORD2VEC], words, word2vec)
    encoder.vectors = torch.from_numpy(table.round().clip(-127, 127).astype(np.int8))
    encoder.words = torch.frombuffer(bytearray("\n".join(words).encode()), dtype=torch.uint8)


def _fill_gaps(half: np.ndarray, words: list[str], vectors: Vectors) -> None:
    """Empty rows get their word's vector, through the linear map that best gives the rows that are filled."""
    rows = np.array([row for row, word in enumerate(words) if word in vectors], dtype=np.int64)
    filled = half[rows].any(1)
    if filled.all() or not filled.any():
        return
    source = np.stack([vectors[words[row]] for row in rows])
    source = np.c_[source / (np.linalg.norm(source, axis=1, keepdims=True) + 1e-9), np.ones(len(rows))]
    mapped = source[~filled] @ np.linalg.lstsq(source[filled], half[rows[filled]], rcond=None)[0]
    half[rows[~filled]] = mapped * VECTOR_SCALE / max(mapped.std(), 1e-9)
