"""The small encoder as a thinc layer. Components with equal weights share one pass over a batch."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.attrs import NORM, ORTH, TAG
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from finspacy.ml.encoder_shim import EncoderShim
from finspacy.ml.layers import pick, ranges, run_starts, to_device_of
from finspacy.ml.layout import Layout
from finspacy.ml.layout_cache import layout_of
from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.numbers import comparisons
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import DEFAULT_WEIGHTS
from finspacy.ml.words import words_of

NAME = "finspacy_small_encoder"
LONGEST_PIECE = 256  # tokens; a longer sentence is read in pieces
PIECES_AT_ONCE = 64
Encoder = Model[list[Doc], list[Floats2d]]


class DocVectors(list):
    """Each Doc's vectors, which are views of one matrix, so that a head need not join them again."""

    def __init__(self, joined: Floats2d, bounds: list[int]):
        super().__init__(joined[start:end] for start, end in pairwise(bounds))
        self.joined = joined[bounds[0] : bounds[-1]]


class Encoded(NamedTuple):
    tokens: bytes  # all that the encoder read, since a host may change a norm or a tag
    batch: Floats2d
    start: int  # of the Doc's rows in the batch
    end: int


class LastBatch(threading.local):
    """The vectors of the last batch that each encoder read. They are kept off the Docs, and die with them."""

    def __init__(self) -> None:
        self.by_fingerprint: dict[str, WeakKeyDictionary[Doc, Encoded]] = {}

    def get(self, fingerprint: str, docs: list[Doc], keys: list[np.ndarray]) -> list[Floats2d] | None:
        known: Mapping[Doc, Encoded] = self.by_fingerprint.get(fingerprint, {})
        found = [known[doc] for doc in docs if doc in known]
        if len(found) < len(docs) or any(a.tokens != b.tobytes() for a, b in zip(found, keys, strict=True)):
            return None
        if found and all(one.end == following.start for one, following in pairwise(found)):
            return DocVectors(found[0].batch, [found[0].start, *(one.end for one in found)])
        return [one.batch[one.start : one.end] for one in found]

    def put(self, fingerprint: str, encoded: Iterable[tuple[Doc, Encoded]]) -> None:
        live = {key: batch for key, batch in self.by_fingerprint.items() if batch}
        self.by_fingerprint = live | {fingerprint: WeakKeyDictionary(encoded)}


_last_batch = LastBatch()


class SmallEncoder(Model):
    def set_dim(self, name: str, value: int, *, force: bool = True) -> None:
        """Weights bring their own width, which thinc would refuse when it loads a saved pipeline."""
        super().set_dim(name, value, force=force)


def build_small_encoder(width: int, depth: int, dropout: float, weights: str | None, rate: float) -> Encoder:
    shim = EncoderShim(partial(LstmEncoder, width, depth, dropout), rate, weights or DEFAULT_WEIGHTS)
    return SmallEncoder(NAME, _forward, init=_init, dims={"nO": width}, shims=[shim])


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    if X:
        shim_of(model).load_source(X[0].lang_)
        model.set_dim("nO", shim_of(model).module.mix.out_features, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim = shim_of(model)
    if docs:
        shim.load_source(docs[0].lang_)
    keys = [doc.to_array([ORTH, NORM, TAG]) for doc in docs]
    if not is_train and (known := _last_batch.get(shim.fingerprint, docs, keys)) is not None:
        return known, list
    _init(model, docs)
    layout, learning = layout_of(docs), is_train and shim.rate > 0
    with torch.set_grad_enabled(learning):
        rows = _encode(shim.in_mode(learning, model.attrs.get("dropout_rate")), layout, keys)
    batch: Any = torch2xp(rows.detach(), ops=model.ops)
    bounds = [*layout.doc_starts.tolist(), len(batch)]
    if not is_train:
        encoded = (Encoded(own.tobytes(), batch, *bounds[i : i + 2]) for i, own in enumerate(keys))
        _last_batch.put(shim.fingerprint, zip(docs, encoded, strict=True))

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if rows.requires_grad:
            rows.backward(xp2torch(model.ops.xp.concatenate(d_vectors)))
        return []

    return DocVectors(batch, bounds), backprop


def _encode(encoder: LstmEncoder, layout: Layout, doc_keys: list[np.ndarray]) -> Tensor:
    """[token, width]. Each Doc's keys are [token, 3]: the ids of its text, norm and tag."""
    rows = encoder.hashed.new_zeros(int(layout.doc_lengths.sum()), encoder.mix.out_features)
    if not len(layout.starts):
        return rows
    # The break in a wrapped line is no part of the sentence.
    read = (layout.in_sentence & ~layout.is_space).nonzero()[0]
    keys = np.concatenate(doc_keys)[read]
    _, firsts, tokens = np.unique(keys[:, 0] + 3 * keys[:, 1] + 7 * keys[:, 2], True, True)
    types, values = words_of(encoder, layout.docs[0].lang_).look_up(
        keys[firsts], layout.docs[0].vocab.strings
    )
    sentences = layout.token_sentences[read]
    compared = comparisons(values[tokens], sentences)
    pieces = layout.starts[sentences] + (read - layout.starts[sentences]) // LONGEST_PIECE
    starts = run_starts(pieces).nonzero()[0]
    lengths = pieces.searchsorted(pieces[starts], "right") - starts
    embedded = encoder.embed(to_device_of(types, rows))
    # Pieces of like length go through every layer together, so that a long document needs no more room.
    order = (-lengths).argsort(kind="stable")
    for first in range(0, len(order), PIECES_AT_ONCE):
        group = order[first : first + PIECES_AT_ONCE]
        chosen = ranges(starts[group], lengths[group])
        vectors = encoder(pick(embedded, tokens[chosen]), lengths[group], compared[chosen])
        rows.index_copy_(0, to_device_of(read[chosen], rows), vectors)
    return rows
