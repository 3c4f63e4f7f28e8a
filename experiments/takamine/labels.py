"""The Japanese labels of the experiments on clues, patterns and evidence, and the noise in their scores."""

import hashlib
import random
import statistics
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from experiments.runs import Run, Settings
from finspacy.training.records import read_records
from recipes.corpora.sources import Corpora

PAGE = "takamine.md"
RESAMPLES = 100
# These cannot be distributed, so they count only where they lie beside the repository.
TANSHIN = Path(__file__).parents[3] / "shared" / "labels" / "causal_ja_tanshin.jsonl"


def read_corpora(run: Run) -> Corpora:
    return _corpora(run.assets.resolve(), run.settings)


@lru_cache(maxsize=1)  # `experiments.shipped` runs three experiments on them
def _corpora(assets: Path, settings: Settings) -> Corpora:
    corpora = Corpora(assets, "ja")
    if settings is not Settings.tiny and TANSHIN.exists():
        corpora.labelled[TANSHIN.stem] = read_records(TANSHIN)
    return corpora


def digest(data: object) -> str:
    """For the key of a result that depends on these labels."""
    return hashlib.sha256(repr(data).encode()).hexdigest()[:12]


def resampled(documents: list, score: Callable[[list], Sequence[float | None]]) -> list[str]:
    """Each score ± its bootstrap standard deviation, for a method that has no folds or seeds."""
    draw = random.Random(0)
    samples = [score(draw.choices(documents, k=len(documents))) for _ in range(RESAMPLES)]
    return [
        "" if whole is None else f"{whole:.3f} ± {statistics.stdev(v for v in values if v is not None):.3f}"
        for whole, *values in zip(score(documents), *samples, strict=True)
    ]
