"""A text with what is known about it: what readers give, and what pipelines and stores take."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

MAX_CHARACTERS = 1_000_000  # spaCy's own default limit; a long annual report has a fifth of it

Guidance = Literal["raised", "cut", "unchanged", "new"]


class StatedFigure(TypedDict):
    """A line item of the whole company, consolidated where it has subsidiaries, for the period reported."""

    value: int  # in whole units of the currency; a loss is negative
    previous_value: int | None  # of the same period a year earlier
    change_percent: float | None  # as stated, or else from the two values if both are positive
    currency: str  # such as JPY
    source: Literal["xbrl", "table"]


class Stated(TypedDict):
    """What a filing states in XBRL or a results table. What cannot be read for certain is None."""

    sales: StatedFigure | None
    operating_profit: StatedFigure | None
    ordinary_profit: StatedFigure | None
    net_profit: StatedFigure | None
    guidance: Guidance | None  # by operating profit, or else the next line down


@dataclass(frozen=True)
class Document:
    text: str
    id: str | None = None
    company: str | None = None  # a Japanese company's four-character code, or a ticker
    published: str | None = None  # ISO 8601: a date, or a time with or without its offset
    kind: str | None = None
    name: str | None = None  # the company's
    source: str | None = None  # the file, or the member of a package
    row: int | None = None  # in a table or JSONL file, from 1, as an editor counts
    page_starts: tuple[int, ...] = ()  # the offset in `text` where each page starts
    meta: dict[str, Any] = field(default_factory=dict)
    stated: Stated | None = None
    name_is_guessed: bool = False  # the name is only that of the file or its folder: for display alone

    def digest(self) -> str:
        """The same for the same text, company and date."""
        return hashlib.sha256(repr((self.text, self.company, self.published)).encode()).hexdigest()

    def details(self) -> dict[str, Any]:
        """All but the text, as plain data. `stated` and `name_is_guessed` are there only where set."""
        unset = [name for name in ("stated", "name_is_guessed") if not getattr(self, name)]
        return {name: value for name, value in vars(self).items() if name not in ("text", *unset)}
