"""All that knows a language. Each has a package here that defines `RULES`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from finspacy.errors import PipelineError

LANGUAGES = ("ja", "en")


@dataclass(frozen=True)
class Rules:
    name: str
    tokenizer: dict[str, Any]  # the [nlp.tokenizer] block of our pipelines
    sentence_ends: Callable[[str], list[int]]  # offsets where sentences end within one unwrapped line
    continues: Callable[[str, str], bool]  # whether a line plainly runs on into the next
    # From a token's text, norm and tag: the word to look up, and the features to hash.
    describe: Callable[[str, str, str], tuple[str, tuple[str, str, str, str]]]
    is_foreign: Callable[[str], bool]
    host_tokenizers: tuple[dict[str, Any], ...] = ()  # other settings of `tokenizer` to train on


@cache
def rules_for(lang: str) -> Rules:
    if lang not in LANGUAGES:
        raise PipelineError(f"finspacy has no rules or weights for {lang!r}; use {' or '.join(LANGUAGES)}")
    return import_module(f"finspacy.lang.{lang}").RULES
