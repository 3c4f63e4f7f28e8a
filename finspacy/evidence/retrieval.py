"""Finds the pairs in scope that are worth a closer look, without reading the whole store."""

import json
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import Any

from finspacy.evidence.corrections import Correction
from finspacy.evidence.database import Database
from finspacy.evidence.identity import unattributed, unknown_company
from finspacy.evidence.index import NO_COMPANY, Side, best_matching, expression, query_terms, sharing_terms
from finspacy.evidence.pairs import Content, Pair, Source
from finspacy.evidence.scope import Condition, Scope

POOL = 64  # pairs to rank from the company's documents, or from all companies'
SHARED_POOL = 16  # and at least, from the documents that have no company
LOOKED_AT = 3  # candidates are read for each pair that is kept
PAIRS = "documents d CROSS JOIN pairs p ON p.document = d.number"
FROM_TERMS = "CROSS JOIN pairs p ON p.number = terms.rowid CROSS JOIN documents d ON d.number = p.document"
LISTED = "json_each(?) CROSS JOIN pairs p ON p.number = value CROSS JOIN documents d ON d.number = p.document"
SOURCE_COLUMNS = "d.number, d.id, d.company, d.name, d.published, d.moment"


class Retrieval:
    """Use it within one transaction, so that it sees one state of the store."""

    def __init__(self, database: Database, scope: Scope):
        self.database, self.scope, self.lang = database, scope, database.lang
        self.when, self.values = scope.conditions(self.lang)
        self._source = cache(self._new_source)
        self._corrections: Callable[[str | None], list[Correction]] = cache(self._read_corrections)

    def like(self, text: str) -> list[Pair]:
        """The relations in scope if they are few; or else those that share most with the text."""
        terms, scope = query_terms(text, self.lang), self.scope
        numbers = []
        if scope.every_company:
            numbers = self._among("d.company IS NOT NULL", terms, "", POOL - SHARED_POOL)
        elif scope.company:
            # Read directly, so that the cost follows the company's size and not the store's.
            own, values = scope.own_documents()
            numbers += self._best(self._numbers(PAIRS, f"{own} AND p.is_relation", values), terms, POOL)
        room = max(POOL - len(numbers), SHARED_POOL)
        return self._pairs(numbers + self._among(scope.shared_documents(), terms, NO_COMPANY, room))

    def naming(self, side: Side, things: list[list[list[str]]], most: int) -> tuple[list[Pair], bool]:
        """The newest pairs whose side has every thing's terms, and whether those are all."""
        scope = self.scope
        searches: list[tuple[str, Condition]] = [(NO_COMPANY, (scope.shared_documents(), []))]
        if scope.every_company:
            searches.append(("", ("1", [])))
        elif scope.company:
            searches += [(prefix, scope.own_documents()) for prefix in ("", NO_COMPANY)]
        found = [
            self._numbers(
                f"terms {FROM_TERMS}",
                f"terms MATCH ? AND {whose}",
                [expression(side, things, prefix), *values],
                f"ORDER BY terms.rowid DESC LIMIT {most}",
            )
            for prefix, (whose, values) in searches
        ]
        return self._pairs([n for numbers in found for n in numbers]), max(map(len, found)) < most

    def alongside(self, source: Source) -> list[Pair]:
        """The relations of a document, and of its company's other documents of that date."""
        whose = "d.number IN (SELECT number FROM documents WHERE id = ? OR (company = ? AND moment IS ?))"
        return self._pairs(
            self._numbers(PAIRS, f"{whose} AND p.is_relation", [source.id, source.company, source.moment])
        )

    def near(self, pair: Pair, reach: int) -> list[Pair]:
        """The relations of its document whose cause starts within so many characters of its own."""
        condition = "d.id = ? AND p.is_relation AND abs(json_extract(p.spans, '$[0][0]') - ?) <= ?"
        return self._pairs(self._numbers(PAIRS, condition, [pair.source.id, pair.cause[0], reach]))

    def stands(self, pair: Pair) -> bool:
        """Whether no correction has withdrawn it by the scope's date."""
        # Without a correction, the document need not be read.
        return not (self._corrections(pair.source.company) and self.is_withdrawn(pair.source, pair.passage))

    def is_withdrawn(self, source: Source, sentences: Iterable[int]) -> bool:
        corrections = self._corrections(source.company)
        return any(correction.withdraws(source, index) for index in sentences for correction in corrections)

    def why_none(self) -> str | None:
        """Which filter left no candidate, if one did."""
        scope = self.scope
        own, values = scope.own_documents()
        groups = [("1", [])] if scope.every_company else [(own, values), (scope.shared_documents(), [])]
        if any(self._numbers(PAIRS, whose, values, "LIMIT 1") for whose, values in groups):
            return None
        if any(
            self._rows(f"SELECT 1 FROM {PAIRS} WHERE {whose} LIMIT 1", values) for whose, values in groups
        ):
            other = "other " if scope.note_digest else ""
            return f"no {other}document{scope.whose()} in the store is {scope.when()}"
        lack = f"the store has no cause-effect pair from a document{scope.whose()}"
        if scope.company is None:
            return lack if scope.every_company else f"the note has no company, and {lack}"
        return "; ".join(
            filter(None, [unknown_company(self.database, scope) or lack, unattributed(self.database)])
        )

    def _among(self, whose: str, terms: list[str], prefix: str, pool: int) -> list[int]:
        whose, most, terms = f"{whose} AND p.is_relation", LOOKED_AT * pool, [prefix + term for term in terms]
        numbers = self._numbers(PAIRS, whose, [], f"LIMIT {most + 1}")
        if len(numbers) > most:
            with self.database.transaction() as connection:
                ranked = sharing_terms(connection, terms, "WHERE 1", [])
                numbers = self._numbers(LISTED, whose, [json.dumps(ranked[: 2 * most])], f"LIMIT {most}")
                # Where most are out of scope, as for an early date, each term's pairs must be filtered first.
                if len(numbers) < most and len(ranked) > 2 * most:
                    joins = f"{FROM_TERMS} WHERE {whose} AND {self.when}"
                    numbers = sharing_terms(connection, terms, joins, self.values)[:most]
        return self._best(numbers, terms, pool)

    def _best(self, numbers: list[int], terms: list[str], pool: int) -> list[int]:
        if len(numbers) <= pool:
            return numbers
        sql = "SELECT cause, effect FROM json_each(?) CROSS JOIN terms ON terms.rowid = value"
        return [numbers[i] for i in best_matching(terms, self._rows(sql, [json.dumps(numbers)]), pool)]

    def _numbers(self, tables: str, condition: str, values: list[Any], ending: str = "") -> list[int]:
        """The numbers of the pairs within the scope's dates."""
        sql = f"SELECT p.number FROM {tables} WHERE {condition} AND {self.when} {ending}"
        return [number for (number,) in self._rows(sql, [*values, *self.values])]

    def _pairs(self, numbers: list[int]) -> list[Pair]:
        sql = f"SELECT p.spans, p.score, p.is_relation, p.facts, p.words, {SOURCE_COLUMNS} FROM {LISTED}"
        pairs = []
        for spans, score, is_relation, facts, words, *source in self._rows(
            sql, [json.dumps([*dict.fromkeys(numbers)])]
        ):
            cause, effect, clue, subject = (span and tuple(span) for span in json.loads(spans))
            pairs.append(
                Pair(self._source(*source), cause, effect, clue, subject, score, is_relation, facts, words)
            )
        return pairs

    def _new_source(self, number: int, *known: Any) -> Source:
        return Source(self.lang, *known, read=partial(_content, self.database, number))  # type: ignore[misc]

    @cached_property
    def _has_corrections(self) -> bool:
        return bool(
            self._rows("SELECT 1 FROM documents INDEXED BY corrections WHERE is_correction LIMIT 1", [])
        )

    def _read_corrections(self, company: str | None) -> list[Correction]:
        if not self._has_corrections:
            return []
        out, values = self.scope.already_out(self.lang)
        sql = f"""SELECT {SOURCE_COLUMNS} FROM documents d INDEXED BY corrections
            WHERE is_correction AND company IS ? AND {out}"""
        return [Correction(self._source(*row)) for row in self._rows(sql, [company, *values])]

    def _rows(self, sql: str, values: list[Any]) -> list[Any]:
        with self.database.transaction() as connection:
            return connection.execute(sql, values).fetchall()


def _content(database: Database, number: int) -> Content:
    sql = "SELECT text, sentences, details FROM documents JOIN texts ON document = number WHERE number = ?"
    with database.transaction() as connection:
        text, sentences, details = connection.execute(sql, [number]).fetchone()
    return Content(text, json.loads(sentences), json.loads(details))
