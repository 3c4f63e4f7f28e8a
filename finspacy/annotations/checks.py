"""Checks a record's labels against its text."""

import hashlib
from collections.abc import Sequence
from typing import Any

from finspacy.annotations.schema import FORECAST_ROLES, RELATION_ROLES, TOPICS, Record
from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds

# For each list of records: the roles that are spans, and those of them that are required.
ROLES = {
    "relations": (RELATION_ROLES, ("cause", "effect")),
    "forecasts": (FORECAST_ROLES, ("forecast",)),
    "facts": (("item", "span", "scope", "value", "change", "previous"), ()),
    "drivers": (("span",), ("span",)),
}
SPAN_LISTS = ("sentences", "clues", "scopes")
SENTENCE_NUMBERS = ("key_sentence", "second_pass")
SENTENCE_LISTS = ("next_key_sentences", "routine", "forecast", "other_forecasts", "uncertain", "hedged")
SENTENCE_SCORES = ("salience_scores", "uncertainty_scores", "forecast_scores")


def text_md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:8]


def checked_record(record: Record, lang: str, place: str) -> Record:
    """The record without its null labels, and with each span as [start, end]. `place` names it in errors."""
    try:
        return _checked({key: value for key, value in record.items() if value is not None}, lang)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _checked(record: Record, lang: str) -> Record:
    if not isinstance(text := record.get("text"), str):
        raise InputError("the record has no `text`")
    if "text_md5" in record and record["text_md5"] != text_md5(text):
        raise InputError("the text is not the one that was labelled (text_md5 differs)")
    for key in record.keys() & ROLES:
        record[key] = [_roles(text, row, *ROLES[key]) for row in _list(record, key)]
    for key in record.keys() & SPAN_LISTS:
        record[key] = [_bounds(text, span, key.removesuffix("s")) for span in _list(record, key)]
    if not record.get("sentences"):
        record.pop("sentences", None)
    if record.keys() & {*SENTENCE_NUMBERS, *SENTENCE_LISTS, *SENTENCE_SCORES, "topics", "sentences"}:
        record["sentences"] = record.get("sentences") or sentence_bounds(text, rules_for(lang))
        _check_sentences(record, record["sentences"])
    return record


def _check_sentences(record: Record, sentences: Sequence[Sequence[int]]) -> None:
    if any(first[1] > second[0] for first, second in zip(sentences, sentences[1:], strict=False)):
        raise InputError("the sentences overlap or are out of order")
    numbers = [record[key] for key in record.keys() & SENTENCE_NUMBERS]
    numbers += [number for key in record.keys() & SENTENCE_LISTS for number in _list(record, key)]
    for pair in _list(record, "topics"):
        if not isinstance(pair, list | tuple) or len(pair) != 2 or pair[1] not in TOPICS:
            raise InputError(f"a topic is [sentence, name], with one of {', '.join(TOPICS)}; not {pair!r}")
        numbers.append(pair[0])
    for number in numbers:
        if type(number) is not int or not 0 <= number < len(sentences):
            raise InputError(f"no sentence {number!r}; they count from 0 to {len(sentences) - 1}")
    for key in record.keys() & SENTENCE_SCORES:
        if len(_list(record, key)) != len(sentences):
            raise InputError(f"{key} has {len(record[key])} values for {len(sentences)} sentences")


def _list(record: Record, key: str) -> Sequence[Any]:
    if not isinstance(value := record.get(key, []), list | tuple):
        raise InputError(f"{key} must be a JSON list")
    return value


def _roles(text: str, row: Any, roles: Sequence[str], required: Sequence[str]) -> Record:
    if not isinstance(row, dict) or any(row.get(role) is None for role in required):
        raise InputError(f"each record needs a span for {' and '.join(required or roles[:1])}")
    spans = [role for role in roles if row.get(role) is not None and (role, row[role]) != ("scope", "part")]
    return row | {role: _bounds(text, row[role], role) for role in spans}


def _bounds(text: str, span: Any, role: str) -> list[int]:
    """From [start, end], or from the {"start", "end", "text"} that `finspacy analyze` prints."""
    bounds = [span.get("start"), span.get("end")] if isinstance(span, dict) else span
    if not isinstance(bounds, list | tuple) or list(map(type, bounds)) != [int, int]:
        raise InputError(f"misaligned {role}: a span is [start, end], not {str(span)[:40]}")
    if not 0 <= bounds[0] < bounds[1] <= len(text):
        raise InputError(f"misaligned {role}: {bounds} is no span of a text of {len(text):,} characters")
    found = text[bounds[0] : bounds[1]]
    if isinstance(span, dict) and span.get("text", found) != found:
        raise InputError(f"misaligned {role}: {bounds} holds {found[:40]!r}, not {str(span['text'])[:40]!r}")
    if found.isspace() and role != "sentence":
        raise InputError(f"misaligned {role}: {bounds} holds only white space")
    return list(bounds)
