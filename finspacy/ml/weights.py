"""Weights as safetensors, never pickle."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from finspacy.errors import PipelineError

SHIPPED = "shipped"
DEFAULT_WEIGHTS = "default"  # of a small encoder whose `weights` are not set
RANDOM = "random"
MODELS = Path(__file__).parent.parent / "models"


def pretrained_file(pretrained: str, lang: str, part: str) -> Path:
    """`pretrained` is "shipped", or a folder that the `train` step wrote."""
    path = (MODELS / lang if pretrained == SHIPPED else Path(pretrained)) / f"{part}.safetensors"
    if not path.is_file():
        setting = 'weights = "random", or pretrained = null' if part == "encoder" else "pretrained = null"
        raise PipelineError(f"no {pretrained} weights of {part} for {lang!r}; train it, with {setting}")
    return path


def to_bytes(module: nn.Module, half: bool = False) -> bytes:
    """Without `half`, a tensor is stored in half precision only if that loses nothing."""
    state = {name: tensor.detach().cpu().clone() for name, tensor in module.state_dict().items()}
    for name, tensor in state.items():
        if tensor.is_floating_point() and (half or torch.equal(tensor.half().to(tensor.dtype), tensor)):
            state[name] = tensor.half()
    return safetensors.torch.save(state)


def load_state(module: nn.Module, state: Mapping[str, Tensor]) -> None:
    device = next(module.parameters()).device
    for name, buffer in list(module.named_buffers(recurse=False)):
        # A word table's size is known only from its weights. It never changes, so it can be shared.
        if name in state:
            setattr(module, name, state[name].to(device, buffer.dtype))
    module.load_state_dict(state)


def from_bytes(module: nn.Module, data: bytes, device: torch.device) -> nn.Module:
    load_state(module.to(device), safetensors.torch.load(data))
    return module


def save_half(module: nn.Module, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_bytes(module, half=True))
