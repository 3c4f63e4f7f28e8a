"""Which company a code or a name stands for, and whether a stored document is a version of the note."""

import json
from dataclasses import replace
from typing import Any

from finspacy.errors import InputError
from finspacy.evidence.database import Database
from finspacy.evidence.details import name_key
from finspacy.evidence.scope import Scope
from finspacy.metadata import normalise_company

SHORTEST_SHARED = 10  # characters; a shorter sentence is a heading or a greeting that any two texts may share
MAX_SUGGESTED = 3


def codes_of(database: Database, company: str) -> list[str]:
    """The code itself if it is stored; or else the stored codes of companies with exactly that name."""
    with database.transaction() as connection:
        if connection.execute("SELECT 1 FROM documents WHERE company = ?", [company]).fetchone():
            return [company]
        sql = "SELECT DISTINCT company FROM documents WHERE name = ? AND company IS NOT NULL ORDER BY 1"
        return [code for (code,) in connection.execute(sql, [name_key(company)])]


def code_of(database: Database, company: object) -> str | None:
    """What the user gave, unless it is a stored company's name."""
    if (given := normalise_company(company)) is None:
        return None
    if len(codes := codes_of(database, given)) > 1:
        raise InputError(f"{given} is the name of {' and '.join(codes)}; give the code")
    return codes[0] if codes else given


def resolved(database: Database, scope: Scope) -> Scope:
    """With the company's code, and with its name, which finds the documents that state no code."""
    if (code := code_of(database, scope.company)) is None:
        return scope
    sql = "SELECT name FROM documents WHERE company = ? AND name IS NOT NULL ORDER BY moment DESC"
    with database.transaction() as connection:
        stored = connection.execute(sql, [code]).fetchone()
    return replace(scope, company=code, name=stored[0] if stored else name_key(code))


def note_scope(database: Database, text: str, details: dict[str, Any], days: int | None) -> Scope:
    """Leaves out the stored document with the note's id, unless that is plainly another one."""
    if not details.get("company") and not details.get("name_is_guessed"):
        details = details | {"company": details.get("name")}
    if _is_namesake(database, text, details):
        details = details | {"id": None}
    return resolved(database, Scope.of_note(text, details, days))


def _is_namesake(database: Database, text: str, details: dict[str, Any]) -> bool:
    """Whether a stored document only shares the note's id, as rows of two numbered tables may."""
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


def unknown_company(database: Database, scope: Scope) -> str | None:
    """Says so if the store has no document of the scope's company, with the stored names that are like it."""
    if scope.company is None:
        return None
    own, values = scope.own_documents()
    with database.transaction() as connection:
        if connection.execute(f"SELECT 1 FROM documents d WHERE {own}", values).fetchone():
            return None
        sql = """SELECT json_extract(details, '$.name'), company FROM documents
            WHERE name IS NOT NULL AND instr(name, ?) GROUP BY name LIMIT ?"""
        alike = connection.execute(sql, [scope.name or scope.company, MAX_SUGGESTED]).fetchall()
    names = ", ".join(f"{name} ({code})" if code else name for name, code in alike)
    return f"the store has no document of company {scope.company}" + (f"; it has {names}" if names else "")


def attribution(database: Database, id_: str) -> dict[str, Any]:
    """Whether a stored document has a `company` to serve, and whether it is known when it was `published`."""
    sql = """SELECT coalesce(company, name) IS NOT NULL OR is_general, published IS NOT NULL
        FROM documents WHERE id = ?"""
    with database.transaction() as connection:
        company, published = connection.execute(sql, [id_]).fetchone() or (True, True)
    return {"id": id_, "company": company, "published": published}


def unattributed(database: Database) -> str | None:
    """Says so if some documents serve no company because theirs is unknown."""
    sql = "SELECT count(*) FROM documents WHERE company IS NULL AND name IS NULL AND NOT is_general"
    with database.transaction() as connection:
        [count] = connection.execute(sql).fetchone()
    if not count:
        return None
    subject = f"{count:,} stored documents have" if count > 1 else "1 stored document has"
    return (
        f"{subject} no company, so cannot be cited for one; add again with --company, --sidecar or --general"
    )
