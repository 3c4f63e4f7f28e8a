"""The steps that build the shipped weights: python -m recipes STEP."""

import typer

from recipes.convert import convert
from recipes.corpora.sources import unpack
from recipes.distillation import distil
from recipes.facts import refine_facts
from recipes.pretraining import pretrain
from recipes.questions import convert_questions
from recipes.ranker import train_ranker
from recipes.shipping import package, release
from recipes.tokens import build_tokens
from recipes.topics import fit_topics
from recipes.warm_start import warm_start

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for step in (unpack, release, convert, pretrain, distil, package):
    app.command()(step)
app.command("questions")(convert_questions)
app.command("tokens")(build_tokens)
app.command("start")(warm_start)
app.command("facts")(refine_facts)
app.command("topics")(fit_topics)
app.command("ranker")(train_ranker)

if __name__ == "__main__":
    app()
