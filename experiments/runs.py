"""What the papers' experiments share: their options, seeds, and results that outlast an interruption."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import spacy
import typer

from experiments.tables import DOCS, Rows, markdown, rewrite
from finspacy.ml.weights import MODELS


class Settings(StrEnum):
    paper = "paper"  # as published, as far as public data and models allow
    recorded = "recorded"  # those of the tables in docs/papers
    tiny = "tiny"  # seconds, on fixtures


@dataclass
class Run:
    name: str
    settings: Settings
    assets: Path  # with corpora/ and labels/
    work: Path
    encoder: str | None  # in place of the one that the settings name
    shipped_only: bool = False  # measure only the rows that depend on the shipped weights

    @property
    def folder(self) -> Path:
        folder = self.work / "experiments" / self.name / self.settings
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def once(self, key: Sequence[object], compute: Callable[[], Any], seed: int = 0) -> Any:
        """What `compute` gives under this seed, or gave in an earlier run. `key` is all it depends on."""
        path = self.folder / f"{hashlib.sha256(repr((*key, seed)).encode()).hexdigest()[:16]}.json"
        if not path.exists():
            spacy.util.fix_random_seed(seed)
            unfinished = path.with_suffix(".part")
            unfinished.write_text(json.dumps({"key": repr(key), "seed": seed, "result": compute()}))
            unfinished.replace(path)
        return json.loads(path.read_text())["result"]

    def report(self, page: str, name: str, header: Sequence[str], rows: Rows, label_columns: int = 0) -> None:
        """Print a table and save it. The recorded settings also rewrite it in docs/papers/PAGE.

        `label_columns` is how many cells name a row, in a table that `shipped_only` measures only in part.
        """
        table = markdown(header, rows)
        print(table)
        (self.folder / f"{name}.md").write_text(table, encoding="utf-8")
        if self.settings is Settings.recorded and self.encoder is None:
            rewrite(DOCS / "papers" / page, name, table, label_columns if self.shipped_only else 0)


def shipped(lang: str) -> str:
    """For the key of a result that depends on the shipped weights."""
    files = sorted((MODELS / lang).glob("*.safetensors"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]


def launch(name: str, experiment: Callable[[Run], None]) -> None:
    def command(
        settings: Settings = Settings.paper,
        assets: Path = Path("assets"),
        work: Path = Path("work"),
        encoder: str = "",
        gpu_id: int = -1,
    ) -> None:
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        experiment(Run(name, settings, assets, work, encoder or None))

    typer.run(command)
