"""`index`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import finspacy
from finspacy.cli.options import Inputs, Output, Reading, Running
from finspacy.cli.output import open_output, say
from finspacy.cli.runs import Run

Method = Annotated[
    Literal["model", "keyword"], Option(help="fin_uncertainty, or Baker, Bloom and Davis's term counts.")
]
Scope = Annotated[
    Literal["economic", "policy"] | None,
    Option(
        help="All economic uncertainty, or only about policy.", show_default="economic; for keyword, policy"
    ),
]
Period = Annotated[Literal["month", "quarter", "day"], Option(help="The length of a period.")]
Base = Annotated[
    str | None,
    Option(metavar="FROM:TO", help="The periods that average 100, such as 2015:2019.", show_default="all"),
]
By = Annotated[
    str | None,
    Option(metavar="COLUMN", help='A series for each value of this column; "topic" for each topic.'),
]
Source = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help='Standardise its values and average them; "" pools them.',
        show_default="source",
    ),
]


def index(
    inputs: Inputs,
    reading: Reading,
    running: Running,
    output: Output,
    method: Method = "model",
    scope: Scope = None,
    period: Period = "month",
    base: Base = None,
    by: By = None,
    source: Source = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="Your own term lists, in TOML.")] = None,
    compare: Annotated[
        Path | None, Option(metavar="TABLE", help="A published series to set beside it.")
    ] = None,
    compare_column: Annotated[str | None, Option(metavar="NAME", help="The column of its values.")] = None,
    peaks: Annotated[int, Option(min=0, help="How many peaks to explain.")] = 3,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Count repeated texts too.")] = False,
) -> None:
    """An uncertainty index by month, quarter or day."""
    format, tables = output.format, [path for path in (terms, compare) if path]
    with Run(inputs, reading, running) as run, open_output(output.path, [*run.files(), *tables]) as out:
        result = finspacy.index(
            run.documents(tables),
            running.pipeline,
            method=method,
            scope=scope,
            period=period,
            base=base,
            by=by,
            source=source,
            terms=terms,
            compare=compare,
            compare_column=compare_column,
            peaks=peaks,
            keep_duplicates=keep_duplicates,
            processes=running.processes,
            gpu_id=running.gpu_id,
            journal=out.journal,
            on_error=run.refuse,
        )
        result.write(format, out.stream, run.cautions())
        for note in result.notes:
            say(note)
