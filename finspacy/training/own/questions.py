"""SQuAD questions as rows: the question stands for a forecast, and the answer for its reason."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.sources import Record


def is_squad(path: Path) -> bool:
    if path.suffix != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb'"paragraphs"\s*:', file.read(4096)))


def read_squad(path: Path) -> Iterator[Record]:
    try:
        for article in json.loads(path.read_bytes())["data"]:
            for paragraph in article["paragraphs"]:
                for number, question in enumerate(paragraph["qas"], 1):
                    place = f"{path}, question {question.get('id', number)}"
                    yield _row(paragraph["context"], question) | {"place": place}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not in SQuAD's format ({type(error).__name__}: {error})") from None


def _row(context: str, question: Record) -> Record:
    asked = question["question"].strip()
    text = context if asked in context else f"{context}\n\n{asked}"
    reasons = (
        {"start": a["answer_start"], "end": a["answer_start"] + len(a["text"]), "text": a["text"]}
        for a in question["answers"]
    )
    forecast = {
        "forecast": [text.rindex(asked), text.rindex(asked) + len(asked)],
        "reason": next(reasons, None),
    }
    return {"text": text, "document": context, "asked": True, "cells": {"forecasts": [forecast]}}


def with_question_inside(row: Record, lang: str) -> Record:
    """A reason is sought a few sentences to each side of its forecast, so the question goes in the middle."""
    (labels,), context = row["cells"]["forecasts"], row["document"]
    reason, sentences = labels["reason"], sentence_bounds(context, rules_for(lang))
    if row["text"] == context or len(sentences) < 2:
        return row
    middle = sentences[len(sentences) // 2][0]
    question = row["text"][slice(*labels["forecast"])]
    if reason and reason["end"] > middle:
        if reason["start"] < middle:
            return row
        reason = reason | {edge: reason[edge] + len(question) + 4 for edge in ("start", "end")}
    forecast = {"forecast": [middle + 2, middle + 2 + len(question)], "reason": reason}
    text = f"{context[:middle]}\n\n{question}\n\n{context[middle:]}"
    return row | {"text": text, "cells": {"forecasts": [forecast]}}
