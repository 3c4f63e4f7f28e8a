"""Which spans a line item may be linked to, and where each lies as seen from the item."""

from typing import NamedTuple

import numpy as np

from finspacy.lang.amounts import UNITS
from finspacy.ml.layers import distinct
from finspacy.ml.layout import Layout

# What a span can be to an item. An item has one of each, but for drivers, of which it has any number.
VALUE, CHANGE, PREVIOUS, SCOPE, CONTEXT, DRIVER = range(6)
ROLES = 6
MAX_SUBHEADINGS = 6
NAME_REACH = 15  # sentences
AMOUNT_FORMS = 3 * len(UNITS)  # each unit as a fall, a level or a rise


class Mentions(NamedTuple):
    """Spans are [count, 2] in the batch's tokens, in order."""

    items: np.ndarray
    statement_ends: np.ndarray  # [item]: where what is said of each item ends
    amounts: np.ndarray
    amount_forms: np.ndarray  # [amount]: below AMOUNT_FORMS
    scopes: np.ndarray
    drivers: np.ndarray
    is_heading: np.ndarray  # [sentence]
    lines: np.ndarray  # [sentence]: the number of its paragraph


class Window(NamedTuple):
    """An item's candidates of one kind: the nearest few on each side, within so many sentences."""

    before: int
    after: int
    sentences_before: int
    sentences_after: int
    roles: tuple[int, ...]


# Choosing the item's own statement means "none"; choosing its sentence as scope, "a part that is not named".
WINDOWS = {
    "statements": Window(1, 0, 0, 0, (VALUE, CHANGE, PREVIOUS, SCOPE)),
    "sentences": Window(5, 0, 4, 0, (CONTEXT,)),
    "headings": Window(2, 0, 40, 0, (CONTEXT,)),
    "amounts": Window(4, 12, 0, 1, (VALUE, CHANGE, PREVIOUS)),
    "scopes": Window(14, 2, 60, 0, (SCOPE,)),
    "drivers": Window(8, 8, 5, 5, (DRIVER,)),
}
# An item has a slot for each place in each window.
_SIZES = [window.before + window.after for window in WINDOWS.values()]
SLOT_KINDS = np.repeat(np.arange(len(WINDOWS)), _SIZES)
SLOT_RANKS = np.concatenate([np.arange(-window.before, window.after) for window in WINDOWS.values()])
SLOT_REACH = np.repeat([(-w.sentences_before, w.sentences_after) for w in WINDOWS.values()], _SIZES, 0).T
SLOT_ROLES = np.repeat([np.isin(np.arange(ROLES), w.roles) for w in WINDOWS.values()], _SIZES, 0)
SLOTS = {kind: np.flatnonzero(i == SLOT_KINDS) for i, kind in enumerate(WINDOWS)}
NONE, UNNAMED_PART = SLOTS["statements"][0], SLOTS["sentences"][-1]
SLOT_ROLES[UNNAMED_PART, SCOPE] = True

# Each feature is a bucket of a signed or plain count, and has its own rows for each kind of candidate.
TOKEN_DISTANCES = np.array([-60, -30, -15, -8, -4, -2, 0, 2, 3, 5, 8, 12, 18, 27, 40, 60])
SENTENCE_DISTANCES = np.array([-20, -10, -6, -3, -2, -1, 0, 1, 2])
FEW = np.array([-4, -2, -1, 0, 1, 2, 3])
_FEATURE_SIZES = {
    "tokens between": len(TOKEN_DISTANCES) + 1,
    "sentences between": len(SENTENCE_DISTANCES) + 1,
    "headings between": len(FEW) + 1,
    "paragraphs between": len(FEW) + 1,
    "items between": len(FEW) + 1,
    "form": AMOUNT_FORMS,
}
_FEATURE_OFFSETS = np.cumsum([0, *_FEATURE_SIZES.values()])
FEATURES = len(SLOT_KINDS) + len(WINDOWS) * int(_FEATURE_OFFSETS[-1])


class Pairs:
    """Every item with each of its candidates."""

    def __init__(self, mentions: Mentions, layout: Layout):
        items, sentence_of = mentions.items, layout.token_sentences
        sentences = np.stack([layout.starts, layout.ends], 1)
        statements = np.stack([items[:, 0], mentions.statement_ends], 1)
        headings = sentences[mentions.is_heading]
        kinds = (statements, sentences, headings, mentions.amounts, mentions.scopes, mentions.drivers)
        edges = np.cumsum([0, *map(len, kinds)])
        # [span, 2]: the candidates of every kind, the items, and each item's sentence up to it.
        leads = np.stack([layout.starts[sentence_of[items[:, 0]]], items[:, 1]], 1)
        self.spans = np.concatenate([*kinds, items, leads])
        self.first = dict(zip([*WINDOWS, "items"], edges.tolist(), strict=True))
        self.first["leads"] = self.first["items"] + len(items)

        # [item, slot]: the candidate's number among its own kind, and whether there is one.
        centres = np.stack([spans[:, 0].searchsorted(items[:, 0], "right") for spans in kinds], 1)
        self.members = centres[:, SLOT_KINDS] + SLOT_RANKS
        self.present = (self.members >= 0) & (self.members < np.diff(edges)[SLOT_KINDS])
        spans = (self.members + edges[SLOT_KINDS]) * self.present
        own, theirs = sentence_of[items[:, :1]], sentence_of[self.spans[:, 0]][spans]
        self.present &= (theirs - own >= SLOT_REACH[0]) & (theirs - own <= SLOT_REACH[1])
        self.present &= layout.sentence_docs[theirs] == layout.sentence_docs[own]
        # A heading holds over a few subheadings. A name in running text holds only to the next heading or so.
        scopes, counts = SLOTS["scopes"], mentions.is_heading.cumsum()
        passed = counts[own] - counts[theirs[:, scopes]]
        self.present[:, scopes] &= np.where(
            mentions.is_heading[theirs[:, scopes]],
            passed <= MAX_SUBHEADINGS,
            (passed <= 1) & (own - theirs[:, scopes] <= NAME_REACH),
        )

        # [pair]
        self.items, self.slots = np.nonzero(self.present)
        self.candidates = spans[self.present]
        self.features = self._features(mentions, layout, own[self.items, 0], theirs[self.present])

    def _features(
        self, mentions: Mentions, layout: Layout, own: np.ndarray, theirs: np.ndarray
    ) -> np.ndarray:
        """[pair, feature]: rows of an embedding table. `own` and `theirs` are each side's sentence."""
        item, (start, end) = mentions.items[self.items], self.spans[self.candidates].T
        kinds = SLOT_KINDS[self.slots]
        tokens = np.where(
            start > item[:, 0], np.maximum(start - item[:, 1] + 1, 0), np.minimum(end - item[:, 0] - 1, 0)
        )
        headings, lines = mentions.is_heading.cumsum(), mentions.lines
        opens_line = np.append(True, lines[1:] != lines[:-1])
        form = mentions.is_heading[theirs] + 2 * opens_line[theirs] + 4 * (start - layout.starts[theirs] < 4)
        is_amount = kinds == SLOT_KINDS[SLOTS["amounts"][0]]
        form[is_amount] = mentions.amount_forms[self.candidates[is_amount] - self.first["amounts"]]
        items_between = mentions.items[:, 0].searchsorted(start, "right") - 1 - self.items
        # Only within a sentence: further off, partly labelled text would miscount them.
        items_between *= theirs == own
        # A scope whose figures have been given is likely to be closed, so count the sentences that gave any.
        stating = distinct(
            layout.token_sentences[mentions.amounts[mentions.amount_forms // 3 == UNITS.index("money"), 0]]
        )
        is_scope = kinds == SLOT_KINDS[SLOTS["scopes"][0]]
        items_between = np.where(
            is_scope, items_between + stating.searchsorted(own) - stating.searchsorted(theirs), items_between
        )
        columns = [
            TOKEN_DISTANCES.searchsorted(tokens, "right"),
            SENTENCE_DISTANCES.searchsorted(theirs - own, "right"),
            FEW.searchsorted(headings[theirs] - headings[own], "right"),
            FEW.searchsorted(lines[theirs] - lines[own], "right"),
            FEW.searchsorted(items_between, "right"),
            form,
        ]
        by_kind = len(SLOT_KINDS) + kinds[:, None] * _FEATURE_OFFSETS[-1] + _FEATURE_OFFSETS[:-1]
        return np.concatenate([self.slots[:, None], np.stack(columns, 1) + by_kind], 1)
