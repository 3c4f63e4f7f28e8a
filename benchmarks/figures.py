"""What the measurements share: their options, their inputs, and the pages that they rewrite."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language

from experiments.runs import Run, Settings
from experiments.tables import DOCS, Rows, markdown, rewrite
from experiments.takamine.labels import TANSHIN

ACCURACY, SPEED, README = "docs/accuracy.md", "docs/speed.md", "README.md"
NOT_MEASURED = "not measured"
FETCH = "run `spacy project assets --extra`, then `spacy project run unpack`"


@dataclass
class Figures:
    assets: Path
    work: Path
    pages: Path  # with README.md and docs/
    tanshin: Path

    def publish(self, page: str, name: str, header: Sequence[str], rows: Rows) -> None:
        table = markdown(header, rows)
        print(table, flush=True)
        rewrite(self.pages / page, name, table)

    def once(self, key: Sequence[object], compute: Callable[[], Any]) -> Any:
        """For what does not depend on our weights."""
        return Run("figures", Settings.recorded, self.assets, self.work, None).once(key, compute)


def say_missing(path: Path, cells: str, remedy: str = FETCH) -> None:
    print(f"There is no {path}, so {cells}; {remedy}.", file=sys.stderr)


def ginza() -> Language:
    return spacy.load("ja_ginza", exclude=["ner"])


def launch(measure: Callable[[Figures], None]) -> None:
    def command(
        assets: Path = Path("assets"),
        work: Path = Path("work"),
        pages: Path = DOCS.parent,
        tanshin: Path = TANSHIN,
    ) -> None:
        measure(Figures(assets, work, pages, tanshin))

    typer.run(command)
