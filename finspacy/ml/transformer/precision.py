"""The number format that the encoder's matrix products use."""

from copy import deepcopy
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import nn

from finspacy.errors import PipelineError
from finspacy.ml.cpu import HAS_BFLOAT16

FORMATS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_copies: WeakKeyDictionary[nn.Module, dict[torch.dtype, nn.Module]] = WeakKeyDictionary()


def check_precision(precision: str) -> None:
    if precision not in ("auto", *FORMATS):
        raise PipelineError(f"precision is auto, {', '.join(FORMATS)}; not {precision!r}")


def number_format(precision: str, device: torch.device, learning: bool) -> torch.dtype:
    on_gpu = device.type == "cuda"
    chosen = FORMATS.get(precision) or _fastest(on_gpu)
    # Gradients vanish in float16. On a CPU, training in bfloat16 can be four times as fast, but its cache of
    # kernels grows by gigabytes, so it has to be asked for.
    can_learn = chosen == torch.bfloat16 and (on_gpu or precision == "bfloat16")
    return torch.float32 if learning and not can_learn else chosen


def _fastest(on_gpu: bool) -> torch.dtype:
    if on_gpu:
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if HAS_BFLOAT16 else torch.float32


def for_inference(network: nn.Module, dtype: torch.dtype) -> nn.Module:
    """A copy without dropout, whose linear layers are cast once. It shares all the other weights."""
    copies = _copies.setdefault(network, {})
    if dtype not in copies:
        replaced = {id(weight): weight for weight in network.parameters()}
        for layer in network.modules():
            if isinstance(layer, nn.Linear):
                replaced |= {id(w): nn.Parameter(w.detach().to(dtype), False) for w in layer.parameters()}
        fast: Any = deepcopy(network, replaced).eval()
        if dtype == torch.bfloat16 and fast.device.type == "cpu":
            # The fused attention gains nothing from a CPU's bfloat16; plain matrix products do.
            fast.config._attn_implementation = "eager"
        copies[dtype] = fast
    return copies[dtype]


def forget_copies(network: nn.Module) -> None:
    _copies.pop(network, None)
