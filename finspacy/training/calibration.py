"""Makes scores honest chances: each output layer is scaled and shifted to fit held-out labels (Platt).

The fit goes into the layer's weights, so it costs nothing in use.
"""

from collections.abc import Sequence

import torch
from spacy.training import Example
from torch import Tensor, nn

from finspacy.ml.layout import Layout
from finspacy.pipeline.base import HeadPipe

OUTPUT_LAYERS = {
    "fin_salience": ("polarity.2",),
    "fin_clues": ("classify.1.3",),
    "fin_causal": ("anchors.classify.1.3", "arguments.edges", "arguments.nowhere"),
    "fin_forecast": ("classify", "span.edges", "reason.edges", "reason.nowhere"),
    "fin_uncertainty": ("classify",),
}
RESTRAINT = 2.0  # keeps a layer as it is where dev says little
ITERATIONS = 25


class Adjustment(nn.Module):
    def __init__(self, layer: nn.Linear):
        super().__init__()
        self.log_scale = nn.Parameter(torch.zeros(layer.out_features))
        self.shift = nn.Parameter(torch.zeros(layer.out_features))
        self.hook = layer.register_forward_hook(lambda _layer, _inputs, logits: self(logits))

    def forward(self, logits: Tensor) -> Tensor:
        return logits * self.log_scale.exp() + self.shift

    @torch.no_grad()
    def fold_into(self, layer: nn.Linear) -> None:
        self.hook.remove()
        layer.weight *= self.log_scale.exp()[:, None]
        layer.bias.copy_(self(layer.bias))


def calibrate(pipe: HeadPipe, examples: Sequence[Example]) -> None:
    examples = [example for example in examples if pipe.has_labels(example)]
    if not examples:
        return
    docs, references = [e.predicted for e in examples], [e.reference for e in examples]
    rows, layout = pipe.model.predict(docs), Layout(docs)
    layers = [pipe.head.get_submodule(name) for name in OUTPUT_LAYERS[pipe.factory]]
    adjustments = nn.ModuleList(map(Adjustment, layers))
    optimizer = torch.optim.LBFGS(
        adjustments.parameters(), max_iter=ITERATIONS, line_search_fn="strong_wolfe"
    )

    def misfit() -> Tensor:
        optimizer.zero_grad()
        moved = sum(parameter.square().sum() for parameter in adjustments.parameters())
        loss = (pipe.loss(rows, layout, references) + RESTRAINT * moved) / len(examples)
        loss.backward()
        return loss

    pipe.head.requires_grad_(False)
    optimizer.step(misfit)
    pipe.head.requires_grad_(True)
    for adjustment, layer in zip(adjustments, layers, strict=True):
        adjustment.fold_into(layer)  # type: ignore[operator]
