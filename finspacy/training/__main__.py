"""The steps that project.yml runs: python -m finspacy.training STEP."""

import sys
from pathlib import Path

import spacy
import typer
from spacy.cli._util import import_code, parse_config_overrides

from finspacy.errors import FinspacyError
from finspacy.training import run
from finspacy.training.evaluation import evaluate
from finspacy.training.records import write_docbin

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(evaluate)
app.command("docbin")(write_docbin)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    config: Path,
    output: Path,
    steps: int | None = None,
    gpu_id: int = -1,
    code: Path | None = None,
) -> None:
    """Train CONFIG, calibrate, and write OUTPUT/pipeline. Overrides are as for `spacy train`."""
    import_code(code)
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    run.train_config(config, output, parse_config_overrides(context.args), steps, gpu_id)


@app.command()
def assemble(trained: Path, dev: Path, output: Path, gpu_id: int = -1) -> None:
    """The end of `train`, for a checkpoint or the output of `spacy train`: calibrate on DEV, and save."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    run.assemble(spacy.load(trained, config={"paths.dev": str(dev)}), output)


if __name__ == "__main__":
    try:
        app()
    except FinspacyError as error:
        sys.exit(f"error: {error}")
