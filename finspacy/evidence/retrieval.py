"""Finds the pairs in scope that are worth ranking, without reading the whole store."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

from finspacy.evidence.corrections import Correction
from finspacy.evidence.database import Database
from finspacy.evidence.identity import unattributed, unknown_company
from finspacy.evidence.pairs import Pair, Source
from finspacy.evidence.scope import Scope
from finspacy.lang.vocabulary import vocabulary_for

Side = Literal["cause", "effect"]
POOL = 120  # pairs to rank from each kind of document: with a company, and without
MOST_MATCHES = 40_000  # that the index weighs for one query
MOST_TERMS = 64
# Documents without a company have terms of their own, so that searching them never touches the rest.
GENERAL = "0"
PAIRS = "SELECT p.number, p.document, p.spans, p.score FROM documents d JOIN pairs p ON p.document = d.number"


def indexed_terms(pair: Pair, company: str | None) -> list[str]:
    vocabulary = vocabulary_for(pair.source.lang)
    prefix = GENERAL if company is None else ""
    sides = (vocabulary.terms(vocabulary.fold(text)) for text in (pair.cause_text, pair.topic_text))
    return [" ".join(prefix + term for term in terms) for terms in sides]


def query_terms(text: str, lang: str) -> list[str]:
    """With the names that filings give to its shorthand."""
    vocabulary = vocabulary_for(lang)
    folded = vocabulary.fold(text)
    expanded = " ".join([folded, *(concept.name for concept in vocabulary.concepts_in(folded))])
    return list(dict.fromkeys(vocabulary.terms(expanded)))[:MOST_TERMS]


def candidates(database: Database, scope: Scope, text: str, side: Side, pool: int = POOL) -> list[Pair]:
    """All the pairs in scope if they are few; else those whose `side` shares most with the text."""
    with database.transaction() as connection:
        search = _Search(connection, database.lang, scope, query_terms(text, database.lang), side, pool)
        found = search.among(scope.shared_documents(), GENERAL)
        if scope.every_company:
            found += search.among("d.company IS NOT NULL", "")
        elif scope.company is not None:
            found += search.own(*scope.own_documents())
        return list({(pair.source.id, pair.cause, pair.effect): pair for pair in found}.values())


def standing(database: Database, scope: Scope, pairs: Iterable[Pair]) -> list[Pair]:
    """Those that no correction has withdrawn by the scope's date."""
    out, values = scope.already_out(database.lang)
    sql = f"""SELECT number FROM documents d INDEXED BY corrections
        WHERE is_correction AND company IS ? AND {out}"""
    with database.transaction() as connection:

        @cache
        def corrections(company: str | None) -> list[Correction]:
            numbers = connection.execute(sql, [company, *values]).fetchall()
            return [Correction(_source(connection, database.lang, number)) for (number,) in numbers]

        return [p for p in pairs if not any(c.withdraws(p) for c in corrections(p.source.company))]


def why_none(database: Database, scope: Scope) -> str | None:
    """Which filter left no candidate, if one did."""
    own, values = scope.own_documents()
    whose = "1" if scope.every_company else f"({own} OR {scope.shared_documents()})"
    values = [] if scope.every_company else values
    when, more = scope.conditions(database.lang)

    def any_pair(condition: str, values: list[Any]) -> bool:
        with database.transaction() as connection:
            return bool(connection.execute(f"{PAIRS} WHERE {condition} LIMIT 1", values).fetchone())

    if not any_pair(whose, values):
        lack = f"the store has no cause-effect pair from a document{scope.whose()}"
        if scope.company is None and not scope.every_company:
            return f"the note has no company, and {lack}"
        causes = (unknown_company(database, scope) or lack, scope.company and unattributed(database))
        return "; ".join(filter(None, causes))
    if not any_pair(f"{whose} AND {when}", values + more):
        other = "other " if scope.note_digest else ""
        return f"no {other}document{scope.whose()} in the store is {scope.when()}"
    return None


class _Search:
    def __init__(
        self, connection: sqlite3.Connection, lang: str, scope: Scope, terms: list[str], side: Side, pool: int
    ):
        self.connection, self.lang, self.terms, self.side, self.pool = connection, lang, terms, side, pool
        self.conditions, self.values = scope.conditions(lang)
        self.sources: dict[int, Source] = {}

    def among(self, whose: str, prefix: str) -> list[Pair]:
        sql = f"{PAIRS} WHERE {whose} AND {self.conditions} LIMIT ?"
        rows = self.connection.execute(sql, [*self.values, self.pool + 1]).fetchall()
        return self._pairs(rows if len(rows) <= self.pool else self._from_index(whose, prefix))

    def _from_index(self, whose: str, prefix: str) -> list[tuple]:
        places = ",".join("?" * len(self.terms))
        sql = f"SELECT term, doc FROM term_counts WHERE term IN ({places}) ORDER BY doc"
        counts = self.connection.execute(sql, [prefix + term for term in self.terms]).fetchall()
        # Rare terms say most, and cost least. Where even those are common, a pair must have several.
        matches, rare = 0, []
        for term, count in counts:
            if (matches := matches + count) <= MOST_MATCHES:
                rare.append(term)
        queries = [" OR ".join(f'"{term}"' for term in rare)] if rare else []
        if len(rare) < len(counts):
            common = [f'"{term}"' for term, _ in counts[len(rare) :]]
            queries += [" AND ".join(common[:4]), *([] if rare else [" OR ".join(common[:4])])]
        sql = f"""SELECT number, document, spans, score FROM (
                SELECT p.*, bm25(terms, ?, ?) AS rank, d.moment FROM terms
                CROSS JOIN pairs p ON p.number = terms.rowid CROSS JOIN documents d ON d.number = p.document
                WHERE terms MATCH ? AND {whose} AND {self.conditions}
                ORDER BY terms.rowid DESC LIMIT {MOST_MATCHES})
            ORDER BY rank, moment DESC LIMIT ?"""
        weights = [1.0, 0.1] if self.side == "cause" else [0.4, 1.0]
        share = self.pool // max(len(queries), 1)
        found = (self.connection.execute(sql, [*weights, query, *self.values, share]) for query in queries)
        return [row for rows in found for row in rows]

    def own(self, whose: str, values: list[Any]) -> list[Pair]:
        """Read directly, so that the cost follows the company's size and not the store's."""
        sql = f"{PAIRS} WHERE {whose} AND {self.conditions} ORDER BY d.moment DESC"
        pairs = self._pairs(self.connection.execute(sql, [*values, *self.values]).fetchall())
        if len(pairs) <= 2 * self.pool:
            return pairs
        wanted = set(self.terms)
        shared = [wanted.intersection(" ".join(indexed_terms(pair, "")).split()) for pair in pairs]
        counts = Counter(term for terms in shared for term in terms)
        weights = [sum(math.log(len(pairs) / counts[term]) for term in sorted(terms)) for terms in shared]
        return [pairs[i] for i in sorted(range(len(pairs)), key=lambda i: -weights[i])[: 2 * self.pool]]

    def _pairs(self, rows: list[tuple]) -> list[Pair]:
        return [
            Pair.of(self._source(document), json.loads(spans), score)
            for _, document, spans, score in dict.fromkeys(rows)
        ]

    def _source(self, number: int) -> Source:
        if number not in self.sources:
            self.sources[number] = _source(self.connection, self.lang, number)
        return self.sources[number]


def _source(connection: sqlite3.Connection, lang: str, number: int) -> Source:
    sql = """SELECT id, text, sentences, company, published, moment, details
        FROM documents JOIN texts ON document = number WHERE number = ?"""
    id_, text, sentences, *known, details = connection.execute(sql, [number]).fetchone()
    return Source(lang, id_, text, json.loads(sentences), *known, json.loads(details))  # type: ignore[call-arg]
