"""Whose a stored document is: the note's own earlier self, or a company other than the one that was meant."""

import json
from typing import Any

from finspacy.evidence.database import Database
from finspacy.evidence.scope import Scope
from finspacy.metadata import SECURITIES_CODE

SHORTEST_SHARED = 10  # characters; a shorter sentence is a heading or a greeting that any two texts may share


def note_scope(database: Database, text: str, details: dict[str, Any], days: int | None) -> Scope:
    """Leaves out the stored document with the note's id, unless that is plainly another one."""
    return Scope.of_note(
        text, details | {"id": None} if _is_namesake(database, text, details) else details, days
    )


def _is_namesake(database: Database, text: str, details: dict[str, Any]) -> bool:
    """Two tables that each number their rows share ids. A revised note keeps a sentence, or its details."""
    sql = """SELECT text, sentences, published, details FROM documents JOIN texts ON document = number
        WHERE id = ?"""
    with database.transaction() as connection:
        row = connection.execute(sql, [details.get("id")]).fetchone()
    if row is None:
        return False
    stored_text, bounds, published, others = row
    stored = json.loads(others) | {"published": published}
    stated = [(stored.get(key), details.get(key)) for key in ("kind", "source", "published")]
    sentences = (
        stored_text[start:end] for start, end in json.loads(bounds) if end - start >= SHORTEST_SHARED
    )
    differs = any(theirs and ours and theirs != ours for theirs, ours in stated)
    return differs and not any(sentence in text for sentence in sentences)


def unknown_company(database: Database, company: str | None) -> str | None:
    """Says so if the store has no document of the company, with the code if a name was given for it."""
    with database.transaction() as connection:
        if (
            not company
            or connection.execute("SELECT 1 FROM documents WHERE company = ?", [company]).fetchone()
        ):
            return None
        cause = f"the store has no document of company {company}"
        sql = """SELECT company, json_extract(details, '$.name') AS name FROM documents
            WHERE company IS NOT NULL AND instr(lower(name), lower(?))"""
        named = None if SECURITIES_CODE.fullmatch(company) else connection.execute(sql, [company]).fetchone()
    return f"{cause}; {named[1]} is there as {named[0]}" if named else cause
