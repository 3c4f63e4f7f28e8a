"""How torch uses the processor for our small models."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

# torch's LSTM keeps a kernel for each shape of batch: about 500 MB at the usual 1,024. Read at first use.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
# OpenMP's threads do not survive a fork, and torch would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def one_thread() -> Iterator[None]:
    """Processes share the work better than torch's threads, whose number also moves a score's last digit."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
