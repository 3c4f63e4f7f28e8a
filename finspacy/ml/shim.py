"""How our torch modules sit inside thinc models."""

import hashlib
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import safetensors.torch
from thinc.api import Model, Optimizer, PyTorchShim
from torch import Tensor, nn

from finspacy.errors import PipelineError
from finspacy.ml import weights
from finspacy.ml.bilstm import forget_packed_weights
from finspacy.ml.cpu import after_fork


class ModuleShim(PyTorchShim):
    """`rate` scales the optimizer's learning rate: a pretrained encoder needs less than a new head."""

    def __init__(self, module: nn.Module | None, rate: float = 1.0):
        super().__init__(
            None if module is None else module.eval(),
            serialize_model=weights.to_bytes,
            deserialize_model=weights.from_bytes,
        )
        self.rate = rate
        self.has_weights = False  # that were loaded or learnt

    @property
    def module(self) -> Any:
        return self._model

    def in_mode(self, training: bool, dropout: float | None = None) -> Any:
        """The module. Setting its mode visits every layer, which a short note would feel."""
        after_fork()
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
        self._load(safetensors.torch.load_file(path), path)

    def _load(self, state: dict[str, Tensor], path: Path) -> None:
        after_fork()
        try:
            weights.load_state(self.module, state)
        except (RuntimeError, KeyError) as error:
            detail = " ".join(str(error).splitlines()[1:2] or [str(error)]).strip()[:200]
            raise PipelineError(f"the weights {path} do not fit the model's settings: {detail}") from None
        self._changed()

    def from_bytes(self, bytes_data: bytes) -> "ModuleShim":
        self._changed()
        return super().from_bytes(bytes_data)

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.rate:  # frozen, and so still equal to the encoder that it shares its pass with
            return
        super().finish_update(partial(optimizer, lr_scale=self.rate))  # type: ignore[arg-type]
        # Zeros would let the optimizer's momentum go on moving weights that nothing trains.
        self.module.zero_grad(set_to_none=True)
        self._changed()

    def _changed(self) -> None:
        self.has_weights = True
        vars(self).pop("fingerprint", None)
        forget_packed_weights(self.module)


def shim_of(model: Model) -> Any:
    return model.shims[0]
