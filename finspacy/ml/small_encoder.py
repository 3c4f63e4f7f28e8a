"""The small encoder as a thinc layer. Components with equal weights share one pass over a batch."""

import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.attrs import NORM, ORTH, TAG
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from finspacy.ml.layers import pick, ranges, to_device_of
from finspacy.ml.layout import Layout
from finspacy.ml.layout_cache import layout_of
from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.numbers import comparisons, value_of
from finspacy.ml.shim import ModuleShim, shim_of
from finspacy.ml.weights import DEFAULT_WEIGHTS
from finspacy.ml.words import words_of

NAME = "finspacy_small_encoder"
LONGEST_PIECE = 256  # tokens; a longer sentence is read in pieces
TOKENS_AT_ONCE = 2_048
Encoder = Model[list[Doc], list[Floats2d]]


class Encoded(NamedTuple):
    tokens: bytes  # all that the encoder read, since a host may change a norm or a tag
    vectors: Floats2d


class LastBatch(threading.local):
    """The vectors of the last batch that each encoder read. They are kept off the Docs, and die with them."""

    def __init__(self) -> None:
        self.by_fingerprint: dict[str, WeakKeyDictionary[Doc, Encoded]] = {}


_last_batch = LastBatch()


class SmallEncoder(Model):
    def set_dim(self, name: str, value: int, *, force: bool = True) -> None:
        """Weights bring their own width, which thinc would refuse when it loads a saved pipeline."""
        super().set_dim(name, value, force=force)


def build_small_encoder(width: int, depth: int, dropout: float, weights: str | None, rate: float) -> Encoder:
    shim = ModuleShim(LstmEncoder(width, depth, dropout), rate)
    shim.source = weights or DEFAULT_WEIGHTS
    return SmallEncoder(NAME, _forward, init=_init, dims={"nO": width}, shims=[shim])


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    if X:
        shim_of(model).load_source(X[0].lang_)
        model.set_dim("nO", shim_of(model).module.mix.out_features, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    _init(model, docs)
    shim = shim_of(model)
    learning = is_train and shim.rate > 0
    keys = [doc.to_array([ORTH, NORM, TAG]) for doc in docs]
    if not is_train:
        known: Mapping[Doc, Encoded] = _last_batch.by_fingerprint.get(shim.fingerprint, {})
        if all(
            doc in known and known[doc].tokens == own.tobytes() for doc, own in zip(docs, keys, strict=True)
        ):
            return [known[doc].vectors for doc in docs], list
    layout = layout_of(docs)
    with torch.set_grad_enabled(learning):
        rows = _encode(shim.in_mode(learning, model.attrs.get("dropout_rate")), layout, keys)
    vectors = model.ops.xp.split(torch2xp(rows.detach(), ops=model.ops), layout.doc_starts[1:].tolist())
    if not is_train:
        live = {key: batch for key, batch in _last_batch.by_fingerprint.items() if batch}
        encoded = map(Encoded, map(np.ndarray.tobytes, keys), vectors)
        _last_batch.by_fingerprint = live | {
            shim.fingerprint: WeakKeyDictionary(zip(docs, encoded, strict=True))
        }

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if rows.requires_grad:
            rows.backward(xp2torch(model.ops.xp.concatenate(d_vectors)))
        return []

    return vectors, backprop


def _encode(encoder: LstmEncoder, layout: Layout, doc_keys: list[np.ndarray]) -> Tensor:
    """[token, width]. Each Doc's keys are [token, 3]: the ids of its text, norm and tag."""
    rows = encoder.hashed.new_zeros(int(layout.doc_lengths.sum()), encoder.mix.out_features)
    if not len(layout.starts):
        return rows
    # The break in a wrapped line is no part of the sentence.
    read = np.flatnonzero(layout.in_sentence & ~layout.is_space)
    keys = np.concatenate(doc_keys)[read]
    _, firsts, tokens = np.unique(keys[:, 0] + 3 * keys[:, 1] + 7 * keys[:, 2], True, True)
    strings = layout.docs[0].vocab.strings
    features = words_of(encoder, layout.docs[0].lang_).features
    spellings = [(strings[orth], strings[norm], strings[tag]) for orth, norm, tag in keys[firsts].tolist()]
    types = np.array([features(*spelling) for spelling in spellings])
    sentences = layout.token_sentences[read]
    compared = comparisons(np.array([value_of(norm) for _, norm, _ in spellings])[tokens], sentences)
    pieces = layout.starts[sentences] + (read - layout.starts[sentences]) // LONGEST_PIECE
    _, starts, lengths = np.unique(pieces, return_index=True, return_counts=True)
    embedded = encoder.embed(to_device_of(types, rows))
    # Pieces of like length go through every layer together, so that a long document needs no more room.
    order = np.argsort(lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // TOKENS_AT_ONCE)) + 1):
        chosen = ranges(starts[group], lengths[group])
        vectors = encoder(pick(embedded, tokens[chosen]), lengths[group], compared[chosen])
        rows.index_copy_(0, to_device_of(read[chosen], rows), vectors)
    return rows
