"""The paper's classifier (§3.3): a Hugging Face encoder, fine-tuned on whole stories."""

import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from thinc.util import get_torch_default_device
from torch.nn.utils.rnn import pad_sequence

from experiments.kuwana.folds import Fold
from experiments.runs import Run
from experiments.tiny import build_tiny_encoder

UNTRAINED = "untrained"  # names a minute encoder that needs no download
WARM_UP = 0.1  # of the steps
TEST_BATCH = 64


@dataclass(frozen=True)
class Training:
    """The defaults are the paper's table 1."""

    encoder: str = "FacebookAI/roberta-base"
    learn_rate: float = 4e-4
    batch_size: int = 8
    epochs: int = 4
    wordpieces: int = 200
    way: str = "random"
    keep_keywords: bool = True  # in the training positives
    redraw: bool = False  # the negatives, each epoch


@cache
def _pretrained(encoder: str) -> tuple[Any, Any]:
    torch.manual_seed(0)
    with TemporaryDirectory() as folder:
        name = build_tiny_encoder(Path(folder)) if encoder == UNTRAINED else encoder
        classifier = transformers.AutoModelForSequenceClassification.from_pretrained(name)
        return transformers.AutoTokenizer.from_pretrained(name), classifier


@cache
def _pieces(encoder: str, wordpieces: int, text: str) -> torch.Tensor:
    return torch.tensor(_pretrained(encoder)[0](text, truncation=True, max_length=wordpieces)["input_ids"])


def _logits(model: Any, training: Training, texts: list[str]) -> torch.Tensor:
    padding = _pretrained(training.encoder)[0].pad_token_id
    rows = [_pieces(training.encoder, training.wordpieces, text) for text in texts]
    ids = pad_sequence(rows, batch_first=True, padding_value=padding).to(model.device)
    with torch.autocast(ids.device.type, torch.bfloat16, enabled=ids.is_cuda):
        return model(input_ids=ids, attention_mask=(ids != padding).long()).logits.float()


def _fit(model: Any, training: Training, fold: Fold) -> float:
    """Returns the last epoch's mean loss."""
    batches = []
    for epoch in range(training.epochs):
        stories = fold.balanced(fold.train, training.way, epoch if training.redraw else 0)
        orders = torch.randperm(len(stories)).split(training.batch_size)
        batches += [[stories[i] for i in order] for order in orders]
    optimizer = torch.optim.AdamW(model.parameters(), training.learn_rate, fused=True)
    rates = transformers.get_linear_schedule_with_warmup(optimizer, int(WARM_UP * len(batches)), len(batches))
    losses = []
    model.train()
    for batch in batches:
        labels = torch.tensor([int(story.positive) for story in batch], device=model.device)
        texts = [story.original if training.keep_keywords else story.text for story in batch]
        loss = torch.nn.functional.cross_entropy(_logits(model, training, texts), labels)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        rates.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
    return torch.stack(losses[-len(batches) // training.epochs :]).mean().item()


@torch.no_grad()
def _predict(model: Any, training: Training, texts: list[str]) -> list[float]:
    model.eval()
    scores = torch.zeros(len(texts))
    for batch in torch.tensor([len(text) for text in texts]).argsort(descending=True).split(TEST_BATCH):
        scores[batch] = _logits(model, training, [texts[i] for i in batch]).softmax(1)[:, 1].cpu()
    return [round(score, 6) for score in scores.nan_to_num().tolist()]


def fine_tuned(run: Run, training: Training, fold: Fold) -> dict[str, Any]:
    """The `scores` of the fold's test stories, and the training `loss`."""

    def compute() -> dict[str, Any]:
        model = copy.deepcopy(_pretrained(training.encoder)[1]).to(get_torch_default_device())
        torch.manual_seed(fold.number)  # after loading, which only a process's first run does
        loss = _fit(model, training, fold)
        return {"loss": loss, "scores": _predict(model, training, [story.text for story in fold.test])}

    return run.once((training, fold.key), compute, fold.number)
