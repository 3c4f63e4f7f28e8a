"""Points from an anchor (a clue, a forecast) to the spans that belong to it."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from finspacy.ml.bilstm import BiLSTM, Padding
from finspacy.ml.layers import (
    Dropout,
    LazyLinear,
    Linear,
    distinct,
    groups_of,
    pick,
    ranges,
    sum_rows,
    to_device_of,
)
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
IMPOSSIBLE = -1e4

# The first row of each kind of mark: the distance in tokens and in sentences, the sentence's edges, whether
# the anchor is empty; and in `page_marks`, the Place of a token's line, and its distance in lines.
_MARK_COUNTS = [2 * len(DISTANCES) + 1, 2 * FARTHEST_SENTENCE + 1, 4, 2, len(Place), 2 * FARTHEST_LINE + 1]
TOKEN_MARKS, SENTENCE_MARKS, EDGE_MARKS, EMPTY_MARKS, PLACE_MARKS, LINE_MARKS, MARKS = accumulate(
    _MARK_COUNTS, initial=0
)
# The mark of each signed distance. Anything further off has that of the farthest.
_TOKENS = np.arange(-DISTANCES[-1], DISTANCES[-1] + 1)
BY_TOKENS = TOKEN_MARKS + len(DISTANCES) + np.sign(_TOKENS) * DISTANCES.searchsorted(abs(_TOKENS), "right")
BY_SENTENCES, BY_LINES = np.arange(SENTENCE_MARKS, EDGE_MARKS), np.arange(LINE_MARKS, MARKS)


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
        self.marks = nn.Parameter(torch.randn(PLACE_MARKS, width) * 0.3)
        self.page_marks = nn.Parameter(torch.zeros(MARKS - PLACE_MARKS, width))
        zeros_where_missing(self, "page_marks")
        self.lstm = BiLSTM(width, width)
        self.edges = Linear(2 * width, 2 * self.roles)
        self.nowhere = nn.Linear(2 * width, 2 * self.roles)
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor, layout: Layout, anchors: Anchors) -> tuple[Tensor, np.ndarray]:
        """Log-probabilities [anchor, edge, place], the last place being "absent"; the windows' starts."""
        firsts, stops = self.window(layout, anchors)
        lengths = stops - firsts
        tokens = ranges(firsts, lengths)  # the windows, one after another
        rows = self._marked(vectors, layout, anchors, tokens, groups_of(lengths))
        states = self.lstm(self.dropout(rows), Padding(lengths, rows))
        states = self.dropout(torch.cat([states, states * rows.tanh()], 1))
        offsets = lengths.cumsum() - lengths
        at_anchor = offsets + np.minimum(anchors.ends - firsts, lengths) - 1
        # A row for each token, then each anchor's "absent", then one for all that cannot be chosen.
        impossible = states.new_full((1, 2 * self.roles), IMPOSSIBLE)
        scores = torch.cat([self.edges(states), self.nowhere(pick(states, at_anchor)), impossible]).float()
        barred, places = len(tokens) + len(lengths), np.arange(lengths.max() + 1)
        chosen = offsets[:, None] + places  # [anchor, place]
        chosen[(places >= lengths[:, None]) | ~layout.can_bound_span[tokens].take(chosen, mode="clip")] = (
            barred
        )
        chosen[:, -1] = np.arange(len(tokens), barred)
        cells = chosen[:, None] * (2 * self.roles) + np.arange(2 * self.roles)[:, None]
        cells[:, : 2 * self.required, -1] = barred * 2 * self.roles
        return pick(scores.view(-1), cells).log_softmax(2), firsts

    def _marked(
        self, vectors: Tensor, layout: Layout, anchors: Anchors, tokens: np.ndarray, owners: np.ndarray
    ) -> Tensor:
        """[token, width]: a token's vector, plus its marks, plus the vector of the anchor that owns it."""
        lasts = anchors.ends - 1
        anchor_ends = np.array([np.minimum(anchors.starts, lasts), lasts]).T.ravel()
        needed = distinct(np.concatenate([tokens, anchor_ends]))
        projected = self.read_tokens(pick(vectors, needed))
        anchor_vectors = self.anchor(pick(projected, needed.searchsorted(anchor_ends)).view(len(lasts), -1))
        starts, lasts = anchors.starts[owners], lasts[owners]
        own, theirs = layout.token_sentences[tokens], layout.token_sentences[lasts]
        columns = [
            _mark(BY_TOKENS, np.minimum(tokens - starts, 0) + np.maximum(tokens - lasts, 0)),
            _mark(BY_SENTENCES, own - theirs),
            EDGE_MARKS + (tokens == layout.starts[own]) + 2 * (tokens == layout.ends[own] - 1),
            EMPTY_MARKS + (starts > lasts),
            PLACE_MARKS + layout.line_places[own],
            _mark(BY_LINES, layout.lines[own] - layout.lines[theirs]),
            MARKS + owners,
            MARKS + len(anchors.ends) + needed.searchsorted(tokens),
        ]
        table = torch.cat([self.marks, self.page_marks, anchor_vectors, projected])
        return sum_rows(table, np.array(columns).T)

    def read_tokens(self, vectors: Tensor) -> Tensor:
        """From [token, encoder width] to [token, width]."""
        return self.project(self.dropout(vectors))

    def window(self, layout: Layout, anchors: Anchors) -> tuple[np.ndarray, np.ndarray]:
        """[start, end) of the tokens that each anchor may point to."""
        firsts, stops = layout.window(layout.token_sentences[anchors.ends - 1], self.before, self.after)
        return np.maximum(firsts, anchors.ends - REACH), np.minimum(stops, anchors.ends + REACH)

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
        order = np.arange(len(spans))
        if len(spans) > ANCHORS_AT_ONCE:
            order = np.subtract(*self.window(layout, anchors)).argsort(kind="stable")
        for first in range(0, len(spans), ANCHORS_AT_ONCE):
            part = order[first : first + ANCHORS_AT_ONCE]
            some = Anchors(anchors.starts[part], anchors.ends[part])
            scores, firsts = self(rows, layout, some)
            likelihoods = scores.exp().cpu().numpy()
            absent = (likelihoods[:, ::2, -1] + likelihoods[:, 1::2, -1]) / 2
            edges = likelihoods[:, :, :-1].argsort(2)[:, :, : -CANDIDATES - 1 : -1]
            likelihoods = np.take_along_axis(likelihoods, edges, 2)
            edges = edges + firsts[:, None, None]
            taken = [np.array(some).T]
            for role in range(self.roles):
                pair = slice(2 * role, 2 * role + 2)
                chosen = _likeliest_span(layout, edges[:, pair], likelihoods[:, pair], absent[:, role], taken)
                spans[part, role], probabilities[part, role] = chosen
                taken.append(chosen[0])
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


def _mark(marks: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return marks.take(distances + len(marks) // 2, mode="clip")


def _likeliest_span(
    layout: Layout, edges: np.ndarray, likelihoods: np.ndarray, absent: np.ndarray, taken: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The candidate that overlaps the others best, by their likelihood: near misses are nearly right."""
    which_start, which_end = np.divmod(np.arange(edges.shape[2] ** 2), edges.shape[2])
    starts, lasts = edges[:, 0].take(which_start, 1), edges[:, 1].take(which_end, 1)  # [anchor, candidate]
    weights = likelihoods[:, 0].take(which_start, 1).astype(float) * likelihoods[:, 1].take(which_end, 1)
    ends = lasts + 1
    sentence = layout.token_sentences.take
    valid = (starts < ends) & (sentence(starts, mode="clip") == sentence(lasts, mode="clip"))
    for other in taken:
        valid &= (ends <= other[:, :1]) | (starts >= other[:, 1:])
    weights *= valid
    total = weights.sum(1)
    weights *= ((1 - absent) / np.maximum(total, 1e-30))[:, None]
    shared = np.minimum(ends[:, :, None], ends[:, None]) - np.maximum(starts[:, :, None], starts[:, None])
    union = np.maximum(ends[:, :, None], ends[:, None]) - np.minimum(starts[:, :, None], starts[:, None])
    near = ((2 * shared >= union) * weights[:, None]).sum(2)
    best = np.arange(len(starts)), ((near + weights) * (weights > 0)).argmax(1)
    spans = np.array([starts[best], ends[best]]).T
    spans[(total == 0) | (absent > 0.5)] = ABSENT
    return spans, near[best]
