"""Moves labels and results between Docs and a batch's arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from torch import Tensor

from finspacy.ml.layout import Layout, find_sentences
from finspacy.ml.pointer import ABSENT
from finspacy.spans import set_group, span_at


def sentence_labels(layout: Layout, references: list[Doc], key: str) -> np.ndarray:
    """A reference's value for each sentence, moved to our sentences, which may be cut differently."""
    labels = np.full(len(layout.starts), np.nan)
    for doc, reference, ours in zip(layout.docs, references, layout.by_doc(labels), strict=True):
        if key in reference.user_data and len(ours):
            starts = np.array([sentence.start_char for sentence in find_sentences(doc)])
            middles = [
                (sentence.start_char + sentence.end_char) / 2 for sentence in find_sentences(reference)
            ]
            holders = np.maximum(starts.searchsorted(middles, "right") - 1, 0)
            np.fmax.at(ours, holders, np.array(reference.user_data[key], dtype=float))
    return labels


def role_rows(
    layout: Layout, doc: int, records: Sequence[dict[str, Any]], roles: Sequence[str]
) -> np.ndarray:
    """[record, role, 2] in the batch's tokens."""
    bounds = [record[role] or (0, 0) for record in records for role in roles]
    rows = layout.rows(doc, bounds)
    rows[[start == end for start, end in bounds]] = ABSENT
    return rows.reshape(len(records), len(roles), 2)


def runs(chances: np.ndarray, threshold: float, layout: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, end and highest chance of each run of tokens at or above the threshold."""
    inside = (chances >= threshold) & layout.in_sentence & ~layout.is_space
    joined = inside[1:] & inside[:-1] & (layout.token_sentences[1:] == layout.token_sentences[:-1])
    starts = np.flatnonzero(inside & ~np.append(False, joined))
    ends = np.flatnonzero(inside & ~np.append(joined, False)) + 1
    return starts, ends, np.maximum.reduceat(chances * inside, starts)


def chances(logits: Tensor) -> np.ndarray:
    return logits.float().sigmoid().cpu().numpy()


def rounded(values: Iterable[float]) -> list[float]:
    """Four significant digits: the rest depends on how the batch was padded."""
    return [float(f"{value:.4g}") for value in values]


def show_roles(doc: Doc, key: str, roles: Sequence[str]) -> None:
    """Repeat the records of user_data[key] as labelled spans."""
    labelled = ((role, record[role]) for record in doc.user_data[key] for role in roles)
    set_group(doc, key, (span_at(doc, bounds, role) for role, bounds in labelled if bounds))
