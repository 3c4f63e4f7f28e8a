"""The store's file: its format, and a connection for each process and thread."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from finspacy.errors import StoreError

APPLICATION_ID = int.from_bytes(b"FinS")
FORMAT_VERSION = 1
WAIT_SECONDS = 60
# Nothing here comes from a model's weights but the pairs' offsets, so a store outlives them.
SCHEMA = (
    "CREATE TABLE settings (lang TEXT NOT NULL)",
    """CREATE TABLE documents (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, company TEXT, published TEXT, moment REAL,
        digest BLOB NOT NULL, details TEXT NOT NULL)""",
    "CREATE INDEX documents_by_company ON documents (company, moment)",
    """CREATE TABLE texts (
        document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        sentences TEXT NOT NULL, text TEXT NOT NULL)""",
    """CREATE TABLE pairs (
        number INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        spans TEXT NOT NULL, score REAL NOT NULL)""",
    "CREATE INDEX pairs_by_document ON pairs (document)",
    "CREATE VIRTUAL TABLE terms USING fts5 (cause, effect, tokenize = ascii)",
    "CREATE VIRTUAL TABLE term_counts USING fts5vocab (terms, row)",
    "CREATE TRIGGER forget AFTER DELETE ON pairs BEGIN DELETE FROM terms WHERE rowid = old.number; END",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Database:
    def __init__(self, path: Path, create_for: str | None = None):
        """`create_for` is the language of a store to make, if there is none."""
        self.path = path
        self._absolute = path.resolve()
        self._local = threading.local()
        # A pipeline never closes its store, and an open one would leave its write-ahead log behind.
        weakref.finalize(self, _close, self._local)
        is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
        if is_new and create_for:
            self._create(create_for)
        elif not path.exists():
            raise StoreError(f"{path}: no such store; make one with `finspacy add`")
        self.lang = self._check()

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self._absolute,)

    def _create(self, lang: str) -> None:
        if not self.path.parent.is_dir():
            raise StoreError(f"{self.path}: there is no folder {self.path.parent}")
        with self.transaction("IMMEDIATE") as connection:
            # Another process may have made it while we waited.
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in SCHEMA:
                    connection.execute(statement)
                connection.execute("INSERT INTO settings VALUES (?)", [lang])

    def _check(self) -> str:
        with self.transaction() as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StoreError(f"{self.path}: not a finspacy evidence store")
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise StoreError(
                    f"{self.path}: format {version} is newer than this finspacy reads; upgrade finspacy"
                )
            return connection.execute("SELECT lang FROM settings").fetchone()[0]

    def _connection(self) -> sqlite3.Connection:
        connections = vars(self._local)  # by process, since a fork must not use or close its parent's
        if (process := str(os.getpid())) not in connections:
            connections[process] = sqlite3.connect(self._absolute, WAIT_SECONDS, isolation_level=None)
            connections[process].execute("PRAGMA foreign_keys = ON")
        return connections[process]

    @contextmanager
    def transaction(self, mode: str = "DEFERRED", before: str = "") -> Iterator[sqlite3.Connection]:
        """One consistent view; its changes are kept all or not at all."""
        try:
            with self._connection() as connection:
                connection.execute(before)
                connection.execute(f"BEGIN {mode}")
                yield connection
        except UnicodeEncodeError as error:
            raise StoreError(f"{error.object[:60]!r} is not valid Unicode") from None
        except sqlite3.DatabaseError as error:
            foreign = getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB" or self.path.is_dir()
            raise StoreError(
                f"{self.path}: {'not a finspacy evidence store' if foreign else error}"
            ) from None

    def writing(self) -> Any:
        # With a write-ahead log, readers go on during a write.
        return self.transaction("IMMEDIATE", before="PRAGMA journal_mode = WAL")

    def close(self) -> None:
        _close(self._local)


def _close(connections: threading.local) -> None:
    if connection := vars(connections).pop(str(os.getpid()), None):
        connection.close()
