"""Small encoders outside a pipeline."""

from collections.abc import Collection
from pathlib import Path

import safetensors.torch
from torch import nn

from finspacy.loading import blank
from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.weights import load_state

RELEASED_HEADS = ("fin_salience", "fin_clues", "fin_causal", "fin_forecast", "fin_uncertainty")


def load_encoder(path: Path) -> LstmEncoder:
    encoder = LstmEncoder(dropout=0.0)
    load_state(encoder, safetensors.torch.load_file(path))
    return encoder


def input_layers(component: str, saved: Collection[str]) -> list[str]:
    """The layers of a component's head that read the encoder's vectors, and are among the saved weights."""
    head = blank("en").create_pipe(component).head  # type: ignore[attr-defined]
    layers = [name for name, module in head.named_modules() if isinstance(module, nn.LazyLinear)]
    return [name for name in layers if f"{name}.weight" in saved]
