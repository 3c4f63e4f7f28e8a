"""Measure again only the rows of docs/papers that depend on the shipped weights, and rewrite them in place.

The papers' own methods take hours or a GPU, and new weights do not change their rows.
"""

import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from experiments.runs import Run, Settings

# Each by its folder under work/experiments, which it shares with the full run.
EXPERIMENTS = {
    "yamaoka.survey": "yamaoka",
    "yamaoka.movies": "yamaoka",
    "takamine.orders": "takamine_orders",
    "takamine.clues": "takamine_clues",
    "takamine.patterns": "takamine_patterns",
    "takamine.evidence": "takamine_evidence",
    "kuwana.negatives": "kuwana",
}


def main(
    names: Annotated[list[str] | None, typer.Argument(help="papers or experiments; by default all")] = None,
    settings: Settings = Settings.recorded,
    assets: Path = Path("assets"),
    work: Path = Path("work"),
) -> None:
    chosen = [module for module in EXPERIMENTS if module.startswith(tuple(names or [""]))]
    if not chosen:
        raise typer.BadParameter(f"choose from {', '.join(EXPERIMENTS)}")
    for module in chosen:
        began = time.process_time()
        run = Run(EXPERIMENTS[module], settings, assets, work, encoder=None, shipped_only=True)
        import_module(f"experiments.{module}").experiment(run)
        print(f"{module}: {time.process_time() - began:.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    typer.run(main)
