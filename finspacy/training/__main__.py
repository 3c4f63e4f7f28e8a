"""The steps that project.yml runs: python -m finspacy.training STEP."""

import typer

from finspacy.training.convert import convert
from finspacy.training.distillation import distil
from finspacy.training.evaluation import evaluate
from finspacy.training.ranker import train_ranker
from finspacy.training.shipping import assemble, package
from finspacy.training.sources import unpack
from finspacy.training.vectors import build_vectors

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for step in (unpack, convert, distil, evaluate, assemble, package):
    app.command()(step)
app.command("vectors")(build_vectors)
app.command("ranker")(train_ranker)

if __name__ == "__main__":
    app()
