"""Which documents may serve as evidence: the rules of time and identity, in one place."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from finspacy.errors import InputError
from finspacy.lang.vocabulary import vocabulary_for
from finspacy.metadata import normalise_company, normalise_date

LOOK_BACK_DAYS = 120
MAX_DAYS = 1_000_000
DAY = 86_400
Condition = tuple[str, list[Any]]  # SQL on the documents table, as `d`, and its values


def moment_of(published: str | None, lang: str) -> float | None:
    """Seconds since 1970. A date without a time means the end of that day."""
    if published is None:
        return None
    moment = datetime.fromisoformat(published)
    if "T" not in published:
        moment = datetime.combine(moment, time.max)
    return moment.replace(tzinfo=moment.tzinfo or vocabulary_for(lang).time_zone).timestamp()


def digest_of(text: str) -> bytes:
    """The same for texts that differ only in spacing."""
    return hashlib.sha256("".join(text.split()).encode()).digest()[:16]


@dataclass(frozen=True)
class Scope:
    company: str | None
    every_company: bool
    as_of: str | None
    days: int | None
    note_id: str | None = None
    note_digest: bytes | None = None
    name: str | None = None  # the company's, as the store spells it

    def __post_init__(self) -> None:
        if self.days is not None and not 0 <= self.days <= MAX_DAYS:
            raise InputError(f"the days to look back are 1 to {MAX_DAYS:,}, or 0 for no limit")

    @classmethod
    def of_query(cls, company: object, as_of: object, days: int | None) -> "Scope":
        if "" in (company, as_of):  # as from an unset variable in a shell
            raise InputError("the company or the date is empty; give it, or leave it out")
        code = normalise_company(company)
        return cls(code, code is None, normalise_date(as_of), days)

    @classmethod
    def of_note(cls, text: str, details: dict[str, Any], days: int | None) -> "Scope":
        return cls(
            details.get("company"), False, details.get("published"), days, details.get("id"), digest_of(text)
        )

    def own_documents(self) -> Condition:
        """The company's: by its code, or by its name where they state no code."""
        sql = """d.number IN (SELECT number FROM documents WHERE company = ?
            UNION ALL SELECT number FROM documents WHERE name = ? AND +company IS NULL)"""
        return sql, [self.company, self.name]

    def shared_documents(self) -> str:
        """Those without a code that may serve too. For a company they must have been declared general."""
        if self.every_company:
            return "d.company IS NULL"
        return "d.is_general" if self.company else "d.company IS NULL AND (d.is_general OR d.name IS NULL)"

    def conditions(self, lang: str) -> Condition:
        """For all but the company."""
        sql, values = "d.id IS NOT ? AND d.digest IS NOT ? AND ", [self.note_id, self.note_digest]
        if (until := moment_of(self.as_of, lang)) is not None:
            since = until - self.days * DAY if self.days else float("-inf")
            return sql + "d.moment BETWEEN ? AND ?", [*values, since, until]
        published, more = self.already_out(lang)
        return sql + published, values + more

    def already_out(self, lang: str) -> Condition:
        """Published by the date, however long before, or undated."""
        if (until := moment_of(self.as_of, lang)) is not None:
            return "(d.moment IS NULL OR d.moment <= ?)", [until]
        # What is in the store and dated today has been published, though its day has not ended.
        now = datetime.now(vocabulary_for(lang).time_zone)
        sql = "(d.moment IS NULL OR d.moment <= ? OR d.published = ?)"
        return sql, [now.timestamp(), now.date().isoformat()]

    def whose(self) -> str:
        if self.every_company:
            return ""
        return f" of company {self.company}" if self.company else " without a company"

    def when(self) -> str:
        if self.as_of is None:
            return "published by now"
        return f"dated in the {self.days} days to {self.as_of}" if self.days else f"dated by {self.as_of}"
