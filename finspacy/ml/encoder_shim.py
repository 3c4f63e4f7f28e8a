"""Each component has an encoder of its own, but while their weights are equal only one is built and run."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import safetensors.torch
import torch
from thinc.util import get_torch_default_device
from torch import Tensor, nn

from finspacy.ml import weights
from finspacy.ml.shim import ModuleShim


@dataclass
class WeightsFile:
    state: dict[str, Tensor]
    fingerprint: str


_files: WeakValueDictionary[tuple, WeightsFile] = WeakValueDictionary()  # those that an encoder holds
_building = threading.RLock()


class EncoderShim(ModuleShim):
    """Builds its module on first use. `source` says where it gets its first weights."""

    _built: nn.Module | None

    def __init__(self, build: Callable[[], nn.Module], rate: float, source: str | None):
        super().__init__(None, rate)
        self.source = source
        self._build, self._device = build, get_torch_default_device()
        self._file: WeightsFile | None = None

    @property
    def _model(self) -> Any:
        if self._built is None:
            # Its first use may be a prediction, whose tensors could never be trained.
            with _building, torch.inference_mode(False):
                if self._built is None:
                    module = self._build().to(self._device).eval()
                    if self._file:
                        weights.load_state(module, self._file.state)
                    self._built = module
        return self._built

    @_model.setter
    def _model(self, module: Any) -> None:
        self._built = module

    @torch.inference_mode(False)
    def load(self, path: Path) -> None:
        """A file that another encoder has loaded is neither read nor hashed again."""
        details = path.stat()
        key = path.resolve(), details.st_ino, details.st_size, details.st_mtime_ns
        if self._built is None and (file := _files.get(key)):
            self._file, self.fingerprint, self.has_weights = file, file.fingerprint, True
        else:
            state = safetensors.torch.load(path.read_bytes())
            self._load(state, path)
            self._file = _files[key] = WeightsFile(state, self.fingerprint)

    def load_source(self, lang: str) -> None:
        """Load the first weights, unless it has some already or is to start from random ones."""
        if self.source not in (None, weights.RANDOM) and not self.has_weights:
            shipped = self.source in (weights.SHIPPED, weights.DEFAULT_WEIGHTS)
            self.load(
                weights.pretrained_file(weights.SHIPPED, lang, "encoder") if shipped else Path(self.source)
            )
