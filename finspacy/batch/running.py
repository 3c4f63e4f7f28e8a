"""`analyze`: inputs in, lines out, in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import chain, islice
from os import PathLike
from typing import Any

from finspacy.batch.analysed import Analysed
from finspacy.batch.chunks import Chunk, in_chunks
from finspacy.batch.inputs import Input, OnError, read_inputs, report
from finspacy.batch.journal import Journal, Results
from finspacy.batch.recipe import Recipe, as_tuple
from finspacy.batch.workers import Submit, finished, start_workers
from finspacy.documents import Document
from finspacy.errors import InputError, PipelineError

CHUNKS_PER_PROCESS = 4  # the work that justifies starting a worker, and the length of its queue


def analyze(
    inputs: Input | Iterable[Input],
    model: str | PathLike[str] = "ja",
    only: Iterable[str] | None = None,
    processes: int | None = None,
    on_error: OnError = None,
    *,
    reuse: bool = False,
    journal: str | PathLike[str] | None = None,
    forecasts: Iterable[str] | None = None,
    evidence: dict[str, Any] | None = None,
    gpu_id: int = -1,
    **reading: Any,
) -> Iterator[dict[str, Any]]:
    """`doc._.fin.to_dict()` of each document of paths, Documents or a DataFrame, streaming, in order.

    `model` and `only` are `finspacy.load`'s, `forecasts` is `make_doc`'s, `evidence` is the config of
    fin_evidence, and other options are `finspacy.read`'s. By default a large job takes every core.
    A bad file, row or text raises InputError, or is passed to `on_error` and skipped.
    With `reuse`, a line of earlier output that has the wanted results is not analysed again.
    `journal` is a file that keeps finished work for a rerun; delete it when the results are safe.
    """
    if processes is not None and processes < 1:
        raise PipelineError(f"processes must be 1 or more, not {processes}")
    if evidence:
        evidence = evidence | {"store": str(evidence["store"])}
    recipe = Recipe(str(model), as_tuple(only), as_tuple(forecasts), evidence, gpu_id)
    reading.setdefault("lang", recipe.lang)
    found = read_inputs(inputs, on_error=on_error, **reading)
    chunks = in_chunks(_unless_reusable(document, recipe if reuse else None) for document in found)
    return _run(chunks, recipe, processes, journal, on_error)


def _run(
    chunks: Iterator[Chunk],
    recipe: Recipe,
    processes: int | None,
    journal_path: str | PathLike[str] | None,
    on_error: OnError,
) -> Iterator[dict[str, Any]]:
    if processes is None:
        processes, chunks = (1, chunks) if recipe.gpu_id >= 0 else _processes_for(chunks)
    with ExitStack() as stack:
        journal = None
        if journal_path:
            journal = stack.enter_context(closing(Journal(journal_path, recipe.fingerprint())))
        submit = stack.enter_context(start_workers(recipe, processes))
        ahead = 0 if processes == 1 else processes * CHUNKS_PER_PROCESS
        for result in _in_order(chunks, submit, journal, ahead):
            if isinstance(result, InputError):
                report(result, on_error)
            else:
                yield result


def _in_order(
    chunks: Iterator[Chunk], submit: Submit, journal: Journal | None, ahead: int
) -> Iterator[dict[str, Any] | InputError]:
    waiting: deque[tuple[Chunk, Chunk, Future[Results]]] = deque()

    def oldest() -> Results:
        chunk, new, future = waiting.popleft()
        if journal and new:
            journal.put(new, future.result())
        results = iter(future.result())
        return [item.line() if isinstance(item, Analysed) else next(results) for item in chunk]

    for chunk in chunks:
        new = [item for item in chunk if not isinstance(item, Analysed)]
        known = journal.get(new) if journal and new else None
        waiting.append((chunk, new, submit(new)) if new and not known else (chunk, [], finished(known or [])))
        while waiting and (len(waiting) > ahead or waiting[0][2].done()):
            yield from oldest()
    while waiting:
        yield from oldest()


def _processes_for(chunks: Iterator[Chunk]) -> tuple[int, Iterator[Chunk]]:
    """Reads ahead far enough to tell how many cores the job can keep busy."""
    from loky import cpu_count

    cores = cpu_count()
    first = list(islice(chunks, cores * CHUNKS_PER_PROCESS))
    return max(1, len(first) // CHUNKS_PER_PROCESS), chain(first, chunks)


def _unless_reusable(document: Document, recipe: Recipe | None) -> Document:
    """Keeps earlier results only if they are in the recipe's language and have all that it asks for."""
    if not isinstance(document, Analysed):
        return document
    serves = (
        recipe and recipe.result_keys() <= document.results.keys() and not recipe.is_foreign(document.text)
    )
    return document if serves else document.plain()
