"""The `package` step."""

import shutil
from pathlib import Path


def package(weights: Path, models: Path) -> None:
    """Copy WEIGHTS to the package's folder for the language, beside its card."""
    shutil.copytree(weights, models, dirs_exist_ok=True)
