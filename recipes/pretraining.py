"""Pretrains the small encoder: it fills in masked words, and guesses each sentence's document class.

Needs only torch and NumPy:  python -m recipes.pretraining FOLDER [--epochs N] [--device cuda]
"""

import time
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from finspacy.ml.layers import AttentionPool, beside, mlp, pick, ranges
from finspacy.ml.lstm_encoder import LstmEncoder
from finspacy.ml.weights import save_half

MASKED_SHARE = 0.18
PREDICTED_WORDS = 16_000  # rows are in order of frequency; rarer words share one class
NO_CLASS = -100


class Pretrainer(nn.Module):
    def __init__(self, encoder: LstmEncoder, classes: int):
        super().__init__()
        width = encoder.mix.out_features
        self.encoder = encoder
        self.mask = nn.Parameter(torch.randn(width))
        self.guess_word = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, PREDICTED_WORDS))
        # The dictionary form hides the inflection, which marks where a clause ends.
        self.guess_surface = nn.Linear(width, len(encoder.hashed))
        self.pool = AttentionPool(width)
        self.guess_class = mlp(width, max(classes, 1), 0.1)

    def forward(self, features: Tensor, lengths: np.ndarray, classes: Tensor) -> Tensor:
        masked = np.random.permutation(len(features))[: int(len(features) * MASKED_SHARE) + 1]
        rows = self.encoder.embed(features).float()
        # Some of the chosen words stay visible, since none is masked in use.
        hidden = beside(masked[len(masked) // 8 :], rows)
        rows = self.encoder.contextualise(
            rows.index_copy(0, hidden, self.mask.expand(len(hidden), -1)), lengths
        )
        chosen, answers = pick(rows, masked), pick(features, masked)
        words = cross_entropy(self.guess_word(chosen), answers[:, 1].clamp(max=PREDICTED_WORDS - 1))
        surfaces = cross_entropy(self.guess_surface(chosen), answers[:, 2])
        guesses = self.guess_class(self.pool(rows, lengths))
        documents = cross_entropy(guesses, classes, ignore_index=NO_CLASS, reduction="sum") / len(lengths)
        return torch.stack([words, surfaces / 4, documents])


def batches(lengths: np.ndarray, tokens_a_batch: int) -> list[np.ndarray]:
    """Sentences of similar length, in random order."""
    order = np.argsort(lengths * np.random.uniform(0.8, 1.2, len(lengths)))
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // tokens_a_batch)) + 1
    groups = np.split(order, cuts)
    return [groups[i] for i in np.random.permutation(len(groups))]


def pretrain(folder: Path, epochs: int = 20, device: str = "cpu", tokens_a_batch: int = 24_000) -> None:
    """Read tokens.npz and vectors.safetensors in FOLDER, and write encoder.safetensors after each epoch."""
    torch.manual_seed(0)
    np.random.seed(0)
    corpus = np.load(folder / "tokens.npz")
    lengths, classes = corpus["lengths"].astype(np.int64), corpus["classes"].astype(np.int64)
    starts = np.cumsum(lengths) - lengths
    types, tokens = (
        torch.as_tensor(corpus[name].astype(np.int64), device=device) for name in ("types", "tokens")
    )
    encoder = LstmEncoder(dropout=0.03)
    for name, table in safetensors.torch.load_file(folder / "vectors.safetensors").items():
        setattr(encoder, name, table)
    model = Pretrainer(encoder, int(classes.max()) + 1).to(device)

    def losses(batch: np.ndarray) -> Tensor:
        features = types[pick(tokens, ranges(starts[batch], lengths[batch]))]
        return model(features, lengths[batch], beside(classes[batch], features))

    losses(np.arange(1))  # gives the lazy layers their size
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.02, betas=(0.9, 0.98), fused=True)
    steps = epochs * len(batches(lengths, tokens_a_batch)) + 20
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=steps, pct_start=0.04, anneal_strategy="linear", cycle_momentum=False
    )
    began = time.monotonic()
    for epoch in range(epochs):
        history = []
        for batch in batches(lengths, tokens_a_batch):
            loss = losses(batch)
            loss.sum().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if schedule.last_epoch < steps - 1:
                schedule.step()
            history.append(loss.detach())
        means = " ".join(f"{mean:.3f}" for mean in torch.stack(history).mean(0))
        print(f"epoch {epoch + 1}: word, surface and class loss {means} ({time.monotonic() - began:.0f} s)")
        save_half(encoder, folder / "encoder.safetensors")


if __name__ == "__main__":
    torch.set_float32_matmul_precision("high")
    typer.run(pretrain)
