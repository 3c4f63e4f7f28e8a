"""fin_transformer: runs the encoder once for all the heads, and leaves nothing on the Docs."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer
from thinc.types import Floats2d

from finspacy.errors import PipelineError
from finspacy.ml.transformer.encoder import TransformerEncoder
from finspacy.ml.transformer.listener import NO_ENCODER, Listener
from finspacy.pipeline.base import annotated, batches_of


class VectorCache:
    """Which Docs have been encoded, and the vectors of each thread's latest batch."""

    def __init__(self) -> None:
        self.passed: WeakSet[Doc] = WeakSet()
        self.latest = threading.local()

    def __reduce__(self) -> tuple[type, tuple]:
        return VectorCache, ()


class TrainingBatch:
    """Gathers the gradients of however many heads send one."""

    def __init__(self, model: TransformerEncoder, docs: list[Doc]):
        self.docs, self.xp = docs, model.ops.xp
        self.vectors, self.backprop = model.begin_update(docs)
        self.gradient: Any = None

    def add_gradient(self, d_vectors: list[Floats2d]) -> list[Doc]:
        joined = self.xp.concatenate(d_vectors)
        self.gradient = joined if self.gradient is None else self.gradient + joined
        return []


class SharedTransformer(Tok2Vec):
    model: TransformerEncoder

    def __init__(self, nlp: Language, name: str, model: Model):
        super().__init__(nlp.vocab, model, name)
        self.cache = VectorCache()
        self.batch: TrainingBatch | None = None

    def find_listeners(self, component: Any) -> None:
        model = getattr(component, "model", None)
        for layer in model.walk() if isinstance(model, Model) else ():
            if isinstance(layer, Listener):
                layer.linked = self
                self.add_listener(layer, component.name)  # type: ignore[arg-type]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # Ending where the heads' batches end, so that they finish with these Docs before more are read.
        for docs in batches_of(stream, batch_size):
            yield from annotated(self, docs)

    def predict(self, docs: Iterable[Doc]) -> list[Floats2d]:
        return self.model.predict(list(docs))

    def set_annotations(self, docs: Sequence[Doc], vectors: list[Floats2d]) -> None:
        self.cache.passed.update(docs)
        self.cache.latest.vectors = WeakKeyDictionary(zip(docs, vectors, strict=True))

    def vectors_of(self, docs: list[Doc]) -> list[Floats2d]:
        if not all(doc in self.cache.passed for doc in docs):
            raise PipelineError(NO_ENCODER)
        known = getattr(self.cache.latest, "vectors", {})
        # A component in between may have read far ahead, or merged tokens.
        if not all(doc in known and len(known[doc]) == len(doc) for doc in docs):
            self.set_annotations(docs, self.predict(docs))
        return [self.cache.latest.vectors[doc] for doc in docs]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """The heads compute the losses. The encoder keeps the dropout that it was pretrained with."""
        self._backprop()
        self.batch = TrainingBatch(self.model, [example.predicted for example in examples])
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self._backprop()
        self.model.finish_update(sgd)

    def _backprop(self) -> None:
        if self.batch and self.batch.gradient is not None:
            self.batch.backprop([self.batch.gradient])
            self.batch = None

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Loads the pretrained encoder, unless one is already loaded."""
        self.model.initialize()
