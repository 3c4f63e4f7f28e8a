"""What fin_facts links: the spans that its tagger marks, and the amounts that the parser finds near them."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from finspacy.lang import rules_for
from finspacy.lang.amounts import UNITS, Amount
from finspacy.ml.facts import ENDS, ENDS_STATEMENT, INSIDE, TAGGED, start_logits
from finspacy.ml.facts_pairs import Mentions
from finspacy.ml.layout import Layout

MAY_END = 0.1  # the probability from which a token is tried as the end of a span
MIN_SPAN = 0.25
MIN_STATEMENT_END = 0.3
FULL_STOPS = frozenset("。．.！？!?")
LONGEST_HEADING = 20  # tokens


class Tagged(NamedTuple):
    spans: np.ndarray  # [span, 2] in the batch's tokens
    scores: np.ndarray  # [span]


def tagged_spans(tag_logits: Tensor, tags: np.ndarray, layout: Layout) -> dict[str, Tagged]:
    """From [token, tag], as logits and as probabilities: the spans of each kind, none overlapping another."""
    lasts, kinds = (tags[:, ENDS : ENDS + len(TAGGED)] >= MAY_END).nonzero()
    usable = layout.can_bound_span[lasts]
    lasts, kinds = lasts[usable], kinds[usable]
    firsts = lasts - start_logits(tag_logits, layout, lasts, kinds).argmax(1).cpu().numpy()
    # For each kind: the start and end of each span, and the probability of its own end and of any near it.
    kept: list[list[list]] = [[] for _ in TAGGED]
    for start, last, kind, own in zip(
        firsts.tolist(), lasts.tolist(), kinds.tolist(), tags[lasts, kinds + ENDS].tolist(), strict=True
    ):
        spans, overlapped = kept[kind], 0
        while overlapped < len(spans) and spans[-1 - overlapped][1] > start:
            overlapped += 1
        rivals = spans[len(spans) - overlapped :]
        if rivals and max(rival[2] for rival in rivals) >= own:
            spans[-1][3] += own
        else:
            spans[len(spans) - overlapped :] = [
                [start, last + 1, own, own + sum(rival[3] for rival in rivals)]
            ]
    return {name: _scored(kept[kind], tags[:, INSIDE + kind]) for kind, name in enumerate(TAGGED)}


def _scored(rows: list[list], inside: np.ndarray) -> Tagged:
    """A span's score is the mean probability that a span ends there, and that its tokens are in one."""
    scores = [(min(ends, 1) + sum(inside[a:b].tolist()) / (b - a)) / 2 for a, b, _, ends in rows]
    spans = [row[:2] for row, score in zip(rows, scores, strict=True) if score >= MIN_SPAN]
    return Tagged(
        np.array(spans, dtype=np.int64).reshape(-1, 2), np.array([s for s in scores if s >= MIN_SPAN])
    )


class Texts:
    """The characters of a batch."""

    def __init__(self, layout: Layout):
        self.layout = layout
        self.rules = rules_for(layout.docs[0].lang_).amounts
        self.texts = layout.texts
        # [token]: its start and end in its own Doc's text.
        self.starts, self.ends = layout.offsets.T.copy()
        self.sentences = list(
            zip(
                [self.texts[doc] for doc in layout.sentence_docs.tolist()],
                self.starts[layout.starts].tolist(),
                self.ends[layout.ends - 1].tolist(),
                strict=True,
            )
        )
        self.has_stop = np.array([text[end - 1] in FULL_STOPS for text, _, end in self.sentences])
        self.amounts: list[Amount] = []

    def characters(self, spans: np.ndarray) -> list[list[int]]:
        return np.stack([self.starts[spans[:, 0]], self.ends[spans[:, 1] - 1]], 1).tolist()

    def docs_of(self, spans: np.ndarray) -> list[int]:
        return self.layout.sentence_docs[self.layout.token_sentences[spans[:, 0]]].tolist()

    def statement_ends(self, tags: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """Where the statement that holds each of these tokens ends: at a tag, or with its sentence."""
        sentences = self.layout.token_sentences[lasts]
        tagged = np.append((tags[:, ENDS_STATEMENT] >= MIN_STATEMENT_END).nonzero()[0], len(tags))
        ends = np.minimum(
            tagged[tagged.searchsorted(lasts)] + 1, (self.layout.ends - self.has_stop)[sentences]
        )
        return np.maximum(ends, lasts + 1)

    def mentions(
        self, items: np.ndarray, statement_ends: np.ndarray, scopes: np.ndarray, drivers: np.ndarray
    ) -> Mentions:
        """Also sets `amounts`, in the order of the mentions' own."""
        previous_ends = [0, *(end for _, _, end in self.sentences)]
        opens_line = [
            "\n" in text[before:start]
            for (text, start, _), before in zip(self.sentences, previous_ends, strict=False)
        ]
        is_heading = ~self.has_stop & (self.layout.lengths <= LONGEST_HEADING)
        amounts = self._find_amounts(items)
        forms = np.array([3 * UNITS.index(a.unit) + a.movement + 1 for a in self.amounts], dtype=np.int64)
        lines = np.cumsum(
            np.array(opens_line) | (self.layout.starts == self.layout.doc_starts[self.layout.sentence_docs])
        )
        return Mentions(items, statement_ends, amounts, forms, scopes, drivers, is_heading, lines)

    def _find_amounts(self, items: np.ndarray) -> np.ndarray:
        """[amount, 2] in tokens, in each item's sentence and the next."""
        own = self.layout.token_sentences[items[:, 0]].tolist()
        self.amounts, spans = [], [np.zeros((0, 2), dtype=np.int64)]
        for sentence in sorted({*own, *(number + 1 for number in own)} - {len(self.sentences)}):
            if found := self.rules.find(*self.sentences[sentence]):
                first, stop = self.layout.starts[sentence], self.layout.ends[sentence]
                # The tokens that hold each amount's first and last character.
                held = self.starts[first:stop].searchsorted([(a.start, a.end - 1) for a in found], "right")
                spans.append(held + (first - 1, first))
                self.amounts += found
        return np.concatenate(spans)
