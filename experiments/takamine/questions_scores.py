"""Prepared questions as Spans, and the paper's two measures of the answers to them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from spacy.tokens import Span

from finspacy.loading import blank
from finspacy.training.records import Record, read_records

TESTED = ("dev", "test")
Scores = dict[str, float]  # dev_em, dev_f1, test_em, test_f1


class Question(NamedTuple):
    text: str
    forecast: str | None  # the quotation that it asks about, if any
    answer: str
    span: Span  # the answer, widened to whole words, in its passage


class Questions:
    def __init__(self, lang: str, path: Path):
        self.lang = lang
        self.digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
        self._records = read_records(path)
        self._tokenized = cache(blank(lang).make_doc)

    def of(self, split: str) -> list[Question]:
        return [self._question(record) for record in self._records if record["split"] == split]

    def _question(self, record: Record) -> Question:
        text, (start, end) = record["text"], record["answer"]
        span = self._tokenized(text).char_span(start, end, alignment_mode="expand")
        assert span is not None
        return Question(record["question"], record.get("forecast"), text[start:end], span)

    def score(self, answer: Callable[[list[Question]], Sequence[Span | None]]) -> Scores:
        scores = {}
        for split in TESTED:
            questions = self.of(split)
            pairs = list(zip(questions, answer(questions), strict=True))
            scores[f"{split}_em"] = mean(float(bool(ours and ours.text == q.answer)) for q, ours in pairs)
            scores[f"{split}_f1"] = mean(word_f1(q.span, ours) for q, ours in pairs)
        return scores


def word_f1(gold: Span, ours: Span | None) -> float:
    wanted, found = (Counter(word.text for word in span or () if not word.is_space) for span in (gold, ours))
    return 2 * (wanted & found).total() / (wanted.total() + found.total())
