"""Keeps two inputs with one id from replacing each other unnoticed."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from finspacy.batch.inputs import OnError, place_of, report
from finspacy.documents import Document
from finspacy.errors import InputError


def named_by_content(document: Document) -> Document:
    """Ids from content for piped input. With the pipe's name, today's text would replace yesterday's."""
    source = document.source or ""
    is_piped = source == "-" or source.startswith(("/dev/stdin", "/dev/fd/"))
    if is_piped and str(document.id).split(":")[0] == source:
        return replace(document, id=f"stdin:{document.digest()[:16]}")
    return document


def distinct_ids(documents: Iterable[Document], on_error: OnError = None) -> Iterator[Document]:
    """The first document of each id. A later copy is dropped, and one that differs is an error."""
    # An unnamed database spills to a temporary file, so memory does not grow with the ids.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, digest TEXT, place TEXT) WITHOUT ROWID")
        for document in documents:
            digest, place = document.digest(), place_of(document)
            first = seen.execute("SELECT digest, place FROM seen WHERE id = ?", (document.id,)).fetchone()
            if first is None:
                seen.execute("INSERT INTO seen VALUES (?, ?, ?)", (document.id, digest, place))
                yield document
            elif first[0] != digest:
                cause = f"the id {document.id!r} is taken by a different document, {first[1]}"
                report(InputError(f"{place}: {cause}; give each its own"), on_error)
