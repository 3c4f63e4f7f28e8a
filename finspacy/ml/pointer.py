"""Points from an anchor (a clue, a forecast) to the spans that belong to it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.layers import BiLSTM, LazyLinear, Padding, groups_of, pick, ranges, to_device_of
from finspacy.ml.layout import Layout, Place
from finspacy.ml.upgrades import zeros_where_missing

REACH = 200  # tokens on each side of the anchor
DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 60, 90])
FARTHEST_SENTENCE = 4
FARTHEST_LINE = 2
SENTENCE_EDGE = 6  # tokens
LIST_EDGE = 14  # tokens from a clue to the list that it introduces
TAGGED_ROLES = ("cause", "clue", "effect")
CANDIDATES = 5  # starts, and ends, weighed against each other
ANCHORS_AT_ONCE = 128
ABSENT = -1  # in place of a span's start and end


class Anchors(NamedTuple):
    starts: np.ndarray  # an empty anchor marks the gap before a token
    ends: np.ndarray


class SpanPointer(nn.Module):
    """Rereads the sentences around a marked anchor, and scores each role's start and end."""

    def __init__(self, required: int, optional: int, before: int, after: int, width: int, dropout: float):
        super().__init__()
        self.required, self.roles = required, required + optional
        self.before, self.after = before, after
        self.project = LazyLinear(width)
        self.anchor = nn.Linear(2 * width, width)
        # Distance in tokens and in sentences, the sentence's edges, and whether the anchor is empty.
        self.offsets = np.cumsum([0, 2 * len(DISTANCES) + 1, 2 * FARTHEST_SENTENCE + 1, 4, 2])
        self.marks = nn.Parameter(torch.randn(int(self.offsets[-1]), width) * 0.3)
        # The Place of a token's line, and its distance in lines from the anchor.
        self.page_marks = nn.Parameter(torch.zeros(len(Place) + 2 * FARTHEST_LINE + 1, width))
        zeros_where_missing(self, "page_marks")
        self.lstm = BiLSTM(width, width)
        self.edges = nn.Linear(2 * width, 2 * self.roles)
        self.nowhere = nn.Linear(2 * width, 2 * self.roles)
        self.dropout = nn.Dropout(dropout)

    def forward(self, vectors: Tensor, layout: Layout, anchors: Anchors) -> tuple[Tensor, np.ndarray]:
        """Log-probabilities [anchor, edge, place], the last place being "absent"; the windows' starts."""
        sentences = layout.token_sentences[anchors.ends - 1]
        firsts, stops = self.window(layout, anchors)
        lengths = stops - firsts
        tokens, owners = ranges(firsts, lengths), groups_of(lengths)
        anchor_ends = np.stack([np.minimum(anchors.starts, anchors.ends - 1), anchors.ends - 1], 1)
        needed = np.unique(np.append(tokens, anchor_ends))
        projected = self.read_tokens(pick(vectors, needed))
        anchor_vectors = self.anchor(pick(projected, needed.searchsorted(anchor_ends)).flatten(1))
        rows = pick(projected, needed.searchsorted(tokens)) + pick(anchor_vectors, owners)
        marks = self._marks(layout, tokens, anchors.starts[owners], anchors.ends[owners], sentences[owners])
        table = torch.cat([self.marks, self.page_marks])
        rows = rows + nn.functional.embedding_bag(to_device_of(marks, rows), table, mode="sum")
        states = self.lstm(self.dropout(rows), Padding(lengths, rows))
        states = self.dropout(torch.cat([states, states * rows.tanh()], 1))
        edges = self.edges(states).float()
        usable = layout.can_bound_span[tokens]
        scores = edges.new_full((len(lengths), int(lengths.max()) + 1, 2 * self.roles), -1e4)
        places = (to_device_of(owners, rows), to_device_of(tokens - firsts[owners], rows))
        scores[places] = edges.masked_fill(to_device_of(~usable, rows)[:, None], -1e4)
        at_anchor = np.cumsum(lengths) - lengths + np.minimum(anchors.ends - 1 - firsts, lengths - 1)
        scores[:, -1, 2 * self.required :] = self.nowhere(pick(states, at_anchor))[:, 2 * self.required :]
        return scores.transpose(1, 2).log_softmax(2), firsts

    def read_tokens(self, vectors: Tensor) -> Tensor:
        """From [token, encoder width] to [token, width]."""
        return self.project(self.dropout(vectors))

    def window(self, layout: Layout, anchors: Anchors) -> tuple[np.ndarray, np.ndarray]:
        """[start, end) of the tokens that each anchor may point to."""
        firsts, stops = layout.window(layout.token_sentences[anchors.ends - 1], self.before, self.after)
        return np.maximum(firsts, anchors.ends - REACH), np.minimum(stops, anchors.ends + REACH)

    def _marks(
        self, layout: Layout, tokens: np.ndarray, starts: np.ndarray, ends: np.ndarray, sentences: np.ndarray
    ) -> np.ndarray:
        distance = np.minimum(tokens - starts, 0) + np.maximum(tokens - ends + 1, 0)
        own = layout.token_sentences[tokens]
        columns = [
            len(DISTANCES) + np.sign(distance) * DISTANCES.searchsorted(abs(distance), "right"),
            FARTHEST_SENTENCE + (own - sentences).clip(-FARTHEST_SENTENCE, FARTHEST_SENTENCE),
            (tokens == layout.starts[own]) + 2 * (tokens == layout.ends[own] - 1),
            starts == ends,
            layout.places[layout.lines.searchsorted(layout.lines[own])],
            FARTHEST_LINE + (layout.lines[own] - layout.lines[sentences]).clip(-FARTHEST_LINE, FARTHEST_LINE),
        ]
        return np.stack(columns, 1) + np.append(self.offsets, self.offsets[-1] + len(Place))

    def loss(self, rows: Tensor, layout: Layout, anchors: Anchors, spans: np.ndarray) -> Tensor:
        """`spans` is [anchor, role, 2]. Those out of reach teach nothing."""
        if not len(spans):
            return rows.new_zeros(())
        scores, firsts = self(rows, layout, anchors)
        absent = scores.shape[2] - 1
        places = spans - [0, 1] - firsts[:, None, None]
        reachable = ((places >= 0) & (places < absent)).all(2, keepdims=True)
        known = np.broadcast_to(reachable | (spans[:, :, :1] == ABSENT), spans.shape)
        places = np.where(reachable, places, absent).reshape(len(spans), -1, 1)
        chosen = scores.gather(2, to_device_of(places, rows))[:, :, 0]
        return -chosen[to_device_of(known.reshape(len(spans), -1).copy(), rows) & (chosen > -1e3)].sum()

    def point(self, rows: Tensor, layout: Layout, anchors: Anchors) -> tuple[np.ndarray, np.ndarray]:
        """Spans [anchor, role, 2] that overlap neither the anchor nor each other, and their scores."""
        spans = np.full((len(anchors.ends), self.roles, 2), ABSENT)
        probabilities = np.zeros(spans.shape[:2])
        # Windows of like length go together, so that they need little padding.
        order = np.argsort(np.subtract(*self.window(layout, anchors)), kind="stable")
        for first in range(0, len(spans), ANCHORS_AT_ONCE):
            part = order[first : first + ANCHORS_AT_ONCE]
            some = Anchors(anchors.starts[part], anchors.ends[part])
            scores, firsts = self(rows, layout, some)
            best = scores[:, :, :-1].topk(min(CANDIDATES, scores.shape[2] - 1))
            edges, likelihoods = (
                best.indices.cpu().numpy() + firsts[:, None, None],
                best.values.exp().cpu().numpy(),
            )
            absent = scores[:, :, -1].exp().unflatten(1, (-1, 2)).mean(2).cpu().numpy()
            taken = [np.stack(some, 1)]
            for role in range(self.roles):
                pair = slice(2 * role, 2 * role + 2)
                chosen = _likeliest_span(layout, edges[:, pair], likelihoods[:, pair], absent[:, role], taken)
                spans[part, role], probabilities[part, role] = chosen
                taken.append(spans[part, role])
        return spans, probabilities


class ArgumentPointer(SpanPointer):
    """Only a clue near either end of its sentence (そのため, によるものです) looks into the one before.

    One that introduces a list also looks into its first item.
    """

    reads_lists: Tensor

    def __init__(self, width: int, dropout: float):
        super().__init__(required=2, optional=1, before=1, after=0, width=width, dropout=dropout)
        self.register_buffer("reads_lists", torch.ones((), dtype=torch.bool))
        zeros_where_missing(self, "reads_lists")

    def window(self, layout: Layout, anchors: Anchors) -> tuple[np.ndarray, np.ndarray]:
        firsts, stops = super().window(layout, anchors)
        sentences = layout.token_sentences[anchors.ends - 1]
        starts, ends = layout.starts[sentences], layout.ends[sentences]
        inside = np.minimum(anchors.starts - starts, ends - anchors.ends) > SENTENCE_EDGE
        if self.reads_lists:
            item_ends = layout.ends[sentences + layout.introduces_list[sentences]]
            stops = np.where(
                ends - anchors.ends > LIST_EDGE, stops, np.minimum(item_ends, anchors.ends + REACH)
            )
        return np.where(inside, np.maximum(firsts, starts), firsts), stops


class ReasonPointer(SpanPointer):
    """Also tags causes, clues and effects, from fin_causal's labels, since a reason is often a cause.

    It does not read fin_causal's results, so that retraining one head leaves the other's answers alone.
    """

    def __init__(self, width: int, dropout: float):
        super().__init__(required=0, optional=1, before=4, after=4, width=width, dropout=dropout)
        self.tag_roles = nn.Linear(width, len(TAGGED_ROLES))
        self.role_marks = nn.Parameter(torch.zeros(len(TAGGED_ROLES), width))
        zeros_where_missing(self, "tag_roles.weight", "tag_roles.bias", "role_marks")

    def role_logits(self, vectors: Tensor) -> Tensor:
        """[token, role]."""
        return self.tag_roles(super().read_tokens(vectors).relu())

    def read_tokens(self, vectors: Tensor) -> Tensor:
        projected = super().read_tokens(vectors)
        return projected.addmm(self.tag_roles(projected.relu()).sigmoid(), self.role_marks)


def _likeliest_span(
    layout: Layout, edges: np.ndarray, likelihoods: np.ndarray, absent: np.ndarray, taken: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The candidate that overlaps the others best, by their likelihood: near misses are nearly right."""
    count = edges.shape[2]
    starts, ends = edges[:, 0].repeat(count, 1), np.tile(edges[:, 1], count) + 1
    weights = likelihoods[:, 0].repeat(count, 1).astype(float) * np.tile(likelihoods[:, 1], count)
    sentence = layout.token_sentences.take
    valid = (starts < ends) & (sentence(starts, mode="clip") == sentence(ends - 1, mode="clip"))
    for other in taken:
        valid &= (ends <= other[:, :1]) | (starts >= other[:, 1:])
    weights *= valid
    total = weights.sum(1)
    weights *= ((1 - absent) / np.maximum(total, 1e-30))[:, None]
    shared = np.minimum(ends[:, :, None], ends[:, None]) - np.maximum(starts[:, :, None], starts[:, None])
    union = np.maximum(ends[:, :, None], ends[:, None]) - np.minimum(starts[:, :, None], starts[:, None])
    near = ((2 * shared >= union) * weights[:, None]).sum(2)
    best = np.arange(len(starts)), ((near + weights) * (weights > 0)).argmax(1)
    spans = np.stack([starts[best], ends[best]], 1)
    spans[(total == 0) | (absent > 0.5)] = ABSENT
    return spans, near[best]
