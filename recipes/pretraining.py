"""The `pretrain` step: an encoder fills in masked words, and imitates the last release's encoder.

The imitation keeps what the release learnt from labels, and lets a narrower encoder inherit it.
"""

import time
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from finspacy.ml.layers import pick, ranges
from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.weights import save_half
from recipes.encoders import RELEASED_HEADS, input_layers, load_encoder

MASKED_SHARE = 0.1
IMITATION_WEIGHT = 20.0
TOKENS_PER_BATCH = 3_000
STEPS_PER_REPORT = 500


class Pretrainer(nn.Module):
    def __init__(self, encoder: LstmEncoder, readout: Tensor):
        super().__init__()
        width = encoder.mix.out_features
        self.encoder = encoder
        self.mask = nn.Parameter(torch.randn(width))
        self.guess = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
        self.candidates = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.as_released = nn.Linear(width, len(readout))
        self.readout = nn.Buffer(readout)
        nn.init.eye_(self.as_released.weight)

    def forward(self, types: Tensor, tokens: Tensor, lengths: np.ndarray, released: Tensor) -> Tensor:
        """The two losses. `tokens` index the batch's distinct `types`; `released` is [token, width]."""
        embedded = self.encoder.embed(types).float()
        is_masked = torch.rand(len(tokens), device=tokens.device) < MASKED_SHARE
        is_masked[0] = True
        rows = self.encoder(torch.where(is_masked[:, None], self.mask, pick(embedded, tokens)), lengths)
        # The batch's own words are the candidates, which costs a tenth of a softmax over all words.
        guesses = self.guess(rows[is_masked]) @ self.candidates(embedded).T / embedded.shape[1] ** 0.5
        ours, theirs = self.as_released(rows[~is_masked]) @ self.readout, released[~is_masked] @ self.readout
        imitation = mse_loss(ours, theirs) / theirs.var(0).mean()
        return torch.stack([cross_entropy(guesses, tokens[is_masked]), IMITATION_WEIGHT * imitation])


def batches(lengths: np.ndarray) -> list[np.ndarray]:
    """Sentences of similar length, in random order."""
    order = np.argsort(lengths + np.random.uniform(0, 1, len(lengths)))
    groups = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // TOKENS_PER_BATCH)) + 1)
    return [groups[i] for i in np.random.permutation(len(groups))]


def head_readout(release: Path) -> Tensor:
    """[width, width]: stretches each direction of the released vectors as much as the heads rely on it."""
    layers = []
    for name in RELEASED_HEADS:
        state = safetensors.torch.load_file(release / f"{name}.safetensors")
        layers += [state[f"{layer}.weight"].float() for layer in input_layers(name, state)]
    _, strengths, directions = torch.linalg.svd(torch.cat(layers), full_matrices=False)
    return directions.T * strengths / strengths.mean()


def resized(encoder: LstmEncoder, width: int, depth: int) -> LstmEncoder:
    """An encoder with the same embeddings, and new layers above them if its shape differs."""
    if (width, depth) == (encoder.mix.out_features, len(encoder.lstms)):
        return encoder
    smaller = LstmEncoder(width, depth, dropout=0.0)
    smaller.vectors, smaller.words, smaller.hashed = encoder.vectors, encoder.words, encoder.hashed
    directions = torch.linalg.svd(encoder.mix.weight.detach())[0][:, :width]
    smaller.mix.weight.data = (
        torch.linalg.qr(torch.randn(width, width))[0] @ directions.T @ encoder.mix.weight.data
    )
    return smaller


def pretrain(
    release: Path,
    folder: Path,
    output: Path,
    steps: int = 7_000,
    width: int = 192,
    depth: int = 2,
    rate: float = 0.005,
    gpu_id: int = -1,
) -> None:
    """From the `tokens` in FOLDER, write to OUTPUT an encoder, and its map to RELEASE's vectors."""
    torch.manual_seed(0)
    np.random.seed(0)
    device = "cpu" if gpu_id < 0 else f"cuda:{gpu_id}"
    corpus = np.load(folder / "tokens.npz")
    lengths = corpus["lengths"].astype(np.int64)
    starts = np.cumsum(lengths) - lengths
    types, released_types, stream = (
        torch.as_tensor(corpus[name].astype(np.int64), device=device)
        for name in ("types", "released_types", "tokens")
    )
    released = load_encoder(release / "encoder.safetensors").to(device).eval()
    encoder = resized(load_encoder(folder / "more_words.safetensors"), width, depth)
    model = Pretrainer(encoder, head_readout(release)).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.01, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1 - step / steps)
    )
    schedule.base_lrs = [rate]
    began, waiting, history = time.process_time(), [], []
    for step in range(1, steps + 1):
        waiting = waiting or batches(lengths)
        batch = waiting.pop()
        distinct, tokens = pick(stream, ranges(starts[batch], lengths[batch])).unique(return_inverse=True)
        with torch.no_grad():
            target = released(pick(released.embed(released_types[distinct]), tokens), lengths[batch])
        losses = model(types[distinct], tokens, lengths[batch], target)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        history.append(losses.detach())
        if step % STEPS_PER_REPORT == 0 or step == steps:
            words, imitation = torch.stack(history[-STEPS_PER_REPORT:]).mean(0)
            seconds = time.process_time() - began
            print(
                f"step {step}: word loss {words:.3f}, imitation loss {imitation:.3f} ({seconds:.0f} s)",
                flush=True,
            )
            save_half(encoder, output / "encoder.safetensors")
            save_half(model.as_released, output / "as_released.safetensors")
