"""The store's file, with a connection for each process and thread."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from finspacy.errors import StoreError
from finspacy.evidence import schema

WAIT_SECONDS = 60


class Database:
    def __init__(self, path: Path, create_for: str | None = None):
        """`create_for` is the language of a store to make, if there is none."""
        self.path = path
        self._absolute = self._file = path.resolve()
        self._local = threading.local()
        # A pipeline never closes its store, and an open one would leave its write-ahead log behind.
        weakref.finalize(self, _close, self._local)
        self.is_read_only = path.is_file() and not (_is_writable(path) and _is_writable(self._file.parent))
        is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
        if is_new and create_for:
            self._create(create_for)
        elif not path.exists():
            raise StoreError(f"{path}: no such store; make one with `finspacy add`")
        self.lang, version = self._check()
        if version < schema.FORMAT_VERSION:
            self._migrate()

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self._absolute,)

    def _create(self, lang: str) -> None:
        if not self.path.parent.is_dir():
            raise StoreError(f"{self.path}: there is no folder {self.path.parent}")
        with self.transaction("IMMEDIATE") as connection:
            # Another process may have made it while we waited.
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                schema.create(connection, lang)

    def _check(self) -> tuple[str, int]:
        with self.transaction() as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                raise StoreError(f"{self.path}: not a finspacy evidence store")
            if (version := schema.format_of(connection)) > schema.FORMAT_VERSION:
                raise StoreError(
                    f"{self.path}: format {version} is newer than this finspacy reads; upgrade finspacy"
                )
            return connection.execute("SELECT lang FROM settings").fetchone()[0], version

    def _migrate(self) -> None:
        if self.is_read_only:  # it stays as it is, and we read a copy
            self._folder = TemporaryDirectory()
            copy = Path(self._folder.name, "store.db")
            with self.transaction() as connection, closing(sqlite3.connect(copy)) as target:
                connection.backup(target)
            self.close()
            self._file = copy
        with self.transaction("IMMEDIATE") as connection:
            schema.migrate(connection)

    @property
    def _is_frozen(self) -> bool:
        return self.is_read_only and self._file == self._absolute

    def _connection(self) -> sqlite3.Connection:
        connections = vars(self._local)  # by process, since a fork must not use or close its parent's
        if (process := str(os.getpid())) not in connections:
            options = ""
            if self._is_frozen:
                # SQLite cannot start a write-ahead log here. Without one, nobody is writing.
                options = "?mode=ro" if Path(f"{self._file}-wal").exists() else "?immutable=1"
            connections[process] = sqlite3.connect(
                self._file.as_uri() + options, WAIT_SECONDS, isolation_level=None, uri=True
            )
            connections[process].execute("PRAGMA foreign_keys = ON")
        return connections[process]

    @contextmanager
    def transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """One consistent view; its changes are kept all or not at all. An inner one joins the outer."""
        with self._explained():
            if (connection := self._connection()).in_transaction:
                yield connection
                return
            try:
                with connection:
                    connection.execute(f"BEGIN {mode}")
                    yield connection
            finally:
                if self._is_frozen:  # so that the next query sees what the owner has added since
                    self.close()

    def writing(self) -> Any:
        if self.is_read_only:
            raise StoreError(f"{self.path}: the store or its folder is read-only")
        with self._explained():
            _start_log(self._connection())
        return self.transaction("IMMEDIATE")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise StoreError(f"{error.object[:60]!r} is not valid Unicode") from None
        except sqlite3.DatabaseError as error:
            foreign = getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB" or self.path.is_dir()
            raise StoreError(
                f"{self.path}: {'not a finspacy evidence store' if foreign else error}"
            ) from None

    def close(self) -> None:
        _close(self._local)


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK)


def _start_log(connection: sqlite3.Connection) -> None:
    """With a write-ahead log, readers go on during a write. SQLite does not wait for this one lock."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _close(connections: threading.local) -> None:
    if connection := vars(connections).pop(str(os.getpid()), None):
        connection.close()
