"""`analyze` and `brief`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from finspacy.batch.recipe import model_language
from finspacy.cli.gaps import Gaps
from finspacy.cli.options import Days, Inputs, Limit, Output, Reading, Running, Store
from finspacy.cli.output import open_output, say
from finspacy.cli.runs import Run
from finspacy.cli.store import files_of, open_store
from finspacy.evidence.identity import unattributed
from finspacy.evidence.scope import LOOK_BACK_DAYS

WITHOUT = {
    "company": "no company, so no company's documents are cited; use --company or --company-column",
    "published": "no date, so later documents may be cited; use --published or --published-column",
}


def analyze(
    inputs: Inputs,
    reading: Reading,
    running: Running,
    output: Output,
    rows: Annotated[
        Literal["relations", "documents", "forecasts", "sentences", "facts", "themes"],
        Option(help="What a row of CSV is."),
    ] = "relations",
) -> None:
    """Results, drivers, guidance, key sentences, causes and forecasts of files and folders."""
    _report(inputs, reading, running, output, {"kind": "analysis", "rows": rows})


def brief(
    store: Store,
    inputs: Inputs,
    reading: Reading,
    running: Running,
    output: Output,
    forecast: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Explain this quotation from the note. Repeatable.")
    ] = None,
    days: Days = LOOK_BACK_DAYS,
    limit: Limit = 3,
) -> None:
    """Forecast, reason and evidence for each note."""
    with open_store(store, running) as opened:
        running = replace(running, lang=opened.lang)
        cautions = [f"{store}: {gap}"] if (gap := unattributed(opened.database)) else []
    for caution in cautions:
        say(caution)
    evidence = {"store": store, "days": days or None, "limit": limit}
    options: dict[str, Any] = {"evidence": evidence, "forecasts": forecast or None}
    _report(
        inputs, reading, running, output, {"kind": "brief"}, files_of(store), WITHOUT, cautions, **options
    )


def _report(
    inputs: list[Path],
    reading: Reading,
    running: Running,
    output: Output,
    layout: dict[str, Any],
    exclude: tuple[Path, ...] = (),
    without: dict[str, str] | None = None,
    cautions: Iterable[str] = (),
    **options: Any,
) -> None:
    from finspacy.reports import write

    format, gaps = output.format, Gaps("note", without or {})
    # Results that scroll by show progress themselves, and a bar would tear them.
    run = Run(inputs, reading, running, progress=bool(output.path) or not sys.stdout.isatty())
    with run, open_output(output.path, run.files()) as out:
        lines = run.analyze(run.documents(exclude), journal=out.journal, **options)
        said, lang = chain(cautions, gaps.messages(), run.cautions()), model_language(running.pipeline)
        write(map(gaps.check, lines), format=format, stream=out.stream, cautions=said, lang=lang, **layout)
        gaps.report()
