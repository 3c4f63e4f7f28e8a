"""Layers over ragged batches: rows of one matrix, grouped by a list of lengths.

On a short note, each call into torch or numpy costs more than its arithmetic, so these make few.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.cpu import HAS_ONEDNN

# Rows in one call. For each new shape, oneDNN spends a millisecond and a megabyte on a kernel.
SMALL_BLOCK, LARGE_BLOCK = 512, 2_048


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """range(start, start + length) for each pair, joined."""
    shifts = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


def groups_of(lengths: np.ndarray) -> np.ndarray:
    """The group that each row belongs to."""
    return np.arange(len(lengths)).repeat(lengths)


def run_starts(values: np.ndarray) -> np.ndarray:
    """[value]: whether it differs from the one before, or is the first."""
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def distinct(values: np.ndarray) -> np.ndarray:
    """np.unique, several times faster."""
    values = np.sort(values)
    return values[run_starts(values)]


def to_device_of(array: np.ndarray, tensor: Tensor) -> Tensor:
    return torch.from_numpy(array) if tensor.is_cpu else torch.as_tensor(array, device=tensor.device)


def pick(rows: Tensor, index: Tensor | np.ndarray) -> Tensor:
    """rows[index], with a much faster gradient."""
    flat = to_device_of(index.ravel(), rows) if isinstance(index, np.ndarray) else index.flatten()
    picked = rows.index_select(0, flat)
    return picked if index.ndim == 1 else picked.view(*index.shape, *rows.shape[1:])


def group_sum(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """From [row, ...] and each row's group [row], to [count, ...]."""
    return rows.new_zeros(count, *rows.shape[1:]).index_add_(0, groups, rows)


def group_log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """Log-softmax of [row] or [row, column] over the rows of each group. `groups` is [row]."""
    scores = scores.float()
    index = groups if scores.ndim == 1 else groups[:, None].expand_as(scores)
    tops = scores.new_zeros(count, *scores.shape[1:])
    tops.scatter_reduce_(0, index, scores.detach(), "amax", include_self=False)
    scores = scores - tops.index_select(0, groups)
    return scores - group_sum(scores.exp(), groups, count).log().index_select(0, groups)


class Dropout(nn.Dropout):
    def __call__(self, rows: Tensor) -> Tensor:
        return super().__call__(rows) if self.training else rows


class Linear(nn.Linear):
    """Predicts through oneDNN: MKL is far slower on AMD, and its last digits vary with the batch."""

    least_rows = SMALL_BLOCK  # for fewer, MKL is quicker to start

    def forward(self, rows: Tensor) -> Tensor:
        count = rows.shape[0]
        if count < self.least_rows or torch.is_grad_enabled() or not (rows.is_cpu and HAS_ONEDNN):
            return nn.functional.linear(rows, self.weight, self.bias)
        if count < SMALL_BLOCK:
            return self._in_onednn(nn.functional.pad(rows, (0, 0, 0, -count % 32)))[:count]
        outputs, done = rows.new_empty(count, self.out_features), 0
        while done < count:
            size = LARGE_BLOCK if count - done >= LARGE_BLOCK else SMALL_BLOCK
            start = min(done, count - size)  # the last block overlaps the one before
            done = start + size
            outputs[start:done] = self._in_onednn(rows[start:done])
        return outputs

    def _in_onednn(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")


class LazyLinear(nn.LazyLinear, Linear):  # type: ignore[misc]
    """Learns its input width from the first batch or from loaded weights, so that any encoder fits."""

    cls_to_become = Linear


def mlp(hidden: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        LazyLinear(hidden), nn.ReLU(inplace=True), Dropout(dropout), nn.Linear(hidden, outputs)
    )


class Bags(NamedTuple):
    """Groups of rows, each row being cut into slices. A bag has one of the slices of a group's rows."""

    members: Tensor  # [row x slice], bag after bag
    owners: Tensor  # the bag of each member
    offsets: Tensor  # [group x slice]: where each bag starts

    @classmethod
    def of(cls, starts: np.ndarray, lengths: np.ndarray, slices: int, like: Tensor) -> "Bags":
        sizes = lengths.repeat(slices)
        owners = groups_of(sizes)
        members = ranges(starts.repeat(slices), sizes) * slices + owners % slices
        return cls(*(to_device_of(array, like) for array in (members, owners, sizes.cumsum() - sizes)))


class AttentionPool(nn.Module):
    """Structured self-attention (Lin et al. 2017; Yamaoka §2.3): each head pools a slice of the width."""

    def __init__(self, width: int, heads: int = 4):
        super().__init__()
        self.heads = heads
        self.attend = Linear(width, heads)

    def forward(self, rows: Tensor, bags: Bags) -> Tensor:
        """From [row, width] to [group, width]. The bags have a slice for each head."""
        members, owners, offsets = bags
        scores = self.attend(rows).view(-1).index_select(0, members)
        weights = group_log_softmax(scores, owners, offsets.shape[0]).exp().to(rows.dtype)
        width = rows.shape[1]
        return bag_sums(rows.view(-1, width // self.heads), members, offsets, weights).view(-1, width)


def bag_sums(table: Tensor, members: Tensor, offsets: Tensor, weights: Tensor | None = None) -> Tensor:
    """[bag, width]: the sum of the table's rows from each offset in `members` to the next."""
    return torch.embedding_bag(table, members, offsets, per_sample_weights=weights)[0]


def sum_rows(table: Tensor, index: np.ndarray) -> Tensor:
    """table[index].sum(1), without the copy."""
    offsets = np.arange(0, index.size, index.shape[1])
    return bag_sums(table, to_device_of(index.ravel(), table), to_device_of(offsets, table))
