"""Data for fin_uncertainty: the user's own labels, or else keyword labels for plain news (Kuwana §3.2)."""

import random
import re
from collections.abc import Iterable, Sequence

import numpy as np
from spacy.language import Language

from finspacy.annotations import LETTER
from finspacy.epu.terms import load_terms
from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.own.inputs import Log
from finspacy.training.own.negatives import draw_negatives
from finspacy.training.own.spans import with_labels
from finspacy.training.own.splits import Parts, split_records
from finspacy.training.own.word2vec import learn_vectors, split_words
from finspacy.training.records import Record

NEGATIVES_PER_POSITIVE = 1  # as in the paper; with more, a model learns the gap that a keyword leaves
MIN_POSITIVES = 10
MAX_CANDIDATES = 100_000  # negatives that are compared with the centroid
ANSWERS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}


def uncertainty_parts(
    rows: list[Record], keywords: Sequence[str], negatives: str, tokenizer: Language, log: Log
) -> Parts:
    if any({"uncertain", "uncertainty"} & set(row["cells"]) for row in rows):
        return split_records([r for row in rows if (r := _labelled(row, tokenizer.vocab.lang, log))], log)
    pattern = keyword_pattern(tokenizer.vocab.lang, keywords)
    parts = split_records(
        [r for row in rows for r in _weakly_labelled(row, pattern, tokenizer.vocab.lang)], log
    )
    positive = [record for record in parts["train"] if record["uncertainty"]]
    negative = [record for record in parts["train"] if not record["uncertainty"]]
    found = f"{len(positive):,} of {len(parts['train']):,} training sentences hold an uncertainty keyword"
    if len(positive) < MIN_POSITIVES:
        raise InputError(f"one class, or too few rows: {found}, and training needs {MIN_POSITIVES}")
    log.show(f"no labels, so each sentence is labelled by keyword: {found}")
    negative = random.sample(negative, min(len(negative), MAX_CANDIDATES))

    def similarities() -> list[float]:
        directions = text_directions((record["text"] for record in positive + negative), tokenizer)
        return centroid_similarity(directions[len(positive) :], directions[: len(positive)])

    drawn = draw_negatives(negatives, len(negative), NEGATIVES_PER_POSITIVE * len(positive), similarities)
    # Dev and test keep the natural rate of positives: drawing their negatives too would flatter the scores.
    return parts | {"train": positive + [negative[i] for i in drawn]}


def keyword_pattern(lang: str, keywords: Sequence[str]) -> re.Pattern[str]:
    """What is deleted from a positive: these keywords, or else the EPU index's."""
    own = {"uncertainty": [keywords] if isinstance(keywords, str) else list(keywords)} if keywords else None
    terms = load_terms(lang, own).uncertainty
    return re.compile(f"(?:{terms.pattern}){rules_for(lang).keyword_ending}", re.IGNORECASE)


def _labelled(row: Record, lang: str, log: Log) -> Record | None:
    cells = row["cells"]
    if isinstance(cells.get("uncertain"), list):
        return with_labels(row, {key: cells.get(key) for key in ("uncertain", "hedged", "topics")}, lang)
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


def text_directions(texts: Iterable[str], tokenizer: Language) -> np.ndarray:
    """Each text's unit vector (equations 1 to 3), by word2vec of these texts."""
    split = split_words(texts, tokenizer)
    vectors = learn_vectors(split)
    return np.array(
        [vectors.get_mean_vector(words, pre_normalize=False, post_normalize=True) for words in split]
    )


def centroid_similarity(directions: np.ndarray, positives: np.ndarray) -> list[float]:
    """Each direction's cosine with the positives' centroid (equations 4 to 7)."""
    centroid = positives.sum(0)
    return (directions @ centroid / np.linalg.norm(centroid)).tolist()
