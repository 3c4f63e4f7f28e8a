"""A process that runs whichever finspacy is on its path, in float32, and reports what each request cost.

It uses only names that every release has. Requests and replies are lines of JSON.
"""

import gc
import json
import resource
import sys
import time


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def serve(lang: str) -> None:
    import finspacy

    load = finspacy.load  # imports spaCy and torch, as a user's program does
    # The release has no switch for bfloat16, but asks torch only once a pipeline is loaded.
    sys.modules["torch"].cpu._is_avx512_bf16_supported = lambda: False
    nlp = load(lang)
    if sys.modules["finspacy.ml.cpu"].SMALL_ENCODER_IN_BFLOAT16:
        raise SystemExit("bfloat16 is still on")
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
