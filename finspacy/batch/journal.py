"""The results of finished chunks, kept on disk so that a killed run can resume."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from os import PathLike
from typing import Any

from finspacy.documents import Document
from finspacy.errors import FinspacyError, InputError

Results = list[dict[str, Any] | InputError]


class Journal:
    """A chunk is found by its documents and the recipe, so a changed input or option never matches."""

    def __init__(self, path: str | PathLike[str], fingerprint: str):
        self.path = path
        self.fingerprint = fingerprint
        self.database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._execute("CREATE TABLE IF NOT EXISTS chunks (key BLOB PRIMARY KEY, results TEXT)")

    def get(self, documents: Sequence[Document]) -> Results | None:
        row = self._execute("SELECT results FROM chunks WHERE key = ?", self._key(documents))
        return row and [InputError(item) if isinstance(item, str) else item for item in json.loads(row[0])]

    def put(self, documents: Sequence[Document], results: Results) -> None:
        written = json.dumps(results, ensure_ascii=False, default=str)
        self._execute("INSERT OR REPLACE INTO chunks VALUES (?, ?)", self._key(documents), written)

    def close(self) -> None:
        self.database.close()

    def _key(self, documents: Sequence[Document]) -> bytes:
        return hashlib.sha256(repr((self.fingerprint, documents)).encode()).digest()

    def _execute(self, statement: str, *values: object) -> Any:
        try:
            return self.database.execute(statement, values).fetchone()
        except sqlite3.DatabaseError as error:
            raise FinspacyError(f"{self.path}: {error}; delete this file to start afresh") from None
