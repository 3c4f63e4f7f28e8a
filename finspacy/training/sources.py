"""Labelled records."""

import hashlib
from pathlib import Path
from typing import Any, cast

import srsly

Record = dict[str, Any]  # the format of assets/labels: see docs/training.md


def read_records(path: Path) -> list[Record]:
    return cast(list[Record], list(srsly.read_jsonl(path)))


def text_md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:8]
