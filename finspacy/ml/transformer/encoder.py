"""A Hugging Face encoder as a thinc layer. spacy-transformers loads and saves it; we feed it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy_transformers.layers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Model, Optimizer, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils import parameters_to_vector

from finspacy.errors import PipelineError
from finspacy.ml.cpu import after_fork
from finspacy.ml.layers import pick, ranges, to_device_of
from finspacy.ml.shim import ModuleShim, shim_of
from finspacy.ml.transformer.precision import check_precision, for_inference, forget_copies, number_format
from finspacy.ml.transformer.windows import MARK_ROWS, Window, Windows

MARK_WIDTH = 64
MARK_SCALE = 4  # lets the embeddings grow from zero to the scale of the encoder's output in a short run
SHORTEST_WINDOW = 16
PIECES_ON_CPU, PIECES_ON_GPU = 512, 16_384  # in one batch
PADDING_STEP = 8  # fewer shapes, so fewer kernels to compile and keep
# Not cuDNN's, which is planned anew for each shape of batch.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TransformerEncoder(Model[list[Doc], list[Floats2d]]):
    """A token's vector is the mean of its wordpieces', joined with embeddings of `Windows.marks`."""

    def __init__(self, name: str, window: int, precision: str, rate: float):
        check_precision(precision)
        if window < SHORTEST_WINDOW:
            raise PipelineError(f"window is {window} wordpieces; it must be at least {SHORTEST_WINDOW}")
        self.window, self.precision, self.rate = window, precision, rate
        self.source = TransformerModel(name, get_doc_spans, {}, {}, grad_scaler_config={})
        marks = nn.EmbeddingBag(MARK_ROWS, MARK_WIDTH, mode="sum")
        nn.init.zeros_(marks.weight)
        super().__init__(
            "finspacy_transformer", _forward, init=_init, layers=[self.source], shims=[ModuleShim(marks)]
        )

    def windows(self, docs: Sequence[Doc], questions: Sequence[str] | None = None) -> Windows:
        if self.source.transformer is None:
            raise PipelineError(
                "the transformer has no weights; train the pipeline, or call nlp.initialize()"
            )
        return Windows(self.source.tokenizer, docs, questions, self._window_size)

    @property
    def _window_size(self) -> int:
        # RoBERTa keeps two positions for padding.
        positions = getattr(self.source.transformer.config, "max_position_embeddings", self.window + 2) - 2
        return min(self.window, positions)

    def encode(self, docs: Sequence[Doc], questions: Sequence[str] | None, learning: bool) -> Tensor:
        """[token, width]. With `questions`, each Doc is read together with its own."""
        after_fork()
        windows = self.windows(docs, questions)
        network = self.source.transformer
        dtype = number_format(self.precision, network.device, learning)
        if learning:
            # The word table is most of a multilingual encoder, and a few thousand documents teach it little.
            network.train().get_input_embeddings().requires_grad_(False)
        else:
            network = for_inference(network, dtype)
        with torch.set_grad_enabled(learning):
            pieces = self._read(network, windows, dtype)
            touched = to_device_of(ranges(windows.firsts, windows.counts), pieces)
            offsets = to_device_of(np.cumsum(windows.counts) - windows.counts, pieces)
            means = nn.functional.embedding_bag(touched, pieces, offsets, mode="mean")
            return self.with_marks(means, windows)

    def _read(self, network: Any, windows: Windows, dtype: torch.dtype) -> Tensor:
        """[wordpiece, encoder width]."""
        device = network.device.type
        pieces = torch.zeros(windows.piece_count, network.config.hidden_size, device=network.device)
        for batch in windows.batches(PIECES_ON_GPU if device == "cuda" else PIECES_ON_CPU):
            inputs = {name: to_device_of(array, pieces) for name, array in self._padded(batch).items()}
            with torch.autocast(device, dtype, enabled=dtype != torch.float32), sdpa_kernel(ATTENTION):
                states = network(**inputs).last_hidden_state
            skipped, firsts, lengths = np.array([(len(w.frame.before), w.first, len(w.ids)) for w in batch]).T
            own = ranges(np.arange(len(batch)) * states.shape[1] + skipped, lengths)
            places = to_device_of(ranges(firsts, lengths), pieces)
            pieces.index_copy_(0, places, pick(states.flatten(0, 1), own).float())
        return pieces

    def with_marks(self, rows: Tensor, windows: Windows) -> Tensor:
        """From [token, encoder width] to [token, encoder width + MARK_WIDTH]."""
        return torch.cat([rows, MARK_SCALE * shim_of(self).module(to_device_of(windows.marks, rows))], 1)

    def _padded(self, batch: list[Window]) -> dict[str, np.ndarray]:
        width = min(batch[0].size + -batch[0].size % PADDING_STEP, self._window_size)
        ids = np.full((len(batch), width), self.source.tokenizer.pad_token_id or 0, dtype=np.int64)
        mask, types = np.zeros_like(ids), np.zeros_like(ids)
        for row, window in enumerate(batch):
            before, after, segments = window.frame
            ids[row, : window.size] = before + window.ids + after
            mask[row, : window.size] = 1
            if segments:
                types[row, : window.size] = segments + segments[-1:] * (window.size - len(segments))
        return {"input_ids": ids, "attention_mask": mask} | ({"token_type_ids": types} if types.any() else {})

    def by_doc(self, rows: Tensor, docs: Sequence[Doc]) -> list[Floats2d]:
        ends = np.cumsum([len(doc) for doc in docs])
        return self.ops.xp.split(torch2xp(rows.detach(), ops=self.ops), ends[:-1].tolist())

    def finish_update(self, optimizer: Optimizer) -> None:
        # As one array: thinc's step for each of 200 takes a GPU longer than the gradient does. The gradient
        # is then clipped by its whole norm, as in BERT.
        if taught := [w for w in self.source.transformer.parameters() if w.grad is not None]:
            weights: Any = torch2xp(parameters_to_vector(w.data for w in taught), ops=self.ops)
            gradient: Any = torch2xp(parameters_to_vector(w.grad for w in taught), ops=self.ops)
            key = self.id, f"{len(weights)} weights"
            updated = xp2torch(optimizer(key, weights, gradient, lr_scale=self.rate)[0])
            for weight, part in zip(taught, updated.split([w.numel() for w in taught]), strict=True):
                weight.data.copy_(part.view_as(weight))
                weight.grad = None
        shim_of(self).finish_update(optimizer)
        forget_copies(self.source.transformer)


def _init(model: TransformerEncoder, X: object = None, Y: object = None) -> None:
    try:
        model.source.initialize()
    except (OSError, ImportError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise PipelineError(f"cannot load the encoder {model.source.attrs['name']}: {reason}") from error
    model.source.transformer.float()


def _forward(model: TransformerEncoder, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    rows = model.encode(docs, None, is_train)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        rows.backward(xp2torch(model.ops.xp.concatenate(d_vectors)))
        return []

    return model.by_doc(rows, docs), backprop
