"""A progress bar on standard error."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from finspacy.readers import find_files

Item = TypeVar("Item")
ONE_A_LINE = (".jsonl", ".ndjson", ".csv", ".tsv")
UNCOUNTED = (".parquet", ".xlsx", ".xlsm", ".xls", ".ods", ".spacy")


def progress_bar(documents: Iterable[Item], inputs: Iterable[Path]) -> Iterator[Item]:
    columns = ("{task.completed:,} documents", BarColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    counts = [_expected(file) for path in inputs for file in find_files(path)]
    total = None if None in counts else sum(filter(None, counts))
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        for done, document in enumerate(documents, 1):
            bar.update(task, completed=done, total=total and max(total, done + 1))
            yield document


def _expected(path: Path) -> int | None:
    """About how many documents a file holds, where that is cheap to tell."""
    ending = path.suffix.lower()
    if ending in UNCOUNTED or not (path.is_file() or path.is_dir()):
        return None
    if ending not in ONE_A_LINE:
        return 1
    try:
        with path.open("rb") as stream:
            return sum(block.count(b"\n") for block in iter(partial(stream.read, 1 << 20), b""))
    except OSError:
        return 0  # reading it reports the cause
