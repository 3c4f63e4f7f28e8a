"""What a document's details say about its use as evidence."""

import re
import unicodedata
from typing import Any, NamedTuple

from finspacy.evidence.corrections import is_correction

GENERAL_KINDS = frozenset({"general", "news", "macro", "ニュース", "報道", "新聞", "マクロ"})
LEGAL_FORM = re.compile(
    r"株式会社|有限会社|合同会社|\([株有]\)|\b(?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc)\b"
)


class Traits(NamedTuple):
    name: str | None  # the company's, as `name_key` spells it
    is_general: bool  # it serves every company
    is_correction: bool


def traits_of(text: str, company: str | None, details: dict[str, Any]) -> Traits:
    kind = _fold(str(details.get("kind") or "")).strip()
    name = None if details.get("name_is_guessed") else details.get("name")
    # News about one company says nothing of another's results.
    is_general = company is None and (kind in GENERAL_KINDS or bool(details.get("general")))
    return Traits(name_key(str(name or "")) or None, is_general, is_correction(text, kind))


def name_key(name: str) -> str:
    """The same for 甲製作所 and （株）甲製作所, or for Acme and ACME, Inc."""
    return re.sub(r"\W", "", LEGAL_FORM.sub("", _fold(name)))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
