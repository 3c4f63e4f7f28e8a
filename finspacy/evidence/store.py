"""The evidence store: documents and their cause-effect pairs, in one SQLite file."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from finspacy.documents import Document
from finspacy.errors import StoreError
from finspacy.evidence.database import Database
from finspacy.evidence.entries import Entry, Stored, stored_as
from finspacy.evidence.identity import resolved
from finspacy.evidence.pairs import Content, Source
from finspacy.evidence.scope import Scope, moment_of
from finspacy.lang import check_language, rules_for
from finspacy.metadata import normalise_company, normalise_date

if TYPE_CHECKING:  # listing and removing documents need no spaCy
    from spacy.tokens import Doc

Line = dict[str, Any]  # as `doc._.fin.to_dict()` gives
DETAILS = ("kind", "name", "name_is_guessed", "source", "row", "page_starts", "meta", "stated")
CHARACTERS_PER_COMMIT = 200_000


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

    def add(self, analysis: "Line | Doc", *, replace: bool = False, general: bool = False) -> str:
        """Add an analysed document. Gives "added", "updated", "replaced" or "unchanged".

        Another text, company or date under a stored id is refused, unless `replace` is set.
        With `general`, a document that has no company serves every company, as news does.
        """
        [status] = self.add_many([analysis], replace=replace, general=general)
        return status

    def add_many(
        self, analyses: Iterable["Line | Doc"], *, replace: bool = False, general: bool = False
    ) -> Counter[str]:
        """Counts what became of them. A refusal is raised once the rest are stored."""
        refused: list[StoreError] = []
        each = self.add_each(analyses, replace=replace, general=general, on_error=refused.append)
        statuses = Counter(status for _, status in each)
        if refused:
            more = f" ({len(refused) - 1:,} more were refused too)" if refused[1:] else ""
            raise StoreError(f"{refused[0]}{more}")
        return statuses

    def add_each(
        self,
        analyses: Iterable["Line | Doc"],
        *,
        replace: bool = False,
        general: bool = False,
        on_error: Callable[[StoreError], object] | None = None,
    ) -> Iterator[tuple[str, str]]:
        """Adds as it is iterated, and gives each id and what became of it once it is safely stored.

        A refusal is raised, or passed to `on_error`.
        """
        for lines in _in_groups(analyses):
            entries = [Entry.of(source_of(line, self.lang, general), line) for line in lines]
            with self.database.writing() as connection:
                outcomes = [(entry.source.id, entry.write(connection, replace)) for entry in entries]
            for id_, outcome in outcomes:
                if isinstance(outcome, str):
                    yield id_, outcome
                elif on_error:
                    on_error(outcome)
                else:
                    raise outcome

    def holds(self, document: Document, general: bool = False) -> bool:
        """Whether adding it would change nothing."""
        with self.database.transaction() as connection:
            stored = stored_as(connection, document.id)
        given = Stored(document.text, document.company, document.published, _details(vars(document), general))
        return stored is not None and stored.text == given.text and stored.merged(given) == stored

    def facts(self, id_: str) -> dict[str, Any] | None:
        """A document's `facts`, `drivers` and `summary`, or None if it was stored without."""
        sql = "SELECT facts FROM documents JOIN texts ON document = number WHERE id = ?"
        with self.database.transaction() as connection:
            if (row := connection.execute(sql, [id_]).fetchone()) is None:
                raise StoreError(f"{self.path} has no document {id_!r}")
        return row[0] and json.loads(row[0])

    def originals(self) -> Iterator[Document]:
        """The documents with their texts and details, to analyse and add again."""
        for row in self.documents():
            with self.database.transaction() as connection:
                stored = stored_as(connection, row["id"])
            if stored:
                details = {key: stored.details[key] for key in DETAILS if key in stored.details}
                yield Document(stored.text, row["id"], stored.company, stored.published, **details)

    def documents(self, company: object = None) -> Iterator[dict[str, Any]]:
        """All of them, or those of one company, by its code or name."""
        scope = resolved(self.database, Scope.of_query(company or None, None, None))
        whose, values = ("1", []) if scope.every_company else scope.own_documents()
        first = ""
        # In pages, so that the caller may change the store as it goes.
        while rows := self._listed(f"id >= ? AND {whose}", [first, *values]):
            first = rows[-1]["id"] + "\0"
            yield from rows

    def _listed(self, condition: str, values: list[Any]) -> list[dict[str, Any]]:
        sql = f"""SELECT id, company, published, details, is_general,
                (SELECT count(*) FROM pairs WHERE document = d.number AND is_relation)
            FROM documents d WHERE {condition} ORDER BY id LIMIT 1000"""
        with self.database.transaction() as connection:
            rows = connection.execute(sql, values).fetchall()
        listed = []
        for id_, code, published, details, is_general, pairs in rows:
            stored = json.loads(details)
            known = {key: stored.get(key) for key in ("name", "kind", "source")}
            counts = {"general": bool(is_general), "pairs": pairs}
            listed.append({"id": id_, "company": code, "published": published} | known | counts)
        return listed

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
    """A context manager for the store, which closes it only if it had to open it."""
    return nullcontext(store) if isinstance(store, EvidenceStore) else EvidenceStore(store)


def source_of(line: Line, lang: str, general: bool = False) -> Source:
    if "relations" not in line:
        raise StoreError("the document has no relations to store; analyse it with fin_causal first")
    text = line["text"]
    check_language(text, lang)
    company, published = normalise_company(line.get("company")), normalise_date(line.get("published"))
    id_ = (
        Document(text, None, company, published).digest()[:16] if line.get("id") is None else str(line["id"])
    )
    sentences = [(sentence["start"], sentence["end"]) for sentence in line["sentences"]]
    content = Content(text, sentences, _details(line, general))
    return Source(lang, id_, company, None, published, moment_of(published, lang), lambda: content)


def _in_groups(analyses: Iterable["Line | Doc"]) -> Iterator[list[Line]]:
    group, size = [], 0
    for analysis in analyses:
        group.append(analysis if isinstance(analysis, Mapping) else analysis._.fin.to_dict())
        size += len(group[-1]["text"])
        if size >= CHARACTERS_PER_COMMIT:
            yield group
            group, size = [], 0
    if group:
        yield group


def _details(line: Line, general: bool) -> dict[str, Any]:
    """A line's details, as they will be after a round trip through the store."""
    details = {key: line[key] for key in DETAILS if line.get(key)} | ({"general": True} if general else {})
    return json.loads(json.dumps(details, default=str))
