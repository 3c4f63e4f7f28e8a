"""Stances as people write them, in a column or at the head of a note."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from importlib import import_module

from finspacy.errors import InputError
from finspacy.lang import LANGUAGES, rules_for

SIDES = {"positive": 1, "neutral": 0, "negative": -1}
NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def split_stance(text: str, lang: str) -> tuple[int | None, str]:
    """The stance, from -2 to 2, and the text without it."""
    found = rules_for(lang).stance.match(text)
    if not found:
        return None, text
    side = 1 if found["positive"] else -1 if found["negative"] else 0
    return side * (1 if found["mild"] else 2), text[found.end() :]


def read_scale(cells: Iterable[str], given: Mapping[str, str]) -> dict[str, int]:
    """The side (1, 0 or -1) of each cell of a column that has one. `given` is the user's own reading."""
    if wrong := set(given.values()) - set(SIDES):
        raise InputError(f"a stance is positive, neutral or negative, not {min(wrong)!r}")
    keys = {cell: _plain(cell) for cell in set(cells)}
    stated = {_plain(str(value)): SIDES[side] for value, side in given.items()}
    numbers = {key for key in keys.values() if NUMBER.fullmatch(key)}
    # The user must map the whole scale: guessed values could run the other way from theirs.
    guessed = {} if numbers & set(stated) else _numeric_scale(numbers)
    worded = {key: side for key in keys.values() if (side := _word_side(key)) is not None}
    sides = _ratings() | worded | guessed | stated
    return {cell: sides[key] for cell, key in keys.items() if key in sides}


def _plain(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).casefold().strip().rstrip("\ufe0e\ufe0f")
    # Japanese accounts write minus as a triangle.
    number = re.sub(r"^[−▲△]", "-", cell)
    return f"{float(number):zg}" if NUMBER.fullmatch(number) else re.sub(r"[\s_-]", "", cell)


def _word_side(key: str) -> int | None:
    for lang in LANGUAGES:
        stance, rest = split_stance(re.sub(r"(?<=ly)|(?<=somewhat)", " ", key.removeprefix("very")), lang)
        if stance is not None and not rest:
            return _sign(stance)
    return None


def _ratings() -> dict[str, int]:
    """The rating words of every language, since Japanese desks write Buy and Hold too."""
    tables = (import_module(f"finspacy.lang.{lang}.stance").RATINGS for lang in LANGUAGES)
    return {name: side for table in tables for side, names in table.items() for name in names.split()}


def _numeric_scale(numbers: set[str]) -> dict[str, int]:
    values = set(map(float, numbers))
    if not values or min(values) < 0:
        middle = 0.0
    elif values <= {0, 1}:
        middle = 0.5
    elif min(values) >= 1 and 4 <= max(values) <= 5:
        middle = 3.0
    else:
        raise InputError(
            f"cannot tell which stances from {min(values):g} to {max(values):g} are positive; "
            f"name each, as in --stance {min(values):g}=negative --stance {max(values):g}=positive"
        )
    return {number: _sign(float(number) - middle) for number in numbers}


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)
