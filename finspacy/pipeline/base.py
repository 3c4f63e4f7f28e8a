"""What the trainable components share: pretrained weights, batching, and the training step."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from torch import Tensor

from finspacy.errors import PipelineError
from finspacy.ml import small_encoder
from finspacy.ml.cpu import one_thread
from finspacy.ml.layout import Layout, find_sentences
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import pretrained_file

TOKENS_A_BATCH = 32_000  # enough sentences to sort into groups of like length
_loading = threading.Lock()


class HeadPipe(TrainablePipe):
    """A head over an encoder. Subclasses give `read`, `write` and `loss`."""

    factory: ClassVar[str]
    gold_keys: ClassVar[tuple[str, ...]]  # a reference Doc with none of these teaches nothing

    def __init__(
        self, vocab: Vocab, model: Model, name: str, pretrained: str | None, scorer: Callable | None
    ):
        super().__init__(vocab, model, name, trained=False, lang=vocab.lang)
        self.scorer = scorer
        # Loaded on first use, so that `from_disk` never depends on them.
        self.pretrained = pretrained

    @property
    def head(self) -> Any:
        return shim_of(self.model).module

    def read(self, rows: Tensor, layout: Layout) -> list[Any]:
        """A result for each Doc of a batch that has sentences."""
        raise NotImplementedError

    def write(self, doc: Doc, result: Any) -> None:
        """Annotate a Doc. The result is None where it has no sentence."""
        raise NotImplementedError

    def loss(self, rows: Tensor, layout: Layout, references: list[Doc]) -> Tensor:
        raise NotImplementedError

    def load_pretrained(self) -> None:
        with _loading:
            if self.cfg["trained"] or self.pretrained is None:
                return
            encoder = self.model.get_ref("tok2vec")
            if encoder.name != small_encoder.NAME:
                raise PipelineError(
                    f"{self.name}: pretrained weights fit only the small encoder; set pretrained to null"
                )
            shim_of(encoder).load(pretrained_file(self.pretrained, self.vocab.lang, "encoder"))
            shim_of(self.model).load(pretrained_file(self.pretrained, self.vocab.lang, self.factory))
            self.cfg["trained"] = True

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        self.load_pretrained()
        if not self.cfg["trained"]:
            raise PipelineError(f"{self.name} has no weights; train it, or leave out `pretrained = null`")
        docs = list(docs)
        if docs and docs[0].lang_ != self.cfg["lang"]:
            raise PipelineError(f"{self.name} was trained for {self.cfg['lang']!r}, not {docs[0].lang_!r}")
        layout = Layout(docs)
        if not len(layout.starts):
            return [None] * len(docs)
        with torch.inference_mode(), one_thread():
            results = self.read(self.model.predict(docs), layout)
        return [
            result if count else None for result, count in zip(results, layout.sentence_counts, strict=True)
        ]

    def set_annotations(self, docs: Iterable[Doc], results: list[Any]) -> None:
        for doc, result in zip(docs, results, strict=True):
            self.write(doc, result)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches_of(stream, batch_size):
            yield from annotated(self, docs)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        self.load_pretrained()
        examples = list(examples)
        taught = np.array([self.has_labels(example) for example in examples], dtype=bool)
        # A shared encoder waits for every listener's gradient, even one of zeros.
        if not taught.any() and self.model.get_ref("tok2vec").name == small_encoder.NAME:
            return losses
        rows, backprop = self.model.begin_update([example.predicted for example in examples])
        self.cfg["trained"] = True
        if taught.any():
            chosen = [example for example, teaches in zip(examples, taught, strict=True) if teaches]
            tokens = np.flatnonzero(taught.repeat([len(example.predicted) for example in examples]))
            layout = Layout([example.predicted for example in chosen])
            theirs = rows.index_select(0, torch.as_tensor(tokens, device=rows.device))
            loss = self.loss(theirs, layout, [example.reference for example in chosen])
            loss.backward()
            losses[self.name] += loss.item()
        backprop(torch.zeros_like(rows) if rows.grad is None else rows.grad)
        if sgd:
            self.finish_update(sgd)
        return losses

    def has_labels(self, example: Example) -> bool:
        gold = example.reference
        has_labels = any(
            key in gold.user_data or key in gold.cats or key in gold.spans for key in self.gold_keys
        )
        return has_labels and bool(find_sentences(example.predicted))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Keeps weights that are there, so that training another component does not wipe them."""
        self.load_pretrained()
        if not self.cfg["trained"]:
            self.model.initialize(X=[example.predicted for example in islice(get_examples(), 2)])

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        self.load_pretrained()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self.load_pretrained()
        super().to_disk(path, exclude=exclude)


def annotated(pipe: TrainablePipe, docs: list[Doc]) -> Iterator[Doc]:
    """A batch that fails is read again one by one, so that the error handler gets only the Doc at fault."""
    try:
        pipe.set_annotations(docs, pipe.predict(docs))
    except Exception as error:
        if len(docs) == 1:
            pipe.get_error_handler()(pipe.name, pipe, docs, error)
            return
    else:
        yield from docs
        return
    for doc in docs:
        yield from annotated(pipe, [doc])


def batches_of(stream: Iterable[Doc], most_docs: int) -> Iterator[list[Doc]]:
    """Never reads ahead, so that all our components see a batch before the encoder reads the next."""
    batch, tokens = [], 0
    for doc in stream:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= most_docs or tokens >= TOKENS_A_BATCH:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
