"""A progress bar on standard error."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from finspacy.readers import find_files

ONE_A_LINE = (".jsonl", ".ndjson", ".csv", ".tsv")
UNCOUNTED = (".parquet", ".xlsx", ".xlsm", ".xls", ".ods", ".spacy")


class ProgressBar:
    def __init__(self, inputs: Iterable[Path]):
        counts = [_expected(file) for path in inputs for file in find_files(path)]
        self.total = None if None in counts else sum(filter(None, counts))
        columns = ("{task.completed:,} documents", BarColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        console = Console(stderr=True, soft_wrap=True)
        self.bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        self.task = self.bar.add_task("", total=self.total)

    def show(self, done: int) -> None:
        self.bar.start()
        self.bar.update(self.task, completed=done, total=self.total and max(self.total, done + 1))

    def close(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()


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
        return 0  # the reader will report the error
