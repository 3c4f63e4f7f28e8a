"""fin_facts: which line item moved, which way, by how much, and why."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc
from torch import Tensor

from finspacy.annotations import DOCUMENT, DriverRecord, FactRecord, Labels, results_of, set_facts
from finspacy.annotations.facts import FACT_LABELS
from finspacy.annotations.summary import summarise
from finspacy.annotations.totals import free_totals
from finspacy.errors import PipelineError
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import probabilities
from finspacy.pipeline.base import HeadPipe
from finspacy.pipeline.facts_decoding import read_drivers, read_facts
from finspacy.pipeline.facts_loss import facts_loss
from finspacy.pipeline.facts_mentions import Texts, tagged_spans


class Found(NamedTuple):
    facts: list[FactRecord]
    drivers: list[DriverRecord]


class Facts(HeadPipe):
    factory = "fin_facts"
    label_keys = ("facts", "scopes", "drivers")
    label_names = FACT_LABELS["metric"]
    threshold: float  # for a fact's score
    driver_threshold: float

    def __init__(self, *arguments: Any, themes: Mapping[str, Sequence[str]], **settings: Any):
        """`themes` are the user's own, each with the words that mark it."""
        super().__init__(*arguments, **settings)
        self.themes = {theme: _pattern(theme, words) for theme, words in themes.items()}

    def read(self, rows: Tensor, layout: Layout) -> list[Found]:
        found = [Found([], []) for _ in layout.docs]
        tokens, tag_logits = self.head.tag(rows, layout)
        tags = probabilities(tag_logits)
        tagged = tagged_spans(tag_logits, tags, layout)
        items, drivers = tagged["items"], tagged["drivers"]
        if not len(items.spans) and not len(drivers.spans):
            return found
        texts = Texts(layout)
        ends = texts.statement_ends(tags, items.spans[:, 1] - 1)
        mentions = texts.mentions(items.spans, ends, tagged["scopes"].spans, drivers.spans)
        scores = self.head(tokens, layout, mentions)
        kept: list[DriverRecord | None] = []
        for doc, driver in zip(
            texts.docs_of(drivers.spans), read_drivers(texts, drivers, scores), strict=True
        ):
            kept.append(driver if driver["score"] >= self.driver_threshold else None)
            if kept[-1]:
                start, end = driver["span"]
                driver["theme"] = self._own_theme(texts.texts[doc][start:end]) or driver["theme"]
                found[doc].drivers.append(driver)
        for doc, fact in read_facts(texts, tags, items, mentions, scores, kept):
            if fact["score"] >= self.threshold:
                found[doc].facts.append(fact)
        return found

    def _own_theme(self, driver: str) -> str | None:
        return next((theme for theme, words in self.themes.items() if words.search(_folded(driver))), None)

    def write(self, doc: Doc, result: Found | None) -> None:
        found = result or Found([], [])
        free_totals(found.facts)
        stated = results_of(doc).get(DOCUMENT, {}).get("stated")
        set_facts(doc, found.facts, found.drivers, summarise(*found, stated))

    def loss(self, rows: Tensor, layout: Layout, labels: list[Labels]) -> Tensor:
        return facts_loss(self.head, rows, layout, labels)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _pattern(theme: str, words: Sequence[str]) -> re.Pattern[str]:
    """A Latin word matches only as a whole or in the plural, so that "AI" is not found in "rail"."""
    if not words or not all(word.strip() for word in words):
        raise PipelineError(f"the theme {theme!r} needs a list of words, none of them empty")
    either = (
        ("(?<![a-z])" if word[0].isascii() else "")
        + re.escape(word)
        + ("s?(?![a-z])" if word[-1].isascii() else "")
        for word in (_folded(word).strip() for word in words)
    )
    return re.compile("|".join(either))
