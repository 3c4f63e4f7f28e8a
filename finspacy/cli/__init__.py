"""The command line, which imports spaCy and torch only on need. docs/commands.md is the manual."""

import sys
from typing import Annotated

import typer

from finspacy.batch.workers import tune_own_process
from finspacy.cli.adding import add, reanalyze
from finspacy.cli.analysis import analyze, brief
from finspacy.cli.groups import with_groups
from finspacy.cli.index import index
from finspacy.cli.output import say
from finspacy.cli.queries import chain, why
from finspacy.cli.store import list_documents, remove
from finspacy.cli.train import train
from finspacy.errors import FinspacyError

COMMANDS = {
    "analyze": analyze,
    "add": add,
    "why": why,
    "brief": brief,
    "chain": chain,
    "index": index,
    "train": train,
    "list": list_documents,
    "remove": remove,
    "reanalyze": reanalyze,
}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(with_groups(command))  # type: ignore[arg-type]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("finspacy"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Key sentences, causes, forecasts, evidence and uncertainty in Japanese and English financial text."""


def main(arguments: list[str] | None = None) -> None:
    """Typer itself is quiet about a closed pipe and Ctrl-C."""
    if arguments is None:  # else the process is the caller's
        tune_own_process()
    try:
        app(arguments, prog_name="finspacy")
    except (FinspacyError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            say(f"{error.filename or 'finspacy'}: {error.strerror.lower()}")
        else:
            say(error)
        sys.exit(1)
