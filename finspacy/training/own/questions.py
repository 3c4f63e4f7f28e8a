"""SQuAD questions as rows: the question stands for a forecast, and the answer for its reason."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.records import Record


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
    answers = (
        {"start": a["answer_start"], "end": a["answer_start"] + len(a["text"]), "text": a["text"]}
        for a in question["answers"]
    )
    return {"document": context, "question": question["question"].strip(), "answer": next(answers, None)}


def question_row(row: Record, lang: str) -> Record:
    """A reason is sought a few sentences to each side of its forecast, so the question goes in the middle."""
    context, question, answer = row["document"], row["question"], row["answer"]
    starts = [start for start, _ in sentence_bounds(context, rules_for(lang))]
    middle = starts[len(starts) // 2] if len(starts) > 1 else len(context)
    if answer and answer["start"] < middle < answer["end"]:
        middle = len(context)
    if (quoted := context.rfind(question)) >= 0:
        text, forecast = context, {"forecast": [quoted, quoted + len(question)], "reason": answer}
    else:
        text, forecast = insert_question(context, question, answer, middle)
    return row | {"text": text, "asked": True, "cells": {"forecasts": [forecast]}}


def insert_question(context: str, question: str, answer: Record | None, at: int) -> tuple[str, Record]:
    """The text with the question as a paragraph at this offset, and the two as a forecast and its reason."""
    before, after = context[:at] + "\n\n" * (at > 0), "\n\n" * (at < len(context)) + context[at:]
    text = before + question + after
    if answer and answer["start"] >= at:
        answer = answer | {edge: answer[edge] + len(text) - len(context) for edge in ("start", "end")}
    return text, {"forecast": [len(before), len(before) + len(question)], "reason": answer}
