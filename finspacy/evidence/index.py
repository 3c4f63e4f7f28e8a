"""The full-text index of the pairs, which picks a few out of millions by their letters."""

import json
import math
import sqlite3
from typing import Literal

import numpy as np

from finspacy.evidence.pairs import Pair
from finspacy.evidence.words import split
from finspacy.lang.vocabulary import vocabulary_for

Side = Literal["cause", "effect"]
# Documents without a company have terms of their own, so that searching them never touches the rest.
NO_COMPANY = "0"
MAX_TERMS = 48
NEWEST = 1_500  # pairs that are read for one term


def indexed_terms(pair: Pair, company: str | None) -> list[str]:
    """For the columns `cause` and `effect`."""
    vocabulary = vocabulary_for(pair.source.lang)
    scopes = dict.fromkeys(fact.scope for fact in pair.facts if fact.scope)
    texts = pair.cause_text, " ".join([*scopes, pair.topic_text])
    cause, effect = (vocabulary.terms(vocabulary.fold(text)) for text in texts)
    cause += [theme_term(driver.theme) for driver in pair.drivers if driver.theme]
    prefix = NO_COMPANY if company is None else ""
    return [" ".join(prefix + term for term in dict.fromkeys(terms)) for terms in (cause, effect)]


def theme_term(theme: str) -> str:
    return "theme" + theme.encode().hex()


def query_terms(text: str, lang: str) -> list[str]:
    """With the usual names of its shorthand: 営業利益 for OP."""
    vocabulary = vocabulary_for(lang)
    concepts = (vocabulary.glossary.concept(word.text) for word in split(text, lang))
    expanded = " ".join([vocabulary.fold(text), *(concept.words[0] for concept in concepts if concept)])
    return list(dict.fromkeys(vocabulary.terms(expanded)))[:MAX_TERMS]


def sharing_terms(connection: sqlite3.Connection, terms: list[str], joins: str, values: list) -> list[int]:
    """The numbers of the pairs that have some of the terms, those with the rarest first.

    Only the newest pairs of each term are read, so the time does not grow with the store. SQLite's own bm25
    reads them all. `joins` is SQL that ends in a WHERE clause.
    """
    sql = f"""SELECT json_group_array(number) FROM (
        SELECT terms.rowid AS number FROM terms {joins} AND terms MATCH ?
        ORDER BY terms.rowid DESC LIMIT {NEWEST})"""
    [total] = connection.execute("SELECT max(number) FROM pairs").fetchone()
    numbers, weights = [], []
    for term in terms:
        if found := json.loads(connection.execute(sql, [*values, f'"{term}"']).fetchone()[0]):
            searched = total if len(found) < NEWEST else total - min(found)
            numbers.append(np.array(found))
            weights.append(np.full(len(found), math.log(1 + searched / len(found))))
    if not numbers:
        return []
    distinct, places = np.unique(np.concatenate(numbers), return_inverse=True)
    return distinct[np.bincount(places, np.concatenate(weights)).argsort(kind="stable")[::-1]].tolist()


def best_matching(terms: list[str], indexed: list[tuple[str, str]], count: int) -> list[int]:
    """The places of those among some pairs' indexed terms that share most with a query's."""
    if len(indexed) <= count:
        return list(range(len(indexed)))
    scores = np.zeros(len(indexed))
    causes, effects = ([f" {column} " for column in columns] for columns in zip(*indexed, strict=True))
    for term in terms:
        spaced = f" {term} "
        shares = [
            1 if spaced in e else 0.4 if spaced in c else 0 for c, e in zip(causes, effects, strict=True)
        ]
        scores += np.array(shares) * math.log((len(indexed) + 1) / (sum(shares) + 0.5))
    return (-scores).argsort(kind="stable")[:count].tolist()


def expression(side: Side, things: list[list[list[str]]], prefix: str) -> str:
    """For pairs whose side has every thing, in any of its wordings. A wording is a list of terms."""
    wordings = (
        " OR ".join("(" + " AND ".join(f'"{prefix}{term}"' for term in terms) + ")" for terms in thing)
        for thing in things
    )
    return f"{side} : ({' AND '.join(f'({either})' for either in wordings)})"
