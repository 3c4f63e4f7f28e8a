"""The steps that build the shipped weights: python -m recipes STEP."""

import typer

from finspacy.training.ranker import train_ranker
from recipes.convert import convert
from recipes.corpora.sources import unpack
from recipes.distillation import distil
from recipes.shipping import assemble, package
from recipes.vectors import build_vectors

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for step in (unpack, convert, distil, assemble, package):
    app.command()(step)
app.command("vectors")(build_vectors)
app.command("ranker")(train_ranker)

if __name__ == "__main__":
    app()
