"""Joins any spaCy encoder to one of our heads."""

from collections.abc import Callable

import torch
from spacy.tokens import Doc
from thinc.api import Model, Shim, torch2xp, xp2torch
from torch import Tensor, nn

from finspacy.ml.shim import ModuleShim, shim_of
from finspacy.ml.small_encoder import DocVectors, Encoder


def with_head(tok2vec: Encoder, head: nn.Module, rate: float) -> Model[list[Doc], Tensor]:
    """The model gives the batch's vectors as [token, width], for the component to pass to the head."""
    shims: list[Shim] = [ModuleShim(head, rate)]
    return Model(
        "finspacy_head", _forward, init=_init, layers=[tok2vec], shims=shims, refs={"tok2vec": tok2vec}
    )


def _init(model: Model, X: list[Doc], Y: object = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    sample = torch.zeros(1, tok2vec.predict(X)[0].shape[1], device=shim_of(model).device)
    for layer in list(shim_of(model).module.modules()):
        if isinstance(layer, nn.LazyLinear):
            layer(sample)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Tensor, Callable]:
    vectors, backprop_vectors = model.get_ref("tok2vec")(docs, is_train)
    joined = vectors.joined if isinstance(vectors, DocVectors) else model.ops.xp.concatenate(vectors)
    shim_of(model).in_mode(is_train, model.attrs.get("dropout_rate"))

    def backprop(d_rows: Tensor) -> list[Doc]:
        return backprop_vectors(
            [torch2xp(part, ops=model.ops) for part in d_rows.split([len(v) for v in vectors])]
        )

    return xp2torch(joined, requires_grad=is_train), backprop
