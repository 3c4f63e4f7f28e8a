"""The transformer tier's steps in project.yml: python -m finspacy.transformer STEP."""

import sys

import typer

from finspacy.errors import FinspacyError
from finspacy.transformer.questions import convert_questions
from finspacy.transformer.stages import assemble

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command("questions")(convert_questions)
app.command()(assemble)

if __name__ == "__main__":
    try:
        app()
    except FinspacyError as error:
        sys.exit(f"error: {error}")
