"""How torch uses the processor for our small models."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()
HAS_BFLOAT16 = HAS_ONEDNN and torch.cpu._is_avx512_bf16_supported()  # emulated, it is slower than float32
# Only where it is known to give the same vectors in any batch, which AMX's kernels may not.
SMALL_ENCODER_IN_BFLOAT16 = (
    HAS_BFLOAT16 and not torch.cpu._is_amx_tile_supported() and os.environ.get("FINSPACY_BFLOAT16") != "0"
)
_process = os.getpid()


def after_fork() -> None:
    """Call this before computing. OpenMP's threads do not survive a fork, and torch would wait for them."""
    global _process
    if _process != os.getpid():
        _process = os.getpid()
        torch.set_num_threads(1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Processes share the work better than torch's threads, whose number also moves a score's last digit."""
    after_fork()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
