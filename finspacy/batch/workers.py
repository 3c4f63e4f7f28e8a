"""Where chunks are analysed: in this process, or in several others."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from finspacy.batch.journal import Results
from finspacy.batch.recipe import Recipe
from finspacy.documents import Document
from finspacy.errors import PipelineError

Analyse = Callable[[Sequence[Document]], Results]
Submit = Callable[[Sequence[Document]], Future[Results]]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
OBJECTS_PER_COLLECTION = 50_000

_in_this_worker: Analyse


@contextmanager
def start_workers(recipe: Recipe, processes: int) -> Iterator[Submit]:
    if processes == 1:
        analyse = _loading_on_use(recipe)
        yield lambda documents: finished(analyse(documents))
        return
    # Unlike multiprocessing, loky neither forks a process that has threads nor reruns the caller's script.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_begin, initargs=(recipe, os.getpid()), env=ONE_THREAD)
    try:
        yield lambda documents: pool.submit(_analyse, documents)
        pool.shutdown()
    except BrokenExecutor:
        raise PipelineError(
            "a worker process died, perhaps for lack of memory; try fewer processes"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def tune_own_process() -> None:
    """For the command and its workers, and never for a program that imports us."""
    # torch keeps a kernel for each shape of batch, twice: 700 MB at the usual 1,024.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
    # Garbage collection over torch's and spaCy's modules takes a fifth of a short run.
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)


def finished(results: Results) -> Future[Results]:
    future: Future[Results] = Future()
    future.set_result(results)
    return future


def _loading_on_use(recipe: Recipe) -> Analyse:
    """A run with nothing left to analyse never imports spaCy."""

    @cache
    def analyser() -> Analyse:
        from finspacy.batch.analyser import Analyser

        return Analyser(recipe)

    return lambda documents: analyser()(documents)


def _begin(recipe: Recipe, parent: int) -> None:
    global _in_this_worker
    tune_own_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    if os.name == "posix":  # elsewhere a process does not learn that it is an orphan
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    # loky runs the garbage collector every second. Freezing lets it skip the libraries' objects.
    import_module("finspacy.batch.analyser")
    gc.freeze()
    _in_this_worker = _loading_on_use(recipe)


def _analyse(documents: Sequence[Document]) -> Results:
    return _in_this_worker(documents)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
