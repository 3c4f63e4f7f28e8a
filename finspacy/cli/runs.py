"""A command's pass over its inputs: progress, what was skipped, and the exit status."""

import sys
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from finspacy import batch
from finspacy.batch.progress import ProgressBar
from finspacy.batch.recipe import model_language
from finspacy.cli.options import Reading, Running
from finspacy.cli.output import counted, say
from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers import LeftOut, find_files


class Run:
    """As a context manager, it ends with a summary and exit status 1 if anything was skipped."""

    def __init__(self, inputs: list[Path], reading: Reading, running: Running, progress: bool = True):
        if reading.id and len(inputs) > 1:
            raise InputError("--id stands for one input, but there are several")
        self.inputs, self.reading, self.running = inputs, reading, running
        self.bar = ProgressBar(inputs) if progress and sys.stderr.isatty() else None
        self.read = self.waiting = self.skipped = self.refused = 0
        self.errors: list[str] = []
        self.is_reading = True
        self.left_out: dict[
            tuple[str, str], tuple[LeftOut, int]
        ] = {}  # by cause: the total, and of how many files

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        if self.bar:
            self.bar.close()
        for message in self._left_out():
            say(message)
        if error_type is None and self.skipped:
            say(self._summary())
            raise typer.Exit(1)

    def cautions(self) -> Iterator[str]:
        """All that the run says on standard error, for its output to carry. Read it after the documents."""
        yield from self.errors
        yield from self._left_out()
        if self.skipped:
            yield self._summary()

    def _left_out(self) -> Iterator[str]:
        for total, files in self.left_out.values():
            others = f" and {counted(files - 1, 'other file')}" if files > 1 else ""
            yield str(replace(total, place=total.place + others))

    def _summary(self) -> str:
        done = counted(self.read - self.refused, "document")
        return f"{done} done; {counted(self.skipped, 'input')} skipped, as named above."

    def files(self) -> Iterator[Path]:
        """All that the run reads, which its output must not replace."""
        for path in self.inputs:
            yield from find_files(path)
        if self.reading.sidecar:
            yield self.reading.sidecar

    def documents(self, exclude: Iterable[Path] = ()) -> Iterator[Document]:
        options: dict[str, Any] = self.reading.options() | {
            "lang": model_language(self.running.pipeline),
            "exclude": exclude,
        }
        for document in batch.read_inputs(
            self.inputs, on_error=self._skip, on_left_out=self._count, **options
        ):
            self._show_progress()
            self.read += 1
            yield document
        self.is_reading = False
        self._show_progress()
        self._stop_if_all_failed()

    def analyze(
        self, documents: Iterable[Document] | None = None, **options: Any
    ) -> Generator[dict[str, Any], None, None]:
        """The lines of the inputs, or of a choice from `documents()`. The options are `batch.analyze`'s."""

        def send(document: Document) -> Document:
            self.waiting += 1
            return document

        def receive(error: InputError | None = None) -> None:
            self.waiting -= 1
            self._show_progress()
            if error:
                self.refuse(error)

        for line in batch.analyze(
            map(send, self.documents() if documents is None else documents),
            self.running.pipeline,
            processes=self.running.processes,
            gpu_id=self.running.gpu_id,
            on_error=receive,
            **options,
        ):
            receive()
            yield line
        self._stop_if_all_failed()

    def refuse(self, error: Exception) -> None:
        """Skip a document that was read."""
        self.refused += 1
        self._skip(error)

    def _show_progress(self) -> None:
        if self.bar and (self.is_reading or self.waiting):
            self.bar.show(self.read - self.waiting)
        elif self.bar:
            self.bar.close()

    def _count(self, part: LeftOut) -> None:
        """Each cause gets one line, however many files it is met in, but a sheet is always named."""
        key = part.place if part.unit == "sheet" else part.unit, part.cause
        total, files = self.left_out.get(key, (replace(part, count=0), 0))
        self.left_out[key] = replace(total, count=total.count + part.count), files + 1

    def _skip(self, error: Exception) -> None:
        self.skipped += 1
        self.errors.append(str(error))
        say(error)

    def _stop_if_all_failed(self) -> None:
        """So that a mistyped input never replaces an earlier output with an empty one."""
        if self.skipped and self.read == self.refused:
            if self.skipped > 1:
                say(f"Nothing done; {counted(self.skipped, 'input')} skipped, as named above.")
            raise typer.Exit(1)
