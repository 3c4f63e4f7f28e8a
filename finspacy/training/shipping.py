"""The `assemble` and `package` steps: from heads that listen to one encoder, to standalone components."""

import shutil
from pathlib import Path

import spacy

from finspacy.loading import DEFAULT_PIPES, blank
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import save_half


def assemble(trained: Path, output: Path) -> None:
    """Write OUTPUT/weights, for the `pretrained` setting, and OUTPUT/pipeline, for `finspacy.load`."""
    source = spacy.load(trained)
    weights = output / "weights"
    save_half(shim_of(source.get_pipe("tok2vec").model).module, weights / "encoder.safetensors")  # type: ignore[attr-defined]
    nlp = blank(source.vocab.lang)
    nlp.add_pipe(DEFAULT_PIPES[0])
    for name in DEFAULT_PIPES[1:]:
        save_half(source.get_pipe(name).head, weights / f"{name}.safetensors")  # type: ignore[attr-defined]
        nlp.add_pipe(name, config={"pretrained": str(weights)})
    nlp.to_disk(output / "pipeline")


def package(weights: Path, models: Path) -> None:
    """Copy WEIGHTS to the package's folder for the language, beside its card."""
    shutil.copytree(weights, models, dirs_exist_ok=True)
