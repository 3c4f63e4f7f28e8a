"""Layers over ragged batches: rows of one matrix, grouped by a list of lengths."""

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.cpu import HAS_ONEDNN

ROWS_AT_ONCE = 4096  # padded rows in one LSTM call on a CPU: what stays in its cache


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """range(start, start + length) for each pair, joined."""
    offsets = np.cumsum(lengths) - lengths
    return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())


def groups_of(lengths: np.ndarray) -> np.ndarray:
    """The group that each row belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def to_device_of(array: np.ndarray, tensor: Tensor) -> Tensor:
    return torch.as_tensor(array, device=tensor.device)


def group_sum(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, *rows.shape[1:]).index_add(0, groups, rows)


def group_log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """Log-softmax down each column, within each group."""
    scores = scores.float()
    index = groups.view(-1, *[1] * (scores.dim() - 1)).expand_as(scores)
    tops = scores.new_zeros(count, *scores.shape[1:])
    scores = scores - tops.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)[groups]
    return scores - group_sum(scores.exp(), groups, count).log()[groups]


class Linear(nn.Linear):
    """Predicts through oneDNN: MKL is far slower on AMD, and its last digits vary with the batch."""

    least_rows = 512  # oneDNN builds a kernel for each new shape, which fewer do not repay

    def forward(self, rows: Tensor) -> Tensor:
        if torch.is_grad_enabled() or not (rows.is_cpu and HAS_ONEDNN) or len(rows) < self.least_rows:
            return super().forward(rows)
        padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % 16)) if len(rows) < 512 else rows
        return torch.ops.mkldnn._linear_pointwise(padded, self.weight, self.bias, "none", [], "")[: len(rows)]


class LazyLinear(nn.LazyLinear, Linear):  # type: ignore[misc]
    """Learns its input width from the first batch or from loaded weights, so that any encoder fits."""

    cls_to_become = Linear


def mlp(hidden: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        LazyLinear(hidden), nn.ReLU(inplace=True), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )


class AttentionPool(nn.Module):
    """Structured self-attention (Lin et al. 2017; Yamaoka §2.3): each head pools a slice of the width."""

    def __init__(self, width: int, heads: int = 4):
        super().__init__()
        self.attend = nn.Linear(width, heads)

    def forward(self, rows: Tensor, lengths: np.ndarray, starts: np.ndarray | None = None) -> Tensor:
        """Without `starts`, each group follows the last."""
        chosen = to_device_of(np.arange(len(rows)) if starts is None else ranges(starts, lengths), rows)
        groups = to_device_of(groups_of(lengths), rows)
        weights = group_log_softmax(pick(self.attend(rows), chosen), groups, len(lengths)).exp()
        heads, offsets = weights.shape[1], np.cumsum(lengths) - lengths
        # As bags of slices, head after head, so that the rows are never copied.
        pooled = nn.functional.embedding_bag(
            (chosen * heads + torch.arange(heads, device=rows.device)[:, None]).flatten(),
            rows.reshape(len(rows) * heads, -1),
            to_device_of((offsets + len(chosen) * np.arange(heads)[:, None]).ravel(), rows),
            mode="sum",
            per_sample_weights=weights.T.flatten().to(rows.dtype),
        )
        return pooled.unflatten(0, (heads, -1)).transpose(0, 1).flatten(1)


class Padding:
    """Indices that pad sequences of similar length together, forwards and backwards.

    Padding always trails, so it never reaches a real row. That lets plain one-way LSTMs do the
    work, several times faster on a CPU than one over packed sequences.
    """

    def __init__(self, lengths: np.ndarray, like: Tensor):
        starts = np.cumsum(lengths) - lengths
        order = np.argsort(-lengths, kind="stable")
        self.reads: list[tuple[Tensor, Tensor]] = []
        places = np.empty((2, lengths.sum()), dtype=np.int64)
        done = filled = 0
        while done < len(order):
            longest = int(lengths[order[done]])
            size = max(8, ROWS_AT_ONCE // longest) if like.is_cpu else max(8, 32 * ROWS_AT_ONCE // longest)
            chosen = order[done : done + size]
            if like.is_cpu:
                chosen = chosen[: max(8, int((lengths[chosen] * 4 >= longest * 3).sum()))]
            # A short note costs less in a shape whose kernel is already built.
            steps = np.arange(longest + -longest % 8 if len(chosen) <= 8 else longest)[:, None]
            real = steps < lengths[chosen]
            forwards = starts[chosen] + np.where(real, steps, 0)
            backwards = starts[chosen] + np.where(real, lengths[chosen] - 1 - steps, 0)
            places[0, forwards[real]] = places[1, backwards[real]] = filled + np.flatnonzero(real)
            self.reads.append((to_device_of(forwards, like), to_device_of(backwards, like)))
            done += len(chosen)
            filled += real.size
        self.places = to_device_of(places, like)


class BiLSTM(nn.Module):
    def __init__(self, inputs: int, width: int):
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, width // 2) for _ in range(2))

    def forward(self, rows: Tensor, padding: Padding) -> Tensor:
        halves = []
        for side, lstm in enumerate(self.directions):
            padded = [lstm(pick(rows, reads[side]))[0].flatten(0, 1) for reads in padding.reads]
            halves.append(pick(torch.cat(padded) if len(padded) > 1 else padded[0], padding.places[side]))
        return torch.cat(halves, dim=1)


def pick(rows: Tensor, index: Tensor | np.ndarray) -> Tensor:
    """rows[index], with a much faster gradient."""
    index = torch.as_tensor(index, device=rows.device)
    return rows.index_select(0, index.flatten()).view(*index.shape, *rows.shape[1:])
