"""A bidirectional LSTM over a ragged batch."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.cpu import HAS_ONEDNN
from finspacy.ml.layers import to_device_of

# oneDNN builds and keeps a kernel for each shape, so a CPU gets few shapes. Wider blocks are no faster.
SMALL_BLOCK, LARGER_BLOCKS = 8, (32, 16)  # sequences
ROWS_ON_GPU = 131_072  # padded rows in one block
ONEDNN_LSTM = 2  # its number for this kind of cell


class Padding:
    """Indices that pad sequences of similar length into blocks, forwards and backwards.

    Padding always trails, so it never reaches a real row. That lets plain one-way LSTMs do the
    work, several times faster on a CPU than one over packed sequences.
    """

    def __init__(self, lengths: np.ndarray, like: Tensor):
        ends = lengths.cumsum()
        order = (-lengths).argsort(kind="stable")
        self.blocks: list[
            tuple[Tensor, tuple[int, int]]
        ] = []  # the rows [side x step x sequence], and the shape
        places = np.empty((ends[-1], 2), dtype=np.int64)  # [row, side]: where its state is among the outputs
        filled = 0
        while len(order):
            steps, size = _block_shape(lengths, order, like.is_cpu)
            chosen, order = order[:size], order[size:]
            step, lasts = np.arange(steps)[:, None], lengths[chosen] - 1
            real, clipped, stops = (
                (step <= lasts).ravel().nonzero()[0],
                np.minimum(step, lasts),
                ends[chosen] - 1,
            )
            reads = np.concatenate([stops - lasts + clipped, stops - clipped]).ravel()
            for side in range(2):
                padded = real + side * clipped.size
                places[reads[padded], side] = filled + padded
            self.blocks.append((to_device_of(reads, like), (steps, len(chosen))))
            filled += len(reads)
        self.places = to_device_of(places.ravel(), like)


def _block_shape(lengths: np.ndarray, order: np.ndarray, on_cpu: bool) -> tuple[int, int]:
    """The steps, and the most sequences, of a block that starts with the first and longest in `order`."""
    longest = lengths.item(order[0])
    if not on_cpu:
        return longest, max(SMALL_BLOCK, ROWS_ON_GPU // longest)
    for size in LARGER_BLOCKS:
        if size <= len(order) and lengths[order[size - 1]] + 2 >= 0.9 * longest:
            return longest + -longest % (4 if longest <= 64 else 8), size
    return longest + -longest % (8 if longest <= 128 else 16), SMALL_BLOCK


class BiLSTM(nn.Module):
    def __init__(self, inputs: int, width: int):
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(inputs, width // 2) for _ in range(2))
        self.register_load_state_dict_post_hook(forget_packed_weights)

    def forward(self, rows: Tensor, padding: Padding) -> Tensor:
        """From [row, inputs] to [row, width]."""
        directions = self._directions_for(rows)
        states = []
        for reads, shape in padding.blocks:
            sides = rows.index_select(0, reads).view(2, *shape, -1).unbind()
            states += [lstm(side)[0].flatten(0, 1) for lstm, side in zip(directions, sides, strict=True)]
        return torch.cat(states).index_select(0, padding.places).view(rows.shape[0], -1)

    def _directions_for(self, rows: Tensor) -> Any:
        if not (torch.is_inference_mode_enabled() and HAS_ONEDNN and rows.is_cpu):
            _packed.pop(self, None)  # the weights may be about to change
            return self.directions
        packed = _packed.get(self)
        if packed is None or packed[0].dtype != rows.dtype:
            packed = _packed[self] = [PackedLSTM(lstm, rows.dtype) for lstm in self.directions]
        return packed


class PackedLSTM:
    """Runs the kernel that nn.LSTM runs on a CPU, with the weights laid out for it once, not at each call."""

    def __init__(self, lstm: Any, dtype: torch.dtype):
        self.dtype, self.width = dtype, lstm.hidden_size
        inputs, recurrent, *biases = (weight.detach().to(dtype) for weight in lstm.parameters())
        usual_shape = [32, SMALL_BLOCK, lstm.input_size]
        matrices = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight(
            inputs, recurrent, self.width, False, True, False, usual_shape
        )
        self.weights = (*matrices, *biases)
        self.zeros = {
            size: inputs.new_zeros(size, self.width) for size in (*range(1, SMALL_BLOCK + 1), *LARGER_BLOCKS)
        }

    def __call__(self, block: Tensor) -> tuple[Tensor, ...]:
        """From [step, sequence, inputs]. The first result is [step, sequence, width]."""
        zeros = self.zeros[block.shape[1]]
        # Forwards, not packed, an LSTM; one layer, biases, one direction, steps first, no training.
        settings: tuple = (False, [], ONEDNN_LSTM, self.width, 1, True, False, False, False)
        return torch.mkldnn_rnn_layer(block, *self.weights, zeros, zeros, *settings)  # type: ignore[call-arg]


# Kept off the modules, which must stay picklable.
_packed: WeakKeyDictionary[nn.Module, list[PackedLSTM]] = WeakKeyDictionary()


def forget_packed_weights(module: nn.Module, *_: object) -> None:
    """Call this after changing a module's weights in place."""
    for layer in module.modules():
        _packed.pop(layer, None)
