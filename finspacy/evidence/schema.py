"""The store's tables, and the steps that bring an older store up to them."""

import json
import sqlite3

from finspacy.evidence.details import traits_of
from finspacy.metadata import normalise_company

APPLICATION_ID = int.from_bytes(b"FinS")
FORMAT_VERSION = 2
INDEXES_SINCE_2 = (
    "CREATE INDEX documents_by_name ON documents (name) WHERE name IS NOT NULL",
    "CREATE INDEX general_documents ON documents (moment) WHERE is_general",
    "CREATE INDEX corrections ON documents (company) WHERE is_correction",
)
# A store holds what a model found, but no vector, so it outlives the weights that filled it.
# `facts` and `words` are NULL where a document was stored without facts, as in format 1.
SCHEMA = (
    "CREATE TABLE settings (lang TEXT NOT NULL)",
    """CREATE TABLE documents (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, company TEXT, published TEXT, moment REAL,
        digest BLOB NOT NULL, details TEXT NOT NULL,
        name TEXT, is_general INTEGER NOT NULL DEFAULT 0, is_correction INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX documents_by_company ON documents (company, moment)",
    *INDEXES_SINCE_2,
    """CREATE TABLE texts (
        document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        sentences TEXT NOT NULL, text TEXT NOT NULL, facts TEXT)""",
    """CREATE TABLE pairs (
        number INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        spans TEXT NOT NULL, score REAL NOT NULL,
        is_relation INTEGER NOT NULL DEFAULT 1, facts TEXT, words TEXT)""",
    "CREATE INDEX pairs_by_document ON pairs (document)",
    "CREATE VIRTUAL TABLE terms USING fts5 (cause, effect, tokenize = ascii)",
    "CREATE TRIGGER forget AFTER DELETE ON pairs BEGIN DELETE FROM terms WHERE rowid = old.number; END",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
FROM_FORMAT_1 = (
    "ALTER TABLE documents ADD name TEXT",
    "ALTER TABLE documents ADD is_general INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE documents ADD is_correction INTEGER NOT NULL DEFAULT 0",
    *INDEXES_SINCE_2,
    "ALTER TABLE texts ADD facts TEXT",
    "ALTER TABLE pairs ADD is_relation INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE pairs ADD facts TEXT",
    "ALTER TABLE pairs ADD words TEXT",
    "DROP TABLE term_counts",
    "PRAGMA user_version = 2",
)


def format_of(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def create(connection: sqlite3.Connection, lang: str) -> None:
    for statement in SCHEMA:
        connection.execute(statement)
    connection.execute("INSERT INTO settings VALUES (?)", [lang])


def migrate(connection: sqlite3.Connection) -> None:
    """Only adds columns, and runs no model, so that even a large store opens in seconds."""
    if format_of(connection) != 1:  # another process got there first
        return
    for statement in FROM_FORMAT_1:
        connection.execute(statement)
    sql = "SELECT number, company, details, text FROM documents JOIN texts ON document = number"
    rows = [
        # Codes and tickers are now spelt in one way.
        (normalise_company(company) or company, *traits_of(text, company, json.loads(details)), number)
        for number, company, details, text in connection.execute(sql)
    ]
    connection.executemany(
        "UPDATE documents SET company = ?, name = ?, is_general = ?, is_correction = ? WHERE number = ?", rows
    )
