"""The nine ways of drawing negatives (Kuwana §4.2). The CLI imports this, so it stays light."""

from collections.abc import Callable, Sequence
from functools import partial

DEFAULT_WAY = "band-90"  # the best F1 at the natural rate of positives: docs/papers/kuwana.md


def _ends(similar_share: float, ranked: list[int], count: int) -> list[int]:
    similar = round(similar_share * count)
    return ranked[:similar] + ranked[::-1][: count - similar]


def _band(first: float, last: float, ranked: list[int], count: int) -> list[int]:
    """A band that is too narrow for `count` is widened."""
    width = max(count, round((last - first) * len(ranked)))
    start = min(round(first * len(ranked)), len(ranked) - width)
    return sorted(ranked[start : start + width])[:count]


# The paper's bands are cosines of Google News vectors, which other vectors do not share. So each is the
# stretch of the ranking that it held in the paper's table 2.
BANDS = {"band-90": (0.0, 0.441), "band-80": (0.441, 0.924), "band-70": (0.924, 0.980)}
BY_RANK = {
    "similar": partial(_ends, 1.0),
    "distant": partial(_ends, 0.0),
    "mixed-5-5": partial(_ends, 0.5),
    "mixed-3-7": partial(_ends, 0.3),
    "mixed-7-3": partial(_ends, 0.7),
} | {name: partial(_band, *stretch) for name, stretch in BANDS.items()}
WAYS = ("random", *BY_RANK)


def draw_negatives(
    way: str, candidates: int, count: int, similarities: Callable[[], Sequence[float]]
) -> list[int]:
    """The indices of `count` of the candidates, which must be shuffled. `random` needs no similarities."""
    if way == "random" or count >= candidates:
        return list(range(min(count, candidates)))
    ranked = sorted(range(candidates), key=similarities().__getitem__, reverse=True)
    return BY_RANK[way](ranked, count)
