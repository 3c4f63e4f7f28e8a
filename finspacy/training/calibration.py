"""Platt scaling: scales and shifts each output layer, so that scores are probabilities on held-out labels.

A head lists its layers in `flag_layers()` and `choice_layers()`. The fit goes into their weights, so it costs
nothing in use.
"""

import random
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from spacy.training import Example
from torch import Tensor, nn

from finspacy.annotations import get_labels
from finspacy.ml.layout import Layout
from finspacy.pipeline.base import HeadPipe

L2_PENALTY = 2.0  # keeps a layer as it is where the labels say little
ITERATIONS = 25
MAX_TOKENS = 150_000  # each iteration runs the head over all of them


class Scaling(nn.Module):
    """Each yes-or-no output gets a scale and a shift. Layers that feed a softmax share one temperature."""

    def __init__(self, layers: Sequence[nn.Linear], flags: bool):
        super().__init__()
        self.layers = list(layers)
        zeros = layers[0].weight.new_zeros(layers[0].out_features if flags else 1)
        self.log_scale = nn.Parameter(zeros.clone())
        self.shift = nn.Parameter(zeros, requires_grad=flags)
        self.hooks = [layer.register_forward_hook(lambda *call: self(call[-1])) for layer in layers]

    def forward(self, logits: Tensor) -> Tensor:
        return logits * self.log_scale.exp() + self.shift

    @torch.no_grad()
    def fold_into_layers(self) -> None:
        for layer, hook in zip(self.layers, self.hooks, strict=True):
            hook.remove()
            layer.weight *= self.log_scale.exp()[:, None]
            layer.bias.copy_(self(layer.bias))


def calibrate(pipe: HeadPipe, examples: Iterable[Example]) -> None:
    chosen = [example for example in examples if pipe.has_labels(example)]
    random.Random(0).shuffle(chosen)
    chosen = chosen[: 1 + np.searchsorted(np.cumsum([len(e.predicted) for e in chosen]), MAX_TOKENS)]
    pipe.load_pretrained()
    flags, choices = (getattr(pipe.head, name, lambda: ())() for name in ("flag_layers", "choice_layers"))
    if not chosen or not (flags or choices):
        return
    docs, labels = [e.predicted for e in chosen], [get_labels(e.reference) for e in chosen]
    if transformer := pipe.transformer:
        transformer.set_annotations(docs, transformer.predict(docs))
    rows, layout = pipe.model.predict(docs), Layout(docs)
    scalings = [Scaling([layer], True) for layer in flags] + [Scaling(layers, False) for layers in choices]
    parameters = [p for scaling in scalings for p in scaling.parameters() if p.requires_grad]
    optimizer = torch.optim.LBFGS(parameters, max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        penalty = L2_PENALTY * sum(parameter.square().sum() for parameter in parameters)
        loss = (pipe.loss(rows, layout, labels) + penalty) / len(chosen)
        loss.backward()
        return loss

    pipe.head.requires_grad_(False)
    optimizer.step(objective)
    pipe.head.requires_grad_(True)
    for scaling in scalings:
        scaling.fold_into_layers()
