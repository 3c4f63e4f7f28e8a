"""What to do with each document, as plain data that a worker can be sent."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from finspacy.errors import PipelineError
from finspacy.lang import LANGUAGES, rules_for

PACKAGE = Path(__file__).parent.parent
RESULT_KEYS = {
    "fin_sentencizer": "sentences",
    "fin_salience": "polarity",
    "fin_clues": "relations",
    "fin_causal": "relations",
    "fin_forecast": "forecasts",
    "fin_uncertainty": "uncertainty",
    "fin_facts": "facts",
}


@dataclass(frozen=True)
class Recipe:
    model: str = "ja"
    only: tuple[str, ...] | None = None
    forecasts: tuple[str, ...] | None = None
    evidence: dict[str, Any] | None = None  # the config of fin_evidence
    gpu_id: int = -1

    def __post_init__(self) -> None:
        if unknown := set(self.only or ()) - set(RESULT_KEYS):
            raise PipelineError(f"{min(unknown)!r} is not one of the components {', '.join(RESULT_KEYS)}")
        model_folder(self.model)

    def result_keys(self) -> set[str]:
        return {RESULT_KEYS[pipe] for pipe in self.only or RESULT_KEYS}

    @cached_property
    def lang(self) -> str:
        return model_language(self.model)

    def is_foreign(self, text: str) -> bool:
        return rules_for(self.lang).is_foreign(text)

    def fingerprint(self) -> str:
        """A hash of everything that could change a result, apart from the documents."""
        files = sorted(model_folder(self.model).rglob("*"))
        if self.evidence:
            files += [Path(f"{self.evidence['store']}{ending}") for ending in ("", "-wal")]
        states = [(str(file), file.stat()) for file in files if file.is_file()]
        # A reader leaves an empty write-ahead log behind.
        stamps = [(name, state.st_size, state.st_mtime_ns) for name, state in states if state.st_size]
        return repr((self, version("finspacy"), stamps))


def as_tuple(values: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if values is None else (values,) if isinstance(values, str) else tuple(values)


def model_folder(model: str) -> Path:
    """Where the weights lie, found without importing spaCy."""
    if model in LANGUAGES:
        return PACKAGE / "models" / model
    package = find_spec(model) if model.isidentifier() else None
    for folder in [model, *(package and package.submodule_search_locations or ())]:
        if Path(folder, "meta.json").is_file():
            return Path(folder)
    raise PipelineError(f"{model} is neither a language ({', '.join(LANGUAGES)}) nor a saved pipeline")


def model_language(model: str) -> str:
    return (
        model if model in LANGUAGES else json.loads((model_folder(model) / "meta.json").read_bytes())["lang"]
    )
