"""What fin_facts links: the spans that its tagger marks, and the amounts that the parser finds near them."""

from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, LENGTH

from finspacy.annotations import text_of
from finspacy.lang import rules_for
from finspacy.lang.amounts import UNITS, Amount
from finspacy.ml.facts import ENDS_STATEMENT, TAGGED
from finspacy.ml.facts_pairs import Mentions
from finspacy.ml.layout import Layout

INSIDE_SPAN = 0.3  # the probability from which a token joins a span
FULL_STOPS = frozenset("。．.！？!?")
LONGEST_HEADING = 20  # tokens


class Tagged(NamedTuple):
    spans: np.ndarray  # [span, 2] in the batch's tokens
    scores: np.ndarray  # [span]

    def above(self, threshold: float) -> "Tagged":
        kept = self.scores >= threshold
        return Tagged(self.spans[kept], self.scores[kept])


def tagged_spans(tags: np.ndarray, layout: Layout) -> dict[str, Tagged]:
    """From probabilities [token, tag], the spans of each kind. The break in a wrapped line splits none."""
    words = (layout.in_sentence & ~layout.is_space).nonzero()[0]
    kinds, places = (tags[words, : len(TAGGED)].T >= INSIDE_SPAN).nonzero()
    tokens = words[places]
    sentences = layout.token_sentences[tokens]
    opens = np.ones(len(tokens) + 1, dtype=bool)
    opens[:-1] = tags[tokens, kinds + len(TAGGED)] > 0.5
    opens[:1] = True
    opens[1:-1] |= (
        (places[1:] != places[:-1] + 1) | (kinds[1:] != kinds[:-1]) | (sentences[1:] != sentences[:-1])
    )
    edges = opens.nonzero()[0]
    firsts, stops = edges[:-1], edges[1:]
    spans = np.stack([tokens[firsts], tokens[stops - 1] + 1], 1)
    scores = np.maximum.reduceat(tags[tokens, kinds], firsts)
    cuts = kinds[firsts].searchsorted(range(len(TAGGED) + 1)).tolist()
    return {kind: Tagged(spans[a:b], scores[a:b]) for kind, a, b in zip(TAGGED, cuts, cuts[1:], strict=False)}


class Texts:
    """The characters of a batch."""

    def __init__(self, layout: Layout):
        self.layout = layout
        self.rules = rules_for(layout.docs[0].lang_).amounts
        self.texts = [text_of(doc) for doc in layout.docs]
        places = np.concatenate([doc.to_array([IDX, LENGTH]) for doc in layout.docs]).astype(np.int64)
        # [token]: its start and end in its own Doc's text.
        self.starts, self.ends = places[:, 0], places[:, 0] + places[:, 1]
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
        tagged = np.append((tags[:, ENDS_STATEMENT] >= INSIDE_SPAN).nonzero()[0], len(tags))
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
