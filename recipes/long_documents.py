"""Long training documents, in which a labelled key sentence has to stand out from much other text."""

import random
import re
from collections.abc import Iterable, Iterator

from finspacy.annotations import Record
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from recipes.corpora.sources import Corpora

VARIANTS = 4  # of each labelled passage, with other paragraphs around it
PARAGRAPHS_BEFORE, PARAGRAPHS_AFTER = 12, 7
SENTENCES_PER_PARAGRAPH = 2
# Targets, risks and notes that name a line item are the hardest to tell from results, so they are drawn more.
LINE_ITEM = re.compile(r"売上|利益|増収|減収|\b(?:sales|revenues?|income|earnings)\b", re.IGNORECASE)
LINE_ITEM_WEIGHT = 5


def long_filings(corpora: Corpora) -> Iterator[Record]:
    """A review among labelled passages that have no key sentence, such as cash flows and notes."""
    filings = [r for r in _training_records(corpora) if "routine" in r and "kind" not in r]
    minor = [record for record in filings if "key_sentence" not in record and "relations" in record]
    for review in (r for r in filings if "key_sentence" in r and "forecasts" not in r and minor):
        parts = random.choices(minor, k=random.randint(1, 3))
        parts.insert(random.choice([0, 0, 1]), review)
        yield _joined(parts, review)


def long_reports(corpora: Corpora) -> Iterator[Record]:
    """A report's review of its results, among paragraphs drawn from the rest of that report."""
    for review in _training_records(corpora):
        if "document" in review and "key_sentence" in review:
            paragraphs, (first, stop) = corpora.reports[review["document"]].paragraphs, review["paragraphs"]
            for _ in range(VARIANTS):
                before = _drawn(paragraphs[:first], PARAGRAPHS_BEFORE, corpora.lang)
                after = _drawn(paragraphs[stop:], PARAGRAPHS_AFTER, corpora.lang)
                yield _joined([*before, review, *after], review)


def _training_records(corpora: Corpora) -> Iterator[Record]:
    return (
        record for records in corpora.labelled.values() for record in records if record["split"] == "train"
    )


def _drawn(paragraphs: list[str], count: int, lang: str) -> Iterator[Record]:
    """The openings of some of the paragraphs, in their order."""
    weights = [LINE_ITEM_WEIGHT if LINE_ITEM.search(text) else 1 for text in paragraphs]
    for i in sorted(set(random.choices(range(len(paragraphs)), weights, k=count))) if paragraphs else ():
        bounds = sentence_bounds(paragraphs[i], rules_for(lang))[:SENTENCES_PER_PARAGRAPH]
        yield {"text": paragraphs[i][: bounds[-1][1]], "sentences": bounds}


def _joined(parts: Iterable[Record], review: Record) -> Record:
    """The parts as one text, with the review's key sentences. Boilerplate is kept if every part labels it."""
    whole: Record = {
        "id": review["id"],
        "text": "",
        "sentences": [],
        "routine": [],
        "stance": review.get("stance"),
    }
    for part in parts:
        offset, first = len(whole["text"]), len(whole["sentences"])
        whole["text"] += part["text"] + "\n\n"
        whole["sentences"] += [[start + offset, end + offset] for start, end in part["sentences"]]
        if "routine" in part and "routine" in whole:
            whole["routine"] += [first + i for i in part["routine"]]
        else:
            whole.pop("routine", None)
        if part is review:
            whole["key_sentence"] = first + part["key_sentence"]
            whole["next_key_sentences"] = [first + i for i in part.get("next_key_sentences", ())]
    return whole
