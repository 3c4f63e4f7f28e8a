"""How our torch modules sit inside thinc models."""

import hashlib
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import safetensors.torch
from thinc.api import Model, Optimizer, PyTorchShim
from torch import nn

from finspacy.ml import weights


class ModuleShim(PyTorchShim):
    """`rate` scales the optimizer's learning rate: a pretrained encoder needs less than a new head."""

    def __init__(self, module: nn.Module, rate: float = 1.0):
        super().__init__(
            module.eval(), serialize_model=weights.to_bytes, deserialize_model=weights.from_bytes
        )
        self.rate = rate

    @property
    def module(self) -> Any:
        return self._model

    def in_mode(self, training: bool, dropout: float | None = None) -> Any:
        """The module. Setting its mode visits every layer, which a short note would feel."""
        if training and dropout is not None:
            for layer in self.module.modules():
                if isinstance(layer, nn.Dropout):
                    layer.p = dropout
        return self.module if self.module.training == training else self.module.train(training)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same weights."""
        digest = hashlib.sha256()
        for tensor in self.module.state_dict().values():
            digest.update(tensor.cpu().numpy().data)
        return digest.hexdigest()[:16]

    def load(self, path: Path) -> None:
        weights.load_state(self.module, safetensors.torch.load_file(path))
        self._changed()

    def from_bytes(self, bytes_data: bytes) -> "ModuleShim":
        self._changed()
        return super().from_bytes(bytes_data)

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(partial(optimizer, lr_scale=self.rate))  # type: ignore[arg-type]
        # Zeros would let the optimizer's momentum go on moving weights that nothing trains.
        self.module.zero_grad(set_to_none=True)
        self._changed()

    def _changed(self) -> None:
        vars(self).pop("fingerprint", None)


def shim_of(model: Model) -> ModuleShim:
    return model.shims[0]  # type: ignore[return-value]
