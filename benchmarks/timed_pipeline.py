"""A process that runs whichever finspacy is on its path, in float32, and reports what each request cost.

It uses only names that every release has. Requests and replies are lines of JSON.
"""

import gc
import json
import resource
import sys
import time

import torch


def switch_off_bfloat16() -> None:
    """Call this before a pipeline is loaded, which asks torch what the processor has."""
    torch.cpu._is_avx512_bf16_supported = lambda: False


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def serve(lang: str) -> None:
    switch_off_bfloat16()
    import finspacy

    nlp = finspacy.load(lang)
    for number, request in enumerate(map(json.loads, sys.stdin)):
        if number == 1:
            gc.collect()  # what the imports left, which would fall on any one of the later requests
        began = time.process_time()
        for _ in nlp.pipe(request["texts"]) if request["pipe"] else map(nlp, request["texts"]):
            pass
        ended = time.process_time()
        print(json.dumps([ended - began, ended, peak_megabytes()]), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
