"""Writes one document into a store, without losing what is there."""

import json
import sqlite3
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from finspacy.errors import StoreError
from finspacy.evidence.details import traits_of
from finspacy.evidence.findings import compact_json, pairs_of
from finspacy.evidence.index import indexed_terms
from finspacy.evidence.pairs import Pair, Source
from finspacy.evidence.scope import digest_of, moment_of

FINDINGS = ("facts", "drivers", "summary")
NAMING = ("name", "name_is_guessed")


class Stored(NamedTuple):
    text: str
    company: str | None
    published: str | None
    details: dict[str, Any]

    def conflict(self, new: "Stored") -> str | None:
        """What would be lost if `new` took its place."""
        if new.text != self.text:
            return "another text"
        for label, ours, theirs in (
            ("company", self.company, new.company),
            ("date", self.published, new.published),
        ):
            if ours and theirs and ours != theirs:
                return f"the {label} {ours}, not {theirs}"
        return None

    def merged(self, new: "Stored") -> "Stored":
        """The same text keeps the details that `new` leaves out. Another text inherits nothing."""
        if new.text != self.text:
            return new
        # A folder's name never takes the place of a stated one.
        keeps_name = "name" not in new.details or (
            "name" in self.details and "name_is_guessed" in new.details
        )
        details = {key: value for key, value in (self.details | new.details).items() if key not in NAMING}
        naming = (self if keeps_name else new).details
        details |= {key: naming[key] for key in NAMING if key in naming}
        return Stored(self.text, new.company or self.company, new.published or self.published, details)


def stored_as(connection: sqlite3.Connection, id_: str | None) -> Stored | None:
    sql = (
        "SELECT text, company, published, details FROM documents JOIN texts ON document = number WHERE id = ?"
    )
    row = connection.execute(sql, [id_]).fetchone()
    return row and Stored(row[0], row[1], row[2], json.loads(row[3]))


@dataclass(frozen=True)
class Entry:
    """A document that is ready to write, so that other writers need not wait for its preparation."""

    source: Source
    pairs: list[Pair]
    findings: str | None  # the facts, drivers and summary, as JSON

    @classmethod
    def of(cls, source: Source, line: dict[str, Any]) -> "Entry":
        pairs = [replace(pair, packed_words=pair.pack_words()) for pair in pairs_of(source, line)]
        findings = compact_json({key: line.get(key) for key in FINDINGS}) if "facts" in line else None
        return cls(source, pairs, findings)

    def write(self, connection: sqlite3.Connection, may_replace: bool) -> str | StoreError:
        source = self.source
        new = Stored(source.content.text, source.company, source.published, source.content.details)
        if (old := stored_as(connection, source.id)) is None:
            self._insert(connection, new)
            return "added"
        if (conflict := old.conflict(new)) and not may_replace:
            return StoreError(self._refusal(old, conflict))
        connection.execute("DELETE FROM documents WHERE id = ?", [source.id])
        self._insert(connection, merged := old.merged(new))
        return "replaced" if conflict else "unchanged" if merged == old else "updated"

    def _refusal(self, old: Stored, conflict: str) -> str:
        id_, new_file, old_file = (
            self.source.id,
            self.source.content.details.get("source"),
            old.details.get("source"),
        )
        place = f"{new_file}: " if new_file and new_file != id_ else ""
        origin = f", from {old_file}" if old_file and old_file != id_ else ""
        return (
            f"{place}the id {id_!r} is stored with {conflict}{origin}; "
            "give this one its own id, or use --replace (in Python, replace=True)"
        )

    def _insert(self, connection: sqlite3.Connection, stored: Stored) -> None:
        text, company, published, details = stored
        row = [self.source.id, company, published, moment_of(published, self.source.lang), digest_of(text)]
        row += [compact_json(details), *traits_of(text, company, details)]
        document = connection.execute("INSERT INTO documents VALUES (NULL,?,?,?,?,?,?,?,?,?)", row).lastrowid
        row = [document, compact_json(self.source.content.sentences), text, self.findings]
        connection.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", row)
        for pair in self.pairs:
            row = [document, compact_json([pair.cause, pair.effect, pair.clue, pair.subject]), pair.score]
            row += [pair.is_relation, pair.packed_facts, pair.packed_words]
            number = connection.execute("INSERT INTO pairs VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            terms = indexed_terms(pair, company)
            connection.execute("INSERT INTO terms (rowid, cause, effect) VALUES (?, ?, ?)", [number, *terms])
