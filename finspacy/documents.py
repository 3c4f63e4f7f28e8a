"""A text with what is known about it: what readers give, and what pipelines and stores take."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

MOST_CHARACTERS = 1_000_000  # spaCy's own default limit; a long annual report has a fifth of it


@dataclass(frozen=True)
class Document:
    text: str
    id: str | None = None
    company: str | None = None  # a Japanese company's four-character code
    published: str | None = None  # ISO 8601: a date, or a time with or without its offset
    kind: str | None = None
    name: str | None = None  # the company's
    source: str | None = None  # the file, or the member of a package
    row: int | None = None  # in a table or JSONL file, from 1, as an editor counts
    page_starts: tuple[int, ...] = ()  # the offset in `text` where each page starts
    meta: dict[str, Any] = field(default_factory=dict)

    def digest(self) -> str:
        """The same for the same text, company and date."""
        return hashlib.sha256(repr((self.text, self.company, self.published)).encode()).hexdigest()

    def details(self) -> dict[str, Any]:
        """All but the text, as plain data."""
        return {name: value for name, value in vars(self).items() if name != "text"}
