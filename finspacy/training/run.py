"""The one training path, for both tiers: spaCy's loop on a config, then calibration, then saving."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from spacy.language import Language
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import load_config, resolve_dot_names
from thinc.api import Config

import finspacy
from finspacy.errors import PipelineError
from finspacy.ml import small_encoder
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import save_half
from finspacy.pipeline.base import HeadPipe
from finspacy.training.calibration import calibrate


def train_config(path: Path, output: Path, overrides: dict[str, Any], steps: int | None, gpu_id: int) -> None:
    """Train a config's pipeline. See `assemble` for what is written, besides OUTPUT/checkpoints."""
    nlp = init_nlp(with_steps(load_config(path, overrides), steps), use_gpu=gpu_id)
    fit(nlp, output / "checkpoints", gpu_id)
    assemble(nlp, output)


def with_steps(config: Config, steps: int | None) -> Config:
    """With this many steps, a warm-up that fits in them, and a checkpoint at the last."""
    training = config["training"]
    steps = training["max_steps"] = steps or training.get("max_steps", 0)
    if steps:
        least = min(training.get("eval_frequency", 200), steps)
        training["eval_frequency"] = next(every for every in range(least, steps + 1) if steps % every == 0)
        rate = training.get("optimizer", {}).get("learn_rate")
        if isinstance(rate, dict) and isinstance(rate.get("warmup_steps"), int):
            rate["warmup_steps"] = max(1, min(rate["warmup_steps"], steps // 10))
            rate["total_steps"] = steps + 1  # spaCy counts from 0
    return config


def fit(nlp: Language, checkpoints: Path, gpu_id: int = -1, out: Any = None, log: Any = None) -> None:
    """Run spaCy's loop on the pipeline's own config, and keep the weights that score best on dev."""
    checkpoints.mkdir(parents=True, exist_ok=True)
    loop.train(nlp, checkpoints, use_gpu=gpu_id, stdout=out or sys.stdout, stderr=log or sys.stderr)
    start_from(checkpoints / loop.DIR_MODEL_BEST, nlp)


def start_from(path: str | Path | None, nlp: Language) -> Language:
    """Take the weights of an earlier run of the same config."""
    for name, pipe in _learners(nlp).items() if path else ():
        if not (folder := Path(str(path), name)).is_dir():
            raise PipelineError(f"{path} has no {name} to start from; name a pipeline of the same config")
        pipe.from_disk(folder, exclude=["vocab"])
    return nlp


def _learners(nlp: Language) -> dict[str, Any]:
    frozen = nlp.config["training"]["frozen_components"]
    return {n: pipe for n, pipe in nlp.pipeline if getattr(pipe, "is_trainable", False) and n not in frozen}


def calibrate_on_dev(nlp: Language) -> None:
    config = nlp.config.interpolate()
    [dev] = resolve_dot_names(config, [config["training"]["dev_corpus"]])
    examples = list(dev(nlp))
    for name, pipe in _learners(nlp).items():
        if isinstance(pipe, HeadPipe):
            if not pipe.cfg["trained"]:
                raise PipelineError(f"{name} learnt nothing: no example had {' or '.join(pipe.label_keys)}")
            calibrate(pipe, examples)


def assemble(nlp: Language, output: Path) -> None:
    """Calibrate, and write OUTPUT/pipeline. Heads on one small encoder also give OUTPUT/weights."""
    heads = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    _give_heads_their_encoder(nlp, set(heads))
    calibrate_on_dev(nlp)
    encoders = [pipe.own_encoder for pipe in heads.values()]
    if None not in encoders and len({encoder.fingerprint for encoder in encoders}) == 1:
        save_half(encoders[0].module, output / "weights" / "encoder.safetensors")
        for pipe in heads.values():
            save_half(pipe.head, file := output / "weights" / f"{pipe.factory}.safetensors")
            # Reload the half-precision weights, so that the pipeline gives the same results as they do.
            shim_of(pipe.model).load(file)
            pipe.own_encoder.load(file.with_stem("encoder"))
    if "fin_sentencizer" not in nlp.pipe_factories.values():
        nlp.add_pipe("fin_sentencizer", first=True)
    is_transformer = any(pipe.transformer for pipe in heads.values())
    for key in nlp.config["paths"].keys() - ({"encoder"} if is_transformer else set()):  # it needs its name
        nlp.config["paths"][key] = None
    nlp.meta["name"], nlp.meta["version"] = "finspacy" + "_trf" * is_transformer, finspacy.__version__
    nlp.meta["requirements"] = [f"finspacy{'[transformers]' * is_transformer}>={finspacy.__version__}"]
    shutil.rmtree(output / "pipeline", ignore_errors=True)
    save(nlp, output / "pipeline")


def _give_heads_their_encoder(nlp: Language, heads: set[str]) -> None:
    """Copy the encoder into each head, so that it works alone. Equal copies share a pass and a file."""
    tok2vec: Any
    for name, tok2vec in list(nlp.pipeline):
        if hasattr(tok2vec, "listener_map") and tok2vec.model.name == small_encoder.NAME:
            nlp.get_pipe_config(name)["model"]["weights"] = None
            for head in heads.intersection(tok2vec.listening_components):
                nlp.replace_listeners(name, head, ["model.tok2vec"])
            if not tok2vec.listening_components:
                nlp.remove_pipe(name)


def save(nlp: Language, folder: Path) -> None:
    """Save to a new or empty folder. Ctrl-C or a full disk leaves no part of a pipeline there."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        nlp.to_disk(Path(scratch, "pipeline"))
        if folder.exists():
            folder.rmdir()
        Path(scratch, "pipeline").rename(folder)


def log_steps(nlp: Language, stdout: IO, stderr: IO) -> tuple[Callable, Callable]:
    """The logger finspacy.StepLogger.v1: a line for each checkpoint. It notes the best in `nlp.meta`."""
    steps, weights = (nlp.config["training"][key] for key in ("max_steps", "score_weights"))

    def log_step(info: dict[str, Any] | None) -> None:
        if info:
            nlp.meta["best_step"] = max(info["checkpoints"])[1]
            scores = (
                f"{name} {value:.3f}" for name, value in info["other_scores"].items() if weights.get(name)
            )
            stderr.write(f"step {info['step']} of {steps}, on dev: {', '.join(scores)}\n")

    return log_step, lambda: None
