"""Makes scores honest chances: each output layer is scaled and shifted to fit held-out labels (Platt).

The fit goes into the layer's weights, so it costs nothing in use.
"""

from collections.abc import Sequence
from typing import Any

import torch
from spacy.training import Example
from torch import Tensor, nn

from finspacy.annotations import get_labels
from finspacy.ml.layout import Layout
from finspacy.pipeline.base import HeadPipe

# Each output of these layers is a yes or a no, and gets its own scale and shift.
FLAGS: dict[str, Sequence[str]] = {
    "fin_clues": ("classify.1.3",),
    "fin_causal": ("anchors.classify.1.3",),
    "fin_forecast": ("classify",),
    "fin_uncertainty": ("classify",),
}
# Each group of these feeds a softmax, and gets one temperature, so that the likeliest answer stays.
CHOICES: dict[str, Sequence[Sequence[str]]] = {
    "fin_salience": [("polarity.2",)],
    "fin_causal": [("arguments.edges", "arguments.nowhere")],
    "fin_forecast": [("span.edges",), ("reason.edges", "reason.nowhere")],
}
RESTRAINT = 2.0  # keeps a layer as it is where dev says little
ITERATIONS = 25


class Adjustment(nn.Module):
    def __init__(self, head: nn.Module, names: Sequence[str], flags: bool):
        super().__init__()
        self.layers: list[Any] = [head.get_submodule(name) for name in names]
        size = self.layers[0].out_features if flags else 1
        self.log_scale = nn.Parameter(torch.zeros(size))
        self.shift = nn.Parameter(torch.zeros(size), requires_grad=flags)
        self.hooks = [layer.register_forward_hook(lambda *call: self(call[-1])) for layer in self.layers]

    def forward(self, logits: Tensor) -> Tensor:
        return logits * self.log_scale.exp() + self.shift

    @torch.no_grad()
    def fold_into_layers(self) -> None:
        for layer, hook in zip(self.layers, self.hooks, strict=True):
            hook.remove()
            layer.weight *= self.log_scale.exp()[:, None]
            layer.bias.copy_(self(layer.bias))


def calibrate(pipe: HeadPipe, examples: Sequence[Example]) -> None:
    examples = [example for example in examples if pipe.has_labels(example)]
    if not examples:
        return
    docs, references = [e.predicted for e in examples], [get_labels(e.reference) for e in examples]
    rows, layout = pipe.model.predict(docs), Layout(docs)
    adjustments = [Adjustment(pipe.head, [name], flags=True) for name in FLAGS.get(pipe.factory, ())]
    adjustments += [Adjustment(pipe.head, names, flags=False) for names in CHOICES.get(pipe.factory, ())]
    parameters = [p for adjustment in adjustments for p in adjustment.parameters() if p.requires_grad]
    optimizer = torch.optim.LBFGS(parameters, max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def misfit() -> Tensor:
        optimizer.zero_grad()
        moved = sum(parameter.square().sum() for parameter in parameters)
        loss = (pipe.loss(rows, layout, references) + RESTRAINT * moved) / len(examples)
        loss.backward()
        return loss

    pipe.head.requires_grad_(False)
    optimizer.step(misfit)
    pipe.head.requires_grad_(True)
    for adjustment in adjustments:
        adjustment.fold_into_layers()
