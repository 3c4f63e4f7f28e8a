"""Keeps two inputs with one id from replacing each other unnoticed."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from finspacy.batch.inputs import OnError, place_of, report
from finspacy.documents import Document
from finspacy.errors import InputError


def distinct_ids(documents: Iterable[Document], on_error: OnError = None) -> Iterator[Document]:
    """The first document of each id. A later one is dropped if it is a copy, and is an error if it differs."""
    # An unnamed database spills to a temporary file, so memory does not grow with the ids.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, digest BLOB, place TEXT) WITHOUT ROWID")
        for document in documents:
            content = repr((document.text, document.company, document.published))
            digest, place = hashlib.sha256(content.encode()).digest(), place_of(document)
            first = seen.execute("SELECT digest, place FROM seen WHERE id = ?", (document.id,)).fetchone()
            if first is None:
                seen.execute("INSERT INTO seen VALUES (?, ?, ?)", (document.id, digest, place))
                yield document
            elif first[0] != digest:
                cause = f"the id {document.id!r} is taken by a different document, {first[1]}"
                report(InputError(f"{place}: {cause}; give each its own"), on_error)
