"""The head of fin_facts: it tags line items, scopes and drivers, links them, and classifies them."""

from typing import NamedTuple

import numpy as np
import torch
from spacy.attrs import LOWER
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from finspacy.annotations.facts import DRIVER_LABELS, FACT_LABELS
from finspacy.ml.facts_pairs import DRIVER, FEATURES, ROLES, SLOT_ROLES, Mentions, Pairs
from finspacy.ml.layers import Dropout, LazyLinear, Linear, bag_sums, pick, ranges, sum_rows, to_device_of
from finspacy.ml.layout import Layout

TAGGED = ("items", "scopes", "drivers")
# A token's tags. Each of the first four is followed by the same for the other kinds of span.
ENDS, INSIDE, AS_START, AS_MEMBER, ENDS_STATEMENT = range(0, 5 * len(TAGGED), len(TAGGED))
LONGEST_SPAN = 48  # tokens
IMPOSSIBLE = -1e4
WORD_ROWS, WORD_WIDTH = 4096, 32
WORD_GAIN = 8  # a word is met seldom, so each meeting must move it far
HASH_SHIFTS = np.array([0, 24], dtype=np.uint64)  # two rows a word, so that few words share both


def _columns(labels: dict[str, tuple]) -> dict[str, slice]:
    ends = np.cumsum([len(choices) for choices in labels.values()]).tolist()
    return {name: slice(end - len(labels[name]), end) for name, end in zip(labels, ends, strict=True)}


FACT_COLUMNS, DRIVER_COLUMNS = _columns(FACT_LABELS), _columns(DRIVER_LABELS)


def start_logits(tags: Tensor, layout: Layout, lasts: np.ndarray, kinds: np.ndarray) -> Tensor:
    """[span, length - 1]: how far back each span goes from its last token. `tags` is logits [token, tag].

    A span scores what its first token does as a start, plus what each of its tokens does as a member.
    """
    firsts = lasts[:, None] - np.arange(LONGEST_SPAN)
    is_barred = firsts < layout.starts[layout.token_sentences[lasts], None]
    firsts[is_barred] = 0
    is_barred |= ~layout.can_bound_span[firsts]
    places = firsts * tags.shape[1] + kinds[:, None]
    starts, members = pick(tags.view(-1), np.array([places + AS_START, places + AS_MEMBER])).unbind()
    return (starts + members.cumsum(1)).masked_fill_(to_device_of(is_barred, tags), IMPOSSIBLE)


class Scores(NamedTuple):
    """All are logits."""

    pairs: Pairs
    links: Tensor  # [item, role, slot]
    facts: Tensor  # [item, label], in FACT_COLUMNS
    drivers: Tensor  # [driver, label], in DRIVER_COLUMNS


class FactsHead(nn.Module):
    def __init__(self, width: int, dropout: float):
        super().__init__()
        self.project = LazyLinear(width)
        # Metrics and themes hang on single words, which a shared encoder tends to blur.
        self.words = nn.Parameter(torch.randn(WORD_ROWS, WORD_WIDTH) * 0.01)
        self.widen = Linear(WORD_WIDTH, width)
        self.tagger = Linear(width, ENDS_STATEMENT + 1)
        self.span = Linear(4 * width, width)
        self.sides = Linear(
            width, 3 * width
        )  # a span as a pair's item, the words before that, or its candidate
        self.places = nn.Parameter(torch.randn(FEATURES, width) * 0.05)
        self.link = Linear(width, ROLES)
        # A fact is classified from its item, its statement, and what it chose for each role but DRIVER.
        self.fact = Linear((2 + DRIVER) * width, width)
        self.fact_labels = Linear(width, sum(map(len, FACT_LABELS.values())))
        self.driver = Linear(2 * width, width)
        self.driver_labels = Linear(width, sum(map(len, DRIVER_LABELS.values())))
        self.dropout = Dropout(dropout)
        nn.init.constant_(self.tagger.bias[:AS_START], -3)

    def tag(self, rows: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """From the encoder's [token, any width]: the head's own [token, width], and logits [token, tag]."""
        keys = layout.attribute(LOWER)
        hashed = ((keys[:, None] >> HASH_SHIFTS) % WORD_ROWS).astype(np.int64)
        places = torch.as_tensor(hashed, device=rows.device)
        if self.training:
            # An unseen word shares its rows with others, so the head must learn to doubt them.
            is_unseen = torch.rand(len(places), 1, device=rows.device) < self.dropout.p
            places = torch.where(is_unseen, torch.randint_like(places, WORD_ROWS), places)
        words = embedding_bag(places, self.words, mode="sum")
        tokens = self.project(self.dropout(rows)).float().add_(self.widen(words * WORD_GAIN)).relu_()
        return tokens, self.tagger(tokens).float()

    def forward(self, tokens: Tensor, layout: Layout, mentions: Mentions) -> Scores:
        pairs = Pairs(mentions, layout)
        first, count = pairs.first, len(mentions.items)
        spans = self.dropout(self._span_vectors(tokens, layout, pairs.spans))  # [span, width]
        items, statements = spans[first["items"] : first["leads"]], spans[:count]

        # After the places, span n has the rows from 3n on, one for each side.
        table = torch.cat([self.places, self.sides(spans).view(3 * len(pairs.spans), -1)])
        members = np.array([pairs.items + first["items"], pairs.items + first["leads"], pairs.candidates]).T
        members = FEATURES + 3 * members + (0, 1, 2)
        hidden = sum_rows(table, np.concatenate([members, pairs.features], 1)).relu()  # [pair, width]
        cells = to_device_of(pairs.present.ravel().nonzero()[0], tokens)  # each pair's, in [item x slot]
        links = hidden.new_full((pairs.present.size, ROLES), IMPOSSIBLE)
        links.index_copy_(0, cells, self.link(hidden) + to_device_of(_BARRED[pairs.slots], tokens))
        links = links.view(*pairs.present.shape, ROLES).permute(2, 0, 1)  # [role, item, slot]

        # For each role and item, the mean of its pairs, weighted by the probability of each link.
        weights = links[:DRIVER].softmax(2).flatten(1).index_select(1, cells).view(-1)  # [role x pair]
        size = len(pairs.items)
        bags = pairs.items.searchsorted(np.arange(count)) + size * np.arange(DRIVER)[:, None]
        each_pair = to_device_of(np.arange(DRIVER * size) % max(size, 1), tokens)
        chosen = bag_sums(hidden, each_pair, to_device_of(bags.ravel(), tokens), weights)
        facts = torch.cat([items, statements, *chosen.view(DRIVER, count, tokens.shape[1]).unbind()], 1)
        sentences = pick(spans, first["sentences"] + layout.token_sentences[mentions.drivers[:, 0]])
        drivers = torch.cat([spans[first["drivers"] : first["items"]], sentences], 1)
        return Scores(
            pairs,
            links.transpose(0, 1),
            self.fact_labels(self.dropout(self.fact(facts).relu())),
            self.driver_labels(self.dropout(self.driver(drivers).relu())),
        )

    def _span_vectors(self, tokens: Tensor, layout: Layout, spans: np.ndarray) -> Tensor:
        """[span, width], from the maximum over each span's tokens, its first, its last and the next one."""
        starts, ends = spans.T
        following = np.minimum(ends, layout.ends[layout.token_sentences[starts]] - 1)
        firsts = np.array([starts, starts, ends - 1, following]).T.ravel()
        lengths = np.ones_like(firsts)
        lengths[::4] = ends - starts
        members = to_device_of(ranges(firsts, lengths), tokens)
        offsets = to_device_of(lengths.cumsum() - lengths, tokens)
        return self.span(embedding_bag(members, tokens, offsets, mode="max").view(len(spans), -1)).relu()


_BARRED = np.where(SLOT_ROLES, 0, IMPOSSIBLE).astype(np.float32)
