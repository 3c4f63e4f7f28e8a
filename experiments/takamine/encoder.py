"""A frozen Hugging Face encoder, as the source of a baseline's vectors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from experiments.runs import Run, Settings
from experiments.tiny import build_tiny_encoder
from finspacy.ml.transformer.precision import for_inference, number_format
from finspacy.ml.transformer.wordpieces import frame, split
from finspacy.scorers import Bounds, overlap

TEXTS_PER_BATCH = 32
MAX_PIECES = 500


class FrozenEncoder:
    def __init__(self, run: Run, name: str):
        name = run.encoder or (build_tiny_encoder(run.folder) if run.settings is Settings.tiny else name)
        self.tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        self.precision = number_format("auto", network.device, learning=False)
        self.network = for_inference(network, self.precision)
        self.frame = frame(self.tokenizer, None, MAX_PIECES)

    def sentence_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """The mean of the last layer, as sentence-transformers pools it."""
        found = {i: states.mean(0) for i, states, _ in self._read(texts, layers=1)}
        return np.stack([found[i] for i in range(len(texts))])

    def span_vectors(self, texts: Sequence[str], spans: Sequence[Bounds]) -> np.ndarray:
        """The mean of the last four layers, over the wordpieces of each text's span."""
        found = {}
        for i, states, offsets in self._read(texts, layers=4):
            rows = [row for row, piece in enumerate(offsets) if overlap(piece, spans[i])]
            found[i] = states[len(self.frame.before) :][rows].mean(0)
        return np.stack([found[i] for i in range(len(texts))])

    def _read(self, texts: Sequence[str], layers: int) -> Iterator[tuple[int, np.ndarray, list]]:
        """Each text's index, states and offsets, shortest first, so that little is padding."""
        pieces = split(self.tokenizer, list(texts))
        ids = [[*self.frame.before, *text.ids[:MAX_PIECES], *self.frame.after] for text in pieces]
        order = sorted(range(len(texts)), key=lambda i: len(ids[i]))
        for first in range(0, len(order), TEXTS_PER_BATCH):
            batch = order[first : first + TEXTS_PER_BATCH]
            inputs = self.tokenizer.pad({"input_ids": [ids[i] for i in batch]}, return_tensors="pt")
            with torch.no_grad(), torch.autocast("cpu", self.precision, self.precision != torch.float32):
                hidden = self.network(**inputs, output_hidden_states=True).hidden_states
            for i, states in zip(batch, torch.stack(hidden[-layers:]).float().mean(0).numpy(), strict=True):
                yield i, states[: len(ids[i])], pieces[i].offsets
