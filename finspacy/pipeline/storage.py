"""Saves a pipeline's equal encoders once, in a folder beside those of its components."""

from collections.abc import Sequence
from pathlib import Path

from finspacy.errors import PipelineError
from finspacy.ml import weights
from finspacy.ml.shim import ModuleShim

ENCODERS = "fin_encoders"
HEAD, ENCODER_NAME, WHOLE_MODEL = "head.safetensors", "encoder.txt", "model"  # in a component's folder


def is_in_pipeline(folder: Path, exclude: Sequence[str]) -> bool:
    """Whether `nlp.to_disk` is saving the component. One that is saved alone keeps its encoder with it."""
    return "vocab" in exclude and (folder.parent / "config.cfg").is_file()


def has_shared_encoder(folder: Path) -> bool:
    return (folder / HEAD).is_file() and not (folder / WHOLE_MODEL).exists()


def save(folder: Path, head: ModuleShim, encoder: ModuleShim) -> None:
    file = folder.parent / ENCODERS / f"{encoder.fingerprint}.safetensors"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.with_suffix(".part").write_bytes(weights.to_bytes(encoder.module))
        file.with_suffix(".part").replace(file)
    (folder / HEAD).write_bytes(weights.to_bytes(head.module))
    (folder / ENCODER_NAME).write_text(file.name)
    # What an earlier pipeline left in this folder.
    (folder / WHOLE_MODEL).unlink(missing_ok=True)
    used = {path.read_text() for path in folder.parent.glob(f"*/{ENCODER_NAME}")}
    for unused in [path for path in file.parent.glob("*.safetensors") if path.name not in used]:
        unused.unlink()


def load(folder: Path, head: ModuleShim, encoder: ModuleShim | None) -> None:
    file = folder.parent / ENCODERS / Path((folder / ENCODER_NAME).read_text()).name
    if encoder is None:
        raise PipelineError(f"{folder} was saved with the small encoder, and this component has another")
    if not file.is_file():
        raise PipelineError(f"{file} is missing; copy the pipeline's whole folder")
    encoder.load(file)
    head.load(folder / HEAD)
