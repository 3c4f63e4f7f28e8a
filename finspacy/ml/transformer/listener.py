"""The layer through which a head gets the shared transformer's vectors."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from finspacy.errors import PipelineError

NO_ENCODER = "fin_transformer has not read this Doc; it must be enabled, and come before the other components"


class Listener(Model[list[Doc], list[Floats2d]]):
    def __init__(self) -> None:
        super().__init__("finspacy_listener", _forward, init=_init)
        self.linked: Any = None  # set by the fin_transformer that comes before

    @property
    def upstream(self) -> Any:
        if self.linked is None:
            raise PipelineError(NO_ENCODER)
        return self.linked


def _init(model: Listener, X: list[Doc], Y: object = None) -> None:
    model.upstream.set_annotations(X, model.upstream.predict(X))


def _forward(model: Listener, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    batch = model.upstream.batch
    if is_train and batch and batch.docs == docs:
        return batch.vectors, batch.add_gradient
    return model.upstream.vectors_of(docs), list
