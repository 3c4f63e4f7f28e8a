"""The `release` and `package` steps: the weights that training starts from, and those that it may replace."""

import shutil
import subprocess
from pathlib import Path
from statistics import mean

import spacy

from finspacy.errors import PipelineError
from finspacy.loading import DEFAULT_PIPES, blank
from finspacy.ml.weights import SHIPPED, pretrained_file
from finspacy.training.evaluation import score_records
from finspacy.training.records import Record, read_sets
from recipes.encoders import RELEASED_HEADS


def release(lang: str, commit: str, output: Path) -> None:
    """Copy to OUTPUT the encoder and heads of a git COMMIT, or with "shipped" the installed ones."""
    output.mkdir(parents=True, exist_ok=True)
    for part in ("encoder", *RELEASED_HEADS):
        name = f"{part}.safetensors"
        if commit == SHIPPED:
            shutil.copy(pretrained_file(SHIPPED, lang, part), output / name)
        else:
            show = ["git", "show", f"{commit}:finspacy/models/{lang}/{name}"]
            (output / name).write_bytes(subprocess.check_output(show))


def package(
    lang: str, weights: Path, dev: Path, models: Path, if_worse: str = "refuse", gpu_id: int = -1
) -> None:
    """Copy WEIGHTS to MODELS, unless those there score better on DEV and --if-worse is not "replace"."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    if any(models.glob("*.safetensors")) and if_worse != "replace":
        sets = list(read_sets([dev], lang).values())
        new, old = (_mean_score(lang, folder, sets) for folder in (weights, models))
        print(f"The mean score on dev is {new:.3f}, and {old:.3f} for the weights in {models}.")
        if new < old:
            raise PipelineError(f"{models} was left as it is; to replace it, pass --vars.if_worse replace")
    shutil.copytree(weights, models, dirs_exist_ok=True)


def _mean_score(lang: str, weights: Path, sets: list[list[Record]]) -> float:
    """The mean of the measures that training weighs."""
    nlp = blank(lang)
    for name in DEFAULT_PIPES[1:]:
        nlp.add_pipe(name, config={"pretrained": str(weights)})
    scores = score_records(nlp, [record for records in sets for record in records])
    return mean(
        scores.get(name, 0.0) for name, weight in nlp.config["training"]["score_weights"].items() if weight
    )
