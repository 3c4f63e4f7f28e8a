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
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from torch import Tensor

from finspacy.annotations import NOT_ANALYSED, Labels, find_sentences, get_labels, results_of
from finspacy.errors import InputError, PipelineError
from finspacy.lang import rules_for
from finspacy.ml import small_encoder
from finspacy.ml.cpu import one_thread
from finspacy.ml.layout import Layout
from finspacy.ml.layout_cache import layout_of
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import DEFAULT_WEIGHTS, pretrained_file
from finspacy.pipeline import storage
from finspacy.scorers import with_table

TOKENS_PER_BATCH = 32_000  # enough sentences to sort into groups of like length
_loading = threading.Lock()


class HeadPipe(TrainablePipe):
    """A head over an encoder. Subclasses give `read`, `write` and `loss`.

    In those, `rows` is [token, width]: the encoder's vectors for all the Docs of a batch, one after another.
    `layout` says where the Docs and their sentences lie in it.
    """

    factory: ClassVar[str]
    label_keys: ClassVar[tuple[str, ...]]  # a reference with none of these Labels teaches nothing
    label_names: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        pretrained: str | None,
        scorer: Callable | None,
        **settings: Any,
    ):
        """Each setting becomes an attribute. The pipeline's config saves them, so `from_disk` leaves them."""
        rules_for(vocab.lang)  # refuses a language that has none
        super().__init__(vocab, model, name, trained=False, lang=vocab.lang)
        self.scorer = scorer
        # Loaded on first use, so that `from_disk` never depends on them.
        self.pretrained = pretrained
        self._in_training = False
        if self.own_encoder and self.own_encoder.source == DEFAULT_WEIGHTS:
            self.own_encoder.source = None  # `pretrained` decides
        for key, value in settings.items():
            if key.endswith("threshold") and not 0 <= value <= 1:
                raise PipelineError(f"{name}: {key} is a probability from 0 to 1, not {value}")
            setattr(self, key, value)

    @property
    def head(self) -> Any:
        """The torch module."""
        return shim_of(self.model).module

    @property
    def own_encoder(self) -> Any:
        """The shim of its small encoder, or None if it reads another kind or another component's."""
        encoder = self.model.get_ref("tok2vec")
        return shim_of(encoder) if encoder.name == small_encoder.NAME else None

    @property
    def transformer(self) -> Any:
        """The fin_transformer that it reads, or None."""
        return getattr(self.model.get_ref("tok2vec"), "linked", None)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.label_names

    def read(self, rows: Tensor, layout: Layout) -> Sequence[Any]:
        """A result for each Doc. The batch has at least one sentence."""
        raise NotImplementedError

    def write(self, doc: Doc, result: Any) -> None:
        """Annotate a Doc. The result is None where it has no sentence."""
        raise NotImplementedError

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        """The sum over the batch. Each Doc has a sentence, and at least one of `label_keys`."""
        raise NotImplementedError

    def load_pretrained(self) -> None:
        if self.cfg["trained"]:
            return
        with _loading:
            if self.cfg["trained"] or self.pretrained is None:
                return
            if not self.own_encoder:
                raise PipelineError(
                    f"{self.name}: pretrained weights fit only the small encoder; set pretrained to null"
                )
            self.own_encoder.load(pretrained_file(self.pretrained, self.vocab.lang, "encoder"))
            self._load_head(self.pretrained)

    def _load_head(self, pretrained: str) -> None:
        shim_of(self.model).load(pretrained_file(pretrained, self.vocab.lang, self.factory))
        self.cfg["trained"] = True

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        self.load_pretrained()
        if not self.cfg["trained"] and not self._in_training:
            raise PipelineError(
                f"{self.name} has no weights; train it on labels such as {self.label_keys[0]!r}"
            )
        docs = list(docs)
        if docs and docs[0].lang_ != self.cfg["lang"]:
            raise PipelineError(f"{self.name} was trained for {self.cfg['lang']!r}, not {docs[0].lang_!r}")
        layout = layout_of(docs)
        if not len(layout.starts):
            return [None] * len(docs)
        with torch.inference_mode(), one_thread():
            results = self.read(self.model.predict(docs), layout)
        counts = layout.sentence_counts.tolist()
        return [result if count else None for result, count in zip(results, counts, strict=True)]

    def set_annotations(self, docs: Iterable[Doc], results: list[Any]) -> None:
        for doc, result in zip(docs, results, strict=True):
            if NOT_ANALYSED not in results_of(doc):
                self.write(doc, result)

    def __call__(self, doc: Doc) -> Doc:
        return refuse_if_not_analysed(super().__call__(doc))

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
        validate_examples(examples, f"{type(self).__name__}.update")
        set_dropout_rate(self.model, drop)
        self._in_training = True  # spaCy's loop scores every component, even before one has met a label
        taught = np.array([self.has_labels(example) for example in examples], dtype=bool)
        # A shared encoder waits for every listener's gradient, even one of zeros.
        if not taught.any() and self.own_encoder:
            return losses
        rows, backprop = self.model.begin_update([example.predicted for example in examples])
        if taught.any():
            self.cfg["trained"] = True
            chosen = [example for example, teaches in zip(examples, taught, strict=True) if teaches]
            tokens = np.flatnonzero(taught.repeat([len(example.predicted) for example in examples]))
            docs = [example.predicted for example in chosen]
            layout = layout_of(docs) if taught.all() else Layout(docs)
            theirs = rows.index_select(0, torch.as_tensor(tokens, device=rows.device))
            loss = self.loss(theirs, layout, [get_labels(example.reference) for example in chosen])
            loss.backward()
            losses[self.name] += loss.item()
        backprop(torch.zeros_like(rows) if rows.grad is None else rows.grad)
        if sgd:
            self.finish_update(sgd)
        return losses

    def has_labels(self, example: Example) -> bool:
        labels = get_labels(example.reference)
        return any(key in labels for key in self.label_keys) and bool(find_sentences(example.predicted))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Keeps weights that are there, so that training another component does not wipe them."""
        if not self.cfg["trained"] and nlp and (upstream := self._upstream_small_encoder(nlp)):
            # The encoder's weights set its width, whatever the config says.
            width = nlp.get_pipe_config(self.name)["model"]["tok2vec"]["width"] = upstream.get_dim("nO")
            self.model.get_ref("tok2vec").set_dim("nO", width, force=True)
            if self.pretrained:
                self._load_head(self.pretrained)
        self.load_pretrained()
        if not self.cfg["trained"]:
            self.model.initialize(X=[example.predicted for example in islice(get_examples(), 2)])

    def _upstream_small_encoder(self, nlp: Language) -> Model | None:
        """That of the `tok2vec` component that it listens to."""
        pipes: list[Any] = [
            p for _, p in nlp.components if self.name in getattr(p, "listening_components", ())
        ]
        return next((pipe.model for pipe in pipes if pipe.model.name == small_encoder.NAME), None)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        return with_table(super().score(examples, **settings), examples)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        self.load_pretrained()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self.load_pretrained()
        shares = self.own_encoder and "model" not in exclude and storage.is_in_pipeline(Path(path), exclude)
        super().to_disk(path, exclude=[*exclude, "model"] if shares else exclude)
        if shares:
            storage.save(Path(path), shim_of(self.model), self.own_encoder)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "HeadPipe":
        if "model" not in exclude and storage.has_shared_encoder(Path(path)):
            storage.load(Path(path), shim_of(self.model), self.own_encoder)
            exclude = [*exclude, "model"]
        return super().from_disk(path, exclude=exclude)


def refuse_if_not_analysed(doc: Doc) -> Doc:
    """For `nlp(text)`. In a stream, the Doc is only marked, so that the other texts are still analysed."""
    if reason := results_of(doc).get(NOT_ANALYSED):
        raise InputError(reason)
    return doc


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
        if len(batch) >= most_docs or tokens >= TOKENS_PER_BATCH:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
