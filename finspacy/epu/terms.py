"""The three term lists, as patterns for `plain` text."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from finspacy.errors import InputError
from finspacy.lang import package_of, rules_for
from finspacy.lang.ja.characters import fold

LETTER = "[0-9a-zà-ɏ]"  # of scripts that put spaces between words


class Terms(NamedTuple):
    economy: re.Pattern[str]
    policy: re.Pattern[str]
    uncertainty: re.Pattern[str]


def plain(text: str) -> str:
    return (text if text.isascii() else fold(text)).casefold()


def load_terms(lang: str, own: str | PathLike[str] | Mapping[str, list[str]] | None) -> Terms:
    """The language's lists, with each one that `own` has in its place."""
    rules_for(lang)
    lists = tomllib.loads((files(package_of(lang)) / "epu_terms.toml").read_text("utf-8"))
    where = "the terms"
    if isinstance(own, str | PathLike):
        where = str(own)
        try:
            own = tomllib.loads(Path(own).read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", f'write UTF-8 lines like policy = ["tax", "tariff"] ({error})')
            raise InputError(f"{where}: {cause}") from None
    for name, terms in (own or {}).items():
        if name not in lists:
            raise InputError(f"{where}: the lists are {', '.join(Terms._fields)}, not {name!r}")
        if not (isinstance(terms, list | tuple) and terms and all(map(_is_term, terms))):
            raise InputError(f"{where}: {name} must be a list of one or more terms")
        lists[name] = terms
    return Terms(**{name: re.compile("|".join(map(_pattern, terms))) for name, terms in lists.items()})


def _is_term(term: object) -> bool:
    return isinstance(term, str) and bool(plain(term).replace("*", "").strip())


def _pattern(term: str) -> str:
    """A Latin term matches whole words, or their start if it ends in *. Others match anywhere."""
    term = plain(term).strip()
    stem = term.rstrip("*").strip()
    # Looking behind from the second character lets the engine skip ahead to the first.
    first = re.escape(stem[0]) + (f"(?<!{LETTER}.)" if re.match(LETTER, stem) else "")
    rest = r"\s+".join(map(re.escape, re.split(r"\s+", stem[1:])))
    return first + rest + (f"(?!{LETTER})" if re.match(LETTER, term[-1]) else "")
