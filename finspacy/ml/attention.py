"""Yamaoka's two models as published, as heads of fin_salience. They learn from polarity alone."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.attrs import ORTH, TAG
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor, nn

from finspacy.errors import PipelineError
from finspacy.ml.architectures import with_head
from finspacy.ml.bilstm import BiLSTM, Padding
from finspacy.ml.layers import group_log_softmax, group_sum, pick, to_device_of
from finspacy.ml.layout import Layout
from finspacy.ml.small_encoder import Encoder

Scores = tuple[Tensor, Tensor, Tensor]  # log-weights of polarity, of sentences, and of what was attended to


def kept_words(layout: Layout, skip: frozenset[str]) -> np.ndarray:
    """§4.1: the batch's tokens, less symbols and those whose lower case or tag's first level is in `skip`."""
    keys = np.concatenate([doc.to_array([ORTH, TAG]) for doc in layout.docs])
    _, firsts, tokens = np.unique(keys[:, 0] + 3 * keys[:, 1], True, True)
    strings = layout.docs[0].vocab.strings
    types = ((strings[orth].lower(), strings[tag].split("-")[0]) for orth, tag in keys[firsts].tolist())
    wanted = np.array([any(map(str.isalnum, word)) and skip.isdisjoint((word, tag)) for word, tag in types])
    kept = wanted[tokens] & layout.in_sentence
    # Every sentence needs a weight, so one that would lose all its words keeps them.
    emptied = np.bincount(layout.token_sentences[kept], minlength=len(layout.starts)) == 0
    return np.flatnonzero(kept | (emptied[layout.token_sentences] & layout.in_sentence))


class PolarityAttention(nn.Module):
    """A BiLSTM of `width` = 2u, self-attention with `heads` = r, and two classes."""

    polarity_only = True

    def __init__(
        self, inputs: int, width: int, attention_width: int, heads: int, dropout: float, skip: Sequence[str]
    ):
        super().__init__()
        self.skip = frozenset(skip)
        self.dropout = nn.Dropout(dropout)
        self.lstm = BiLSTM(inputs, width)
        self.attend = nn.Sequential(
            nn.Linear(width, attention_width, bias=False),
            nn.Tanh(),
            nn.Linear(attention_width, heads, bias=False),
        )
        self.classify = nn.Linear(heads * width, 2, bias=False)

    def states(self, rows: Tensor, words: np.ndarray, lengths: np.ndarray) -> Tensor:
        """From [token, inputs] to the BiLSTM's states [word, width], for sequences of these lengths."""
        return self.lstm(self.dropout(pick(rows, words)), Padding(lengths, rows))

    def pool(self, states: Tensor, docs: np.ndarray, count: int) -> tuple[Tensor, Tensor]:
        """Equations 8-9 and 13-15: log-probabilities of polarity [doc, 3], and log-weights [state, head]."""
        groups = to_device_of(docs, states)
        attention = group_log_softmax(self.attend(states), groups, count)
        documents = group_sum(attention.exp()[:, :, None] * states[:, None], groups, count)
        positive, negative = self.classify(self.dropout(documents.flatten(1))).log_softmax(1).T
        return torch.stack([positive, torch.full_like(positive, -torch.inf), negative], 1), attention


class SentenceAttention(PolarityAttention):
    """§3.2: attention over sentences, each the final states of the two directions."""

    def forward(self, rows: Tensor, layout: Layout) -> Scores:
        words = kept_words(layout, self.skip)
        lengths = np.bincount(layout.token_sentences[words])
        forwards, backwards = self.states(rows, words, lengths).chunk(2, 1)
        ends = lengths.cumsum()
        sentences = torch.cat([pick(forwards, ends - 1), pick(backwards, ends - lengths)], 1)
        polarity, attention = self.pool(sentences, layout.sentence_docs, len(layout.docs))
        return polarity, attention[:, 0], attention


class WordAttention(PolarityAttention):
    """§2.3, after Lin et al. (2017): attention over a document's words. A sentence weighs what they do."""

    weighs_words = True

    def forward(self, rows: Tensor, layout: Layout) -> Scores:
        words = kept_words(layout, self.skip)
        sentences = layout.token_sentences[words]
        docs = layout.sentence_docs[sentences]
        states = self.states(rows, words, np.unique(docs, return_counts=True)[1])
        polarity, attention = self.pool(states, docs, len(layout.docs))
        salience = group_sum(attention.exp().mean(1), to_device_of(sentences, rows), len(layout.starts)).log()
        tokens = attention.new_full((len(rows), attention.shape[1]), -torch.inf)
        return polarity, salience, tokens.index_copy(0, to_device_of(words, rows), attention)


def build_attention(
    head: type[PolarityAttention],
    tok2vec: Encoder,
    width: int,
    attention_width: int,
    heads: int,
    dropout: float,
    skip: Sequence[str],
) -> Model[list[Doc], Tensor]:
    if min(width, attention_width, heads) < 1 or width % 2:
        raise PipelineError("width, attention_width and heads must be positive, and width even")
    if not tok2vec.has_dim("nO"):
        raise PipelineError(
            f"the attention models need an encoder of known width, which {tok2vec.name} lacks"
        )
    return with_head(tok2vec, head(tok2vec.get_dim("nO"), width, attention_width, heads, dropout, skip), 1.0)
