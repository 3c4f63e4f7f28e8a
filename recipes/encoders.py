"""Small encoders outside a pipeline."""

from pathlib import Path

import safetensors.torch

from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.weights import load_state


def load_encoder(path: Path, dropout: float = 0.0) -> LstmEncoder:
    """An encoder of the width and depth that its weights have."""
    state = safetensors.torch.load_file(path)
    depth = len({name.split(".")[1] for name in state if name.startswith("lstms.")})
    encoder = LstmEncoder(len(state["mix.bias"]), depth, dropout)
    load_state(encoder, state)
    return encoder
