"""Making pipelines and Docs."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from finspacy.annotations import ASKED, DOCUMENT
from finspacy.documents import Document
from finspacy.errors import InputError, PipelineError
from finspacy.lang import LANGUAGES, check_language, languages, rules_for
from finspacy.metadata import normalise_company, normalise_date
from finspacy.startup import collection_paused

DEFAULT_PIPES = (
    "fin_sentencizer",
    "fin_salience",
    "fin_clues",
    "fin_causal",
    "fin_forecast",
    "fin_uncertainty",
    "fin_facts",
)
ALL_PIPES = (*DEFAULT_PIPES, "fin_evidence")


@collection_paused()
def load(name: str | Path = "ja", *, only: Iterable[str] | None = None, **options: Any) -> Language:
    """The shipped pipeline for "ja" or "en", or one that was saved. `only` names the components to run.

    Other options are those of `spacy.load`, which calls this function for `spacy.load("finspacy")`.
    """
    if name in LANGUAGES or (isinstance(name, str) and name in languages):
        nlp = add_pipes(blank(str(name), options.pop("vocab", True)))
        if any(options.values()):
            overrides = spacy.util.dict_to_dot(options.pop("config", {}), for_overrides=True)
            config = spacy.util.load_config_from_str(nlp.config.to_str(), overrides)
            nlp = spacy.util.load_model_from_config(config, vocab=nlp.vocab, **options)
            _keep_long_runs_whole(nlp)
    elif (Path(name) / "config.cfg").is_file() or (
        isinstance(name, str) and name and spacy.util.is_package(name)
    ):
        nlp = spacy.load(name, **options)
        _keep_long_runs_whole(nlp)
    else:
        raise PipelineError(f"{name} is neither a language ({', '.join(LANGUAGES)}) nor a saved pipeline")
    if only is not None:
        wanted = {only} if isinstance(only, str) else set(only)
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        # The others can find sentences and clues for themselves.
        if missing := wanted - {*factories.values(), "fin_sentencizer", "fin_clues"}:
            raise PipelineError(f"the pipeline {name} has no component {min(missing)}")
        for pipe, factory in factories.items():
            is_ours = factory in ALL_PIPES or hasattr(nlp.get_pipe(pipe), "label_keys")
            if is_ours and factory not in wanted:
                nlp.disable_pipe(pipe)
    return nlp


def add_pipes(nlp: Language) -> Language:
    """Add those of the default components that are missing, in order, and lift Sudachi's length limit.

    Another package's language has no shipped weights, so it gets only the sentencizer.
    """
    rules_for(nlp.vocab.lang)
    tokenizer = nlp.config["nlp"]["tokenizer"]
    if (
        tokenizer["@tokenizers"] == "spacy.ja.JapaneseTokenizer"
        and type(nlp.tokenizer).__name__ == "JapaneseTokenizer"
    ):
        ours = rules_for("ja").tokenizer | {"split_mode": nlp.tokenizer.split_mode}  # type: ignore[union-attr]
        nlp.tokenizer = spacy.registry.resolve({"tokenizer": ours})["tokenizer"](nlp)
        nlp.config["nlp"]["tokenizer"] = ours
    _keep_long_runs_whole(nlp)
    for i, factory in enumerate(DEFAULT_PIPES if nlp.vocab.lang in LANGUAGES else ["fin_sentencizer"]):
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.component_names}
        if factory not in factories.values():
            nlp.add_pipe(
                factory, before=next((name for name, f in factories.items() if f in ALL_PIPES[i:]), None)
            )
    return nlp


def _keep_long_runs_whole(nlp: Language) -> None:
    """spaCy peels punctuation off a word one mark at a time, in quadratic time for a ruled line."""
    if isinstance(nlp.tokenizer, Tokenizer) and nlp.tokenizer.token_match is None:
        nlp.tokenizer.token_match = re.compile(r"(?=\S{100})\S*?[\W_]{30}").match


def blank(lang: str, vocab: Vocab | bool = True, **tokenizer: Any) -> Language:
    return spacy.blank(
        lang, vocab=vocab, config={"nlp": {"tokenizer": rules_for(lang).tokenizer | tokenizer}}
    )


def blank_pipelines(lang: str, vocab: Vocab | bool = True) -> list[Language]:
    """One for each way that host pipelines split this language's words, ours first."""
    return tokenizers_like(blank(lang, vocab))


def tokenizers_like(nlp: Language) -> list[Language]:
    """`nlp`, and a blank pipeline with its vocabulary for each other way that hosts split words."""
    own, rules = dict(nlp.config["nlp"]["tokenizer"]), rules_for(nlp.vocab.lang)
    if own["@tokenizers"] != rules.tokenizer["@tokenizers"]:
        return [nlp]
    ways = [own | settings for settings in (rules.tokenizer, *rules.host_tokenizers)]
    return [nlp, *(blank(nlp.vocab.lang, nlp.vocab, **way) for way in ways if way != own)]


def make_doc(
    nlp: Language, text: str | Document, *, forecasts: Iterable[str] | None = None, **details: Any
) -> Doc:
    """A Doc that knows its `id`, `company`, `published` and the other fields of a Document.

    `forecasts` are quotations from the text: fin_forecast answers "why?" for these, in place of its own.
    """
    document = replace(Document(text) if isinstance(text, str) else text, **details)
    document = replace(
        document,
        id=None if document.id is None else str(document.id),
        company=normalise_company(document.company),
        published=normalise_date(document.published),
    )
    if len(document.text) > nlp.max_length:
        raise InputError(f"the text is longer than {nlp.max_length:,} characters; split it")
    check_language(document.text, nlp.vocab.lang)
    doc = nlp.make_doc(document.text)
    doc.user_data[DOCUMENT] = document.details()
    if forecasts is not None:
        doc.user_data[ASKED] = [
            _locate(document.text, quote)
            for quote in ([forecasts] if isinstance(forecasts, str) else forecasts)
        ]
    return doc


def _locate(text: str, quote: str) -> list[int]:
    quote = quote.strip()
    if not quote or quote not in text:
        raise InputError(f"the forecast {quote!r} is not in the text; quote it exactly")
    return [text.index(quote), text.index(quote) + len(quote)]
