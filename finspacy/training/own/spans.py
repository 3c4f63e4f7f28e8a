"""Labelled spans and sentences, checked against their text."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from finspacy.annotations import FORECAST_ROLES, RELATION_ROLES
from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.own.inputs import Log, some
from finspacy.training.sources import Record, text_md5

# For each component: the key of its records, their roles, and the roles that each record must have.
SPAN_LABELS = {
    "fin_clues": ("relations", ("clue",), ()),
    "fin_causal": ("relations", RELATION_ROLES, ("cause", "effect")),
    "fin_forecast": ("forecasts", FORECAST_ROLES, ("forecast",)),
}
FORECAST_FLAGS = ("forecast", "other_forecasts")
MOST_SPLIT_WORDS = 0.2  # offsets that are one character out split a word at about half of their edges
DOCUMENTS_CHECKED = 1_000


def span_records(rows: list[Record], component: str, tokenizer: Language, log: Log) -> list[Record]:
    key, roles, required = SPAN_LABELS[component]
    flags = FORECAST_FLAGS if component == "fin_forecast" else ()
    records = []
    for row in rows:
        cells = row["cells"]
        labels: Record = {
            f: sentence_numbers(row, cells[f], tokenizer.vocab.lang) for f in flags if f in cells
        }
        if key in cells:
            labels[key] = [_roles(row, item, roles, required) for item in _list(row, cells[key], key)]
        if labels:
            records.append(row | labels | {"sentences": sentences_of(row, tokenizer.vocab.lang)})
        else:
            log.skip(f"without {key!r}", row["place"])
    if rows and not records:
        raise InputError(f"{component} learns from spans under {key!r}, and no row has that key")
    _check_edges(records[:: len(records) // DOCUMENTS_CHECKED + 1], key, tokenizer, log)
    return records


def sentences_of(row: Record, lang: str) -> Sequence[Sequence[int]]:
    """The row's own, or else ours."""
    cells = row["cells"]
    if "text_md5" in cells and cells["text_md5"] != text_md5(row["text"]):
        raise InputError(f"{row['place']}: the text is not the one that was labelled (text_md5 differs)")
    if not cells.get("sentences"):
        return sentence_bounds(row["text"], rules_for(lang))
    sentences = [_bounds(row, span, "sentence") for span in _list(row, cells["sentences"], "sentences")]
    if any(first[1] > second[0] for first, second in zip(sentences, sentences[1:], strict=False)):
        raise InputError(f"{row['place']}: the sentences overlap or are out of order")
    return sentences


def sentence_numbers(row: Record, numbers: Any, lang: str) -> list[int]:
    count = len(sentences_of(row, lang))
    for number in _list(row, numbers, "a sentence label"):
        if type(number) is not int or not 0 <= number < count:
            raise InputError(f"{row['place']}: no sentence {number!r}; they count from 0 to {count - 1}")
    return numbers


def _list(row: Record, value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{row['place']}: {name} must be a JSON list")
    return value


def _roles(row: Record, item: Any, roles: Sequence[str], required: Sequence[str]) -> Record:
    if not isinstance(item, dict) or any(item.get(role) is None for role in required):
        raise InputError(f"{row['place']}: each record needs a span for {' and '.join(required or roles)}")
    return {role: _bounds(row, item[role], role) for role in roles if item.get(role) is not None}


def _bounds(row: Record, span: Any, role: str) -> list[int]:
    """From [start, end], or from the {"start", "end", "text"} that `finspacy analyze` prints."""
    text, problem = row["text"], f"{row['place']}: misaligned {role}"
    bounds = [span.get("start"), span.get("end")] if isinstance(span, dict) else span
    if not isinstance(bounds, list) or list(map(type, bounds)) != [int, int]:
        raise InputError(f"{problem}: a span is [start, end], not {str(span)[:40]}")
    if not 0 <= bounds[0] < bounds[1] <= len(text):
        raise InputError(f"{problem}: {bounds} is no span of a text of {len(text):,} characters")
    found = text[bounds[0] : bounds[1]]
    if isinstance(span, dict) and span.get("text", found) != found:
        raise InputError(f"{problem}: {bounds} holds {found[:40]!r}, not {str(span['text'])[:40]!r}")
    if found.isspace() and role != "sentence":
        raise InputError(f"{problem}: {bounds} holds only white space")
    return bounds


def _check_edges(records: list[Record], key: str, tokenizer: Language, log: Log) -> None:
    total, split = 0, []
    for record in records:
        doc = tokenizer.make_doc(record["text"])
        starts, ends = {token.idx for token in doc}, {token.idx + len(token) for token in doc}
        for start, end in (span for item in record.get(key, ()) for span in item.values()):
            total += 1
            if start not in starts or end not in ends:
                split.append(f"{record['place']}: {record['text'][start:end][:20]!r}")
    finding = f"{len(split):,} of {total:,} spans checked start or end inside a word ({some(split)})"
    if len(split) > MOST_SPLIT_WORDS * total:
        raise InputError(f"misaligned spans: {finding}; offsets count characters from 0, and exclude the end")
    if split:
        log.show(f"{finding}; they are widened to whole words")
