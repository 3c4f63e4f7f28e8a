"""The arguments and options that commands share.

A command takes a whole group by annotating one parameter with `Reading`, `Running` or `Output`:

    def count(inputs: Inputs, reading: Reading, running: Running, output: Output) -> None:
        with Run(inputs, reading, running) as run, open_output(output.path, run.files()) as out:
            for line in run.analyze(only=["fin_sentencizer"], reuse=True, journal=out.journal):
                out.stream.write(...)

`Run` is in cli/runs.py, and `open_output` in cli/output.py. `run.documents()` reads without analysing.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from finspacy.batch.recipe import model_language
from finspacy.errors import InputError

FORMAT_OF_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}
FORMAT_OF_ENDING |= {".html": "html", ".htm": "html", ".xlsx": "xlsx"}
UNWRITABLE_ENDINGS = (".xls", ".pdf", ".docx", ".parquet", ".tsv")

# Typer would stop at the first unreadable file, where a batch goes on.
Inputs = Annotated[
    list[Path],
    Argument(metavar="INPUT", help="Files and folders, or - for standard input.", readable=False),
]
Store = Annotated[Path, Argument(metavar="STORE", help="The evidence store, one file.")]
Lang = Annotated[Literal["ja", "en"] | None, Option(help="The language.", show_default="ja, or the store's")]
Model = Annotated[str | None, Option(metavar="PATH", help="A saved pipeline, in place of the shipped one.")]
Processes = Annotated[int | None, Option(min=1, help="Worker processes.", show_default="all, if it pays")]
GpuId = Annotated[int, Option(min=-1, help="The GPU to use; -1 is the CPU.")]
Format = Annotated[
    Literal["text", "jsonl", "csv", "xlsx", "html"] | None,
    Option("--format", help="The output's format.", show_default="by the ending of -o, or text"),
]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")]
Company = Annotated[str | None, Option(metavar="CODE", help="Only this company, by its code or stored name.")]
AsOf = Annotated[str | None, Option(metavar="DATE", help="Use nothing published after this date or time.")]
Days = Annotated[int, Option(min=0, help="How many days to look back from the date; 0 is no limit.")]
Limit = Annotated[int, Option(min=1, help="The most results to give.")]


def _reading(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Reading")


@dataclass(frozen=True)
class Reading:
    company: Annotated[str | None, _reading("CODE", "The company of every document.")] = None
    published: Annotated[str | None, _reading("DATE", "The date of every document.")] = None
    kind: Annotated[str | None, _reading("TEXT", "The kind of every document.")] = None
    id: Annotated[str | None, _reading("TEXT", "Stands in for the path in ids.")] = None
    sidecar: Annotated[Path | None, _reading("TABLE", "The company and date of each file or folder.")] = None
    text_column: Annotated[str | None, _reading("NAME", "The column or JSON key of the text.")] = None
    id_column: Annotated[str | None, _reading("NAME", "That of the id.")] = None
    company_column: Annotated[str | None, _reading("NAME", "That of the company's code.")] = None
    name_column: Annotated[str | None, _reading("NAME", "That of the company's name.")] = None
    published_column: Annotated[str | None, _reading("NAME", "That of the date.")] = None
    kind_column: Annotated[str | None, _reading("NAME", "That of the kind.")] = None
    day_first: Annotated[
        bool | None,
        Option(
            "--day-first/--month-first",
            help="How to read 01/02/2024.",
            rich_help_panel="Reading",
            show_default=False,
        ),
    ] = None
    encoding: Annotated[str | None, _reading("NAME", "Such as cp932; by default it is detected.")] = None
    input_format: Annotated[str | None, _reading("ENDING", "Such as csv; by default the name tells.")] = None

    def options(self) -> dict[str, Any]:
        """As `finspacy.read` takes them."""
        given = {name: value for name, value in vars(self).items() if value}
        columns = {name.removesuffix("_column"): given.pop(name) for name in list(given) if "_column" in name}
        return given | {"columns": columns, "day_first": self.day_first}


@dataclass(frozen=True)
class Running:
    lang: Lang = None
    model: Model = None
    processes: Processes = None
    gpu_id: GpuId = -1

    @property
    def pipeline(self) -> str:
        """As `finspacy.load` takes it."""
        if self.model and self.lang and model_language(self.model) != self.lang:
            raise InputError(f"{self.model} is not a pipeline for --lang {self.lang}")
        return self.model or self.lang or "ja"


@dataclass(frozen=True)
class Output:
    named_format: Format = None
    path: OutputFile = None

    @property
    def format(self) -> str:
        ending = self.path.suffix.lower() if self.path else ""
        if not self.named_format and ending in UNWRITABLE_ENDINGS:
            raise InputError(f"{self.path}: cannot write {ending}; use .xlsx, .csv, .jsonl, .html or .txt")
        if self.named_format == "xlsx" and not self.path and sys.stdout.isatty():
            raise InputError("a workbook cannot be shown in a terminal; name a file with -o")
        return self.named_format or FORMAT_OF_ENDING.get(ending, "text")
