"""The evidence store: documents and their cause-effect pairs, in one SQLite file."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from finspacy.documents import Document
from finspacy.errors import StoreError
from finspacy.evidence.database import Database
from finspacy.evidence.pairs import Pair, Source
from finspacy.evidence.retrieval import indexed_terms
from finspacy.evidence.scope import digest_of, moment_of
from finspacy.lang import check_language, rules_for
from finspacy.metadata import normalise_company, normalise_date

if TYPE_CHECKING:  # listing and removing documents need no spaCy
    from spacy.tokens import Doc

Line = dict[str, Any]  # as `doc._.fin.to_dict()` gives
DETAILS = ("kind", "name", "source", "row", "page_starts", "meta")
CHARACTERS_A_COMMIT = 200_000


class EvidenceStore:
    def __init__(self, path: str | Path, create: bool = False, lang: str = "ja"):
        """With `create`, make it for `lang` if it is not there."""
        rules_for(lang)
        self.database = Database(Path(path), lang if create else None)
        self.path, self.lang = self.database.path, self.database.lang
        if create:
            self.require_language(lang)

    def require_language(self, lang: str) -> None:
        if lang != self.lang:
            raise StoreError(
                f"{self.path} holds {rules_for(self.lang).name} documents; use --lang {self.lang}"
            )

    def add(self, analysis: "Line | Doc") -> str:
        """Add an analysed document in place of any with its id. Gives "added", "replaced" or "unchanged"."""
        return next(self.add_each([analysis]))[1]

    def add_many(self, analyses: Iterable["Line | Doc"]) -> Counter[str]:
        """Faster than one by one. Gives how many were added, replaced and unchanged."""
        return Counter(status for _, status in self.add_each(analyses))

    def add_each(self, analyses: Iterable["Line | Doc"]) -> Iterator[tuple[str, str]]:
        """Adds as it is iterated, and gives each id and what became of it once it is safely stored."""
        group, size = [], 0
        for analysis in analyses:
            group.append(analysis if isinstance(analysis, Mapping) else analysis._.fin.to_dict())
            size += len(group[-1]["text"])
            if size >= CHARACTERS_A_COMMIT:
                yield from self._commit(group)
                group, size = [], 0
        yield from self._commit(group)

    def _commit(self, lines: list[Line]) -> list[tuple[str, str]]:
        sources = [self._source(line) for line in lines]
        with self.database.writing() as connection:
            return [
                (s.id, _insert(connection, s, line["relations"]))
                for s, line in zip(sources, lines, strict=True)
            ]

    def _source(self, line: Line) -> Source:
        if "relations" not in line:
            raise StoreError("the document has no relations to store; analyse it with fin_causal first")
        check_language(line["text"], self.lang)
        company, published = normalise_company(line.get("company")), normalise_date(line.get("published"))
        return Source(
            lang=self.lang,
            id=Document(line["text"], None, company, published).digest()[:16]
            if line.get("id") is None
            else str(line["id"]),
            text=line["text"],
            sentences=[(sentence["start"], sentence["end"]) for sentence in line["sentences"]],
            company=company,
            published=published,
            moment=moment_of(published, self.lang),
            details={key: line[key] for key in DETAILS if line.get(key)},
        )

    def holds(self, document: Document) -> bool:
        """Whether it is here already, with the same text, company and date."""
        with self.database.transaction() as connection:
            return _stored(connection, document.id) == (document.text, document.company, document.published)

    def documents(self, company: str | None = None) -> Iterator[dict[str, Any]]:
        sql = """SELECT id, company, published, details,
                (SELECT count(*) FROM pairs WHERE document = d.number)
            FROM documents d WHERE id >= ?1 AND (?2 IS NULL OR company = ?2) ORDER BY id LIMIT 1000"""
        first = ""
        while True:
            # In pages, so that the caller may change the store as it goes.
            with self.database.transaction() as connection:
                rows = connection.execute(sql, [first, normalise_company(company)]).fetchall()
            if not rows:
                return
            first = rows[-1][0] + "\0"
            for id_, code, published, details, pairs in rows:
                stored = json.loads(details)
                known = {key: stored.get(key) for key in ("name", "kind", "source")}
                yield {"id": id_, "company": code, "published": published, **known, "pairs": pairs}

    def remove(self, ids: Iterable[str] | str) -> int:
        """Remove all of them, or none if one is not there."""
        wanted = dict.fromkeys([ids] if isinstance(ids, str) else ids)
        with self.database.writing() as connection:
            for id_ in wanted:
                if not connection.execute("DELETE FROM documents WHERE id = ?", [id_]).rowcount:
                    raise StoreError(f"{self.path} has no document {id_!r}; nothing was removed")
        return len(wanted)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> "EvidenceStore":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def opened(store: EvidenceStore | str | Path) -> AbstractContextManager[EvidenceStore]:
    """Closes only what it opens."""
    return nullcontext(store) if isinstance(store, EvidenceStore) else EvidenceStore(store)


def _stored(connection: sqlite3.Connection, id_: str | None) -> tuple[str, str | None, str | None] | None:
    sql = "SELECT text, company, published FROM documents JOIN texts ON document = number WHERE id = ?"
    return connection.execute(sql, [id_]).fetchone()


def _insert(connection: sqlite3.Connection, source: Source, relations: list[dict[str, Any]]) -> str:
    before = _stored(connection, source.id)
    connection.execute("DELETE FROM documents WHERE id = ?", [source.id])
    details = json.dumps(source.details, ensure_ascii=False, default=str)
    row = [source.id, source.company, source.published, source.moment, digest_of(source.text), details]
    document = connection.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    connection.execute(
        "INSERT INTO texts VALUES (?, ?, ?)", [document, json.dumps(source.sentences), source.text]
    )
    for pair in (Pair.of_relation(source, relation) for relation in relations):
        spans = json.dumps([pair.cause, pair.effect, pair.clue, pair.subject])
        number = connection.execute(
            "INSERT INTO pairs VALUES (NULL, ?, ?, ?)", [document, spans, pair.score]
        ).lastrowid
        connection.execute(
            "INSERT INTO terms (rowid, cause, effect) VALUES (?, ?, ?)", [number, *indexed_terms(pair)]
        )
    if before is None:
        return "added"
    return "unchanged" if before == (source.text, source.company, source.published) else "replaced"
