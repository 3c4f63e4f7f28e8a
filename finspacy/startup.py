"""Keeps Python's garbage collector from slowing our start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Importing spaCy and torch makes lasting objects, which the collector would scan again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # what the program itself froze stays frozen
            # Together, these move the new objects to the oldest generation without a scan.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
