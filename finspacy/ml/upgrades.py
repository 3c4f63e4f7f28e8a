"""Lets today's heads load the weights that 0.2 saved."""

import torch
from torch import Tensor, nn


def zeros_where_missing(module: nn.Module, *names: str) -> None:
    """Weights without these load as zeros, which change no result."""
    module.register_load_state_dict_pre_hook(_FillZeros(names))


class _FillZeros:
    def __init__(self, names: tuple[str, ...]):
        self.names = names

    def __call__(self, module: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        ours = dict(module.named_parameters()) | dict(module.named_buffers())
        for name in self.names:
            state.setdefault(prefix + name, torch.zeros_like(ours[name]))
