"""Data for fin_uncertainty: the user's own labels, or else keyword labels for plain news (Kuwana §3.2)."""

import random
import re
from collections.abc import Sequence

import numpy as np
from spacy.language import Language

from finspacy.epu.terms import load_terms
from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.ml.layout import LETTER
from finspacy.training.own.inputs import Log
from finspacy.training.own.spans import sentence_numbers, sentences_of
from finspacy.training.own.splits import Parts, split_records
from finspacy.training.own.word2vec import learn_vectors, split_words
from finspacy.training.sources import Record

NEGATIVES = ("random", "similar", "distant")
NEGATIVES_A_POSITIVE = 1  # as in the paper; with more, a model learns the gap that a keyword leaves
LEAST_POSITIVES = 10
MOST_CANDIDATES = 100_000  # negatives that are compared with the centroid
ANSWERS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}


def uncertainty_parts(
    rows: list[Record], keywords: Sequence[str], negatives: str, tokenizer: Language, log: Log
) -> Parts:
    if any({"uncertain", "uncertainty"} & set(row["cells"]) for row in rows):
        return split_records([r for row in rows if (r := _labelled(row, tokenizer.vocab.lang, log))], log)
    terms = load_terms(
        tokenizer.vocab.lang,
        {"uncertainty": [keywords] if isinstance(keywords, str) else list(keywords)} if keywords else None,
    ).uncertainty
    pattern = re.compile(
        f"(?:{terms.pattern}){rules_for(tokenizer.vocab.lang).keyword_ending}", re.IGNORECASE
    )
    parts = split_records(
        [r for row in rows for r in _weakly_labelled(row, pattern, tokenizer.vocab.lang)], log
    )
    positive = [record for record in parts["train"] if record["uncertainty"]]
    negative = [record for record in parts["train"] if not record["uncertainty"]]
    found = f"{len(positive):,} of {len(parts['train']):,} training sentences hold an uncertainty keyword"
    if len(positive) < LEAST_POSITIVES:
        raise InputError(f"one class, or too few rows: {found}, and training needs {LEAST_POSITIVES}")
    log.show(f"no labels, so each sentence is labelled by keyword: {found}")
    negative = random.sample(negative, min(len(negative), MOST_CANDIDATES))
    if negative and negatives != "random":
        order = np.argsort(centroid_similarity(positive, negative, tokenizer))
        negative = [negative[i] for i in (order[::-1] if negatives == "similar" else order)]
    # Dev and test keep the natural rate of positives: drawing their negatives too would flatter the scores.
    return parts | {"train": positive + negative[: NEGATIVES_A_POSITIVE * len(positive)]}


def _labelled(row: Record, lang: str, log: Log) -> Record | None:
    cells = row["cells"]
    if isinstance(cells.get("uncertain"), list):
        flags = {
            key: sentence_numbers(row, cells[key], lang) for key in ("uncertain", "hedged") if key in cells
        }
        return row | flags | {"sentences": sentences_of(row, lang)}
    answer = str(cells.get("uncertain", cells.get("uncertainty"))).lower()
    if answer in ANSWERS:
        return row | {"uncertainty": ANSWERS[answer]}
    log.skip("without an `uncertain` label of 0 or 1", row["place"])
    return None


def _weakly_labelled(row: Record, keywords: re.Pattern[str], lang: str) -> list[Record]:
    """A record for each sentence. A mask in the keyword's place would give the label away."""
    rules, records = rules_for(lang), []
    for start, end in sentence_bounds(row["text"], rules):
        text, hits = keywords.subn("", row["text"][start:end])
        if LETTER.search(text) and not rules.is_foreign(text):
            labels = {"text": " ".join(text.split()), "uncertainty": float(hits > 0)}
            records.append(row | labels | {"document": row["text"], "by_keyword": True})
    return records


def centroid_similarity(positive: list[Record], negative: list[Record], tokenizer: Language) -> np.ndarray:
    """Each negative's cosine with the positives' centroid (equations 1 to 7), by word2vec of these texts."""
    texts = split_words((record["text"] for record in positive + negative), tokenizer)
    vectors = learn_vectors(texts)
    directions = np.array(
        [vectors.get_mean_vector(words, pre_normalize=False, post_normalize=True) for words in texts]
    )
    centroid = directions[: len(positive)].sum(0)
    return directions[len(positive) :] @ centroid / np.linalg.norm(centroid)
