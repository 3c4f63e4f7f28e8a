"""Everything that depends on the language. Each language has a package here that defines `RULES`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

import catalogue

from finspacy.errors import InputError, PipelineError
from finspacy.lang.amounts import NO_AMOUNTS, AmountRules

LANGUAGES = ("ja", "en")  # those that have shipped weights
# Other packages' Rules, by spaCy's language code. Their entry points are in the group `finspacy_languages`.
languages = catalogue.create("finspacy", "languages", entry_points=True)
SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Rules:
    name: str
    sentence_ends: Callable[[str], list[int]]  # offsets where sentences end within one unwrapped line
    continues: Callable[[str, str], bool]  # whether a line plainly runs on into the next
    # From a token's text, norm and tag: the word to look up, and the features to hash.
    describe: Callable[[str, str, str], tuple[str, tuple[str, str, str, str]]]
    is_foreign: Callable[[str], bool]
    # The [nlp.tokenizer] block of our pipelines.
    tokenizer: dict[str, Any] = field(default_factory=lambda: {"@tokenizers": "spacy.Tokenizer.v1"})
    stance: re.Pattern[str] = re.compile("(?!)")  # with the groups mild, positive and negative
    why: str = "{}?"  # the question about a forecast, for the transformer tier
    keyword_ending: str = ""  # a pattern for what is deleted with a keyword, as it would give the label away
    amounts: AmountRules = NO_AMOUNTS
    host_tokenizers: tuple[dict[str, Any], ...] = ()  # other settings of `tokenizer` to train on
    package: str | None = None  # for another package's language: see `package_of`


@cache
def rules_for(lang: str) -> Rules:
    if lang in LANGUAGES:
        return import_module(f"finspacy.lang.{lang}").RULES
    if lang not in languages:
        raise PipelineError(f"finspacy has no rules or weights for {lang!r}; use {' or '.join(LANGUAGES)}")
    return languages.get(lang)  # type: ignore[return-value]


def package_of(lang: str) -> str:
    """The Python package with a language's `vocabulary` module and `epu_terms.toml`."""
    if package := f"finspacy.lang.{lang}" if lang in LANGUAGES else rules_for(lang).package:
        return package
    raise PipelineError(f"the rules for {lang!r} name no `package` with a vocabulary and keyword lists")


def check_language(text: str, lang: str) -> None:
    if broken := SURROGATE.search(text):
        raise InputError(f"the text is not valid Unicode at character {broken.start()}")
    rules = rules_for(lang)
    if rules.is_foreign(text):
        others = [code for code in LANGUAGES if not rules_for(code).is_foreign(text)]
        advice = "".join(f"; for {rules_for(c).name}, use --lang {c} or finspacy.load({c!r})" for c in others)
        raise InputError(f"the text is not {rules.name}, the pipeline's language{advice}")
