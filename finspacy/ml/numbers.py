"""Tells the small encoder how a number compares with those before it, since it reads all digits alike."""

import re

import numpy as np

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
YEAR_OR_PERIOD = re.compile(r"(?:19|20)\d\d|^(?:[qh]|fy)\d|\d[qh]", re.IGNORECASE)
COMPARISONS = 9  # with each of the two numbers before: none, smaller or larger


def value_of(norm: str) -> float:
    """NaN for a token that is no amount."""
    found = NUMBER.search(norm)
    is_period = found and YEAR_OR_PERIOD.search(norm) and len(found[0]) <= 4
    return float(found[0].replace(",", "")) if found and not is_period else np.nan


def comparisons(values: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """[token]: below COMPARISONS, and 0 where there is nothing to compare."""
    codes = np.zeros(len(values), dtype=np.int64)
    numbers = (values == values).nonzero()[0]
    values, sentences = values[numbers], sentences[numbers]
    for back, weight in ((1, 1), (2, 3)):
        later, earlier = values[back:], values[:-back]
        order = (later < earlier) + 2 * (later > earlier)
        codes[numbers[back:]] += weight * order * (sentences[back:] == sentences[:-back])
    return codes
