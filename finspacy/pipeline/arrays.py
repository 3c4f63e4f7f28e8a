"""Moves labels and results between characters and a batch's arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from finspacy.annotations import Labels, sentence_offsets
from finspacy.ml.layout import Layout
from finspacy.ml.pointer import ABSENT


def sentence_targets(
    layout: Layout, labels: Sequence[Labels], target: Callable[[Any], Any], columns: int | None = None
) -> np.ndarray:
    """[sentence] or [sentence, column] for the batch, with NaN where nothing is known.

    `target` gives a value for each of a reference's sentences, or None. Ours may be cut differently:
    each takes the highest value among the labelled sentences whose middle it holds.
    """
    targets = np.full((len(layout.starts), columns) if columns else len(layout.starts), np.nan)
    for doc, gold, ours in zip(layout.docs, labels, layout.by_doc(targets), strict=True):
        if len(ours) and (values := target(gold)) is not None:
            starts = np.array([start for start, _ in sentence_offsets(doc)])
            middles = [(start + end) / 2 for start, end in gold["sentences"]]
            holders = np.maximum(starts.searchsorted(middles, "right") - 1, 0)
            np.fmax.at(ours, holders, np.asarray(values, dtype=float))
    return targets


def role_tokens(
    layout: Layout, records: Sequence[Sequence[Mapping[str, Any]]], roles: Sequence[str]
) -> np.ndarray:
    """Each Doc's records as [record, role, 2] in the batch's tokens. A missing role is ABSENT."""
    parts = [np.zeros((0, 2), dtype=np.int64)]
    for doc, rows in enumerate(records):
        if bounds := [row.get(role) or (0, 0) for row in rows for role in roles]:
            parts.append(layout.rows(doc, bounds))
            parts[-1][[start == end for start, end in bounds]] = ABSENT
    return np.concatenate(parts).reshape(-1, len(roles), 2)


def token_runs(scores: np.ndarray, threshold: float, layout: Layout) -> list[tuple[int, int, float]]:
    """The start, end and highest score of each run of tokens at or above the threshold, within a sentence."""
    inside = scores >= threshold
    if not inside.any():
        return []
    inside &= layout.in_sentence & ~layout.is_space
    joined = np.zeros(len(inside) + 1, dtype=bool)  # whether a token continues the one before
    joined[1:-1] = inside[1:] & inside[:-1] & (layout.token_sentences[1:] == layout.token_sentences[:-1])
    starts, ends = (inside & ~joined[:-1]).nonzero()[0], (inside & ~joined[1:]).nonzero()[0] + 1
    highest = np.maximum.reduceat(scores * inside, starts)
    return list(zip(starts.tolist(), ends.tolist(), highest.tolist(), strict=True))


def probabilities(logits: Tensor) -> np.ndarray:
    return logits.float().sigmoid().cpu().numpy()
