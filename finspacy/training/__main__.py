"""The steps that project.yml runs: python -m finspacy.training STEP."""

import typer

from finspacy.training.evaluation import evaluate

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback()(lambda: None)
app.command()(evaluate)

if __name__ == "__main__":
    app()
