"""The `assemble` and `package` steps: from heads that listen to one encoder, to standalone components."""

import shutil
from pathlib import Path
from typing import Any

import spacy

from finspacy.loading import DEFAULT_PIPES, blank
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import save_half
from finspacy.training.calibration import calibrate
from finspacy.training.corpus import Corpus


def assemble(trained: Path, dev: Path, output: Path) -> None:
    """Calibrate on DEV. Write OUTPUT/weights, for `pretrained`, and OUTPUT/pipeline, for `finspacy.load`."""
    source: Any = spacy.load(trained)
    weights = output / "weights"
    save_half(shim_of(source.get_pipe("tok2vec").model).module, weights / "encoder.safetensors")
    nlp = blank(source.vocab.lang)
    nlp.add_pipe(DEFAULT_PIPES[0])
    examples = list(Corpus(str(dev), mix=None)(nlp))
    for name in DEFAULT_PIPES[1:]:
        save_half(source.get_pipe(name).head, weights / f"{name}.safetensors")
        pipe: Any = nlp.add_pipe(name, config={"pretrained": str(weights)})
        pipe.load_pretrained()
        calibrate(pipe, examples)
        save_half(pipe.head, weights / f"{name}.safetensors")
    nlp.to_disk(output / "pipeline")


def package(weights: Path, models: Path) -> None:
    """Copy WEIGHTS to the package's folder for the language, beside its card."""
    shutil.copytree(weights, models, dirs_exist_ok=True)
