"""The train, dev and test parts. Dev picks the checkpoint; test is only reported."""

import hashlib
import re
import unicodedata
from typing import Any

from finspacy.errors import InputError
from finspacy.training.own.inputs import Log
from finspacy.training.records import Record

Parts = dict[str, list[Record]]

HELD_OUT_SHARE = 0.15  # for each of dev and test
MIN_DOCUMENTS = 30
PARTS = ("test", "dev", "train")  # a text that is in two stays in the earlier
SPELLINGS = {"training": "train", "val": "dev", "valid": "dev", "validation": "dev"}


def split_records(records: list[Record], log: Log) -> Parts:
    """A document's part depends only on its text, so rows that were held out stay so as the data grows."""
    texts: list[str] = [record.get("document") or record["text"] for record in records]
    keys = {text: _key(text) for text in set(texts)}
    if (count := len(set(keys.values()))) < MIN_DOCUMENTS:
        raise InputError(
            f"too few rows: {count} different labelled texts, and training needs {MIN_DOCUMENTS}"
        )
    stated = list(map(_stated_part, records))
    twins = {keys[text]: part for text, part in zip(texts, stated, strict=True) if part}
    parts: Parts = {part: [] for part in PARTS}
    named = set(stated)
    for record, text, part in zip(records, texts, stated, strict=True):
        drawn = _drawn_part(keys[text])
        part = part or twins.get(keys[text], drawn)
        # A part that the user's own split lacks is taken from their training rows.
        parts[drawn if part == "train" and drawn not in named else part].append(record)
    return _without_leaks(parts, log)


def _key(text: str) -> bytes:
    """The same for texts that differ only in figures, punctuation, case or width."""
    letters = re.sub(r"[\W\d_]+", "", unicodedata.normalize("NFKC", text).casefold())
    return hashlib.sha256(letters.encode()).digest()[:8]


def _drawn_part(key: bytes) -> str:
    return PARTS[min(2, int(int.from_bytes(key) / 2**64 / HELD_OUT_SHARE))]


def _stated_part(record: Record) -> str | None:
    name = str(record["cells"].get("split") or "").lower()
    if name and SPELLINGS.get(name, name) not in PARTS:
        raise InputError(f"{record['place']}: split is train, dev or test, not {name[:20]!r}")
    return SPELLINGS.get(name, name) or None


def _without_leaks(parts: Parts, log: Log) -> Parts:
    homes: dict[bytes, str] = {}
    kept: Parts = {part: [] for part in PARTS}
    for part in PARTS:
        for record in parts[part]:
            if homes.setdefault(_key(record["text"]), part) == part:
                kept[part].append(record)
            else:
                log.skip("that repeat a held-out text", record["place"])
    return kept


def check_classes(parts: Parts, pipe: Any) -> None:
    """Refuse data that a constant answer would fit, or that leaves nothing to score."""
    if empty := [part for part in PARTS if not parts[part]]:
        raise InputError(f"too few rows: the {empty[-1]} part is empty; add some, or change their `split`")
    sides = {record.get("stance") for record in parts["train"]} - {None}
    if len(sides) == 1:
        name = ("neutral", "positive", "negative")[sides.pop()]  # type: ignore[index]
        raise InputError(f"one class: every stance in the training part is {name}; add rows with another")
    if pipe.factory == "fin_uncertainty" and all(map(_is_all_uncertain, parts["train"])):
        raise InputError("one class: every text in the training part is uncertain; add some that are not")
    for part in reversed(PARTS):
        if pipe.factory != "fin_salience" and not any(
            r.get(key) for r in parts[part] for key in pipe.label_keys
        ):
            raise InputError(
                f"one class, or too few rows: none of the {len(parts[part]):,} texts in the {part} part "
                f"has anything for {pipe.factory} to find"
            )


def _is_all_uncertain(record: Record) -> bool:
    if "uncertain" in record:
        return len(set(record["uncertain"])) == len(record["sentences"])
    return record["uncertainty"] >= 0.5
