"""What each component reads from the encoder's vectors. A label of NaN means "unknown"."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from finspacy.annotations import TOPICS
from finspacy.ml.bilstm import BiLSTM
from finspacy.ml.layers import (
    AttentionPool,
    Dropout,
    LazyLinear,
    group_log_softmax,
    group_sum,
    groups_of,
    mlp,
    pick,
    ranges,
    to_device_of,
)
from finspacy.ml.layout import Layout, Place
from finspacy.ml.pointer import ArgumentPointer, ReasonPointer, SpanPointer
from finspacy.ml.upgrades import zeros_where_missing


def flag_loss(logits: Tensor, truth: np.ndarray) -> Tensor:
    """Binary cross-entropy, summed. The two have the same shape, and NaN targets are ignored."""
    labels = to_device_of(truth.astype(np.float32), logits)
    known = ~labels.isnan()
    return binary_cross_entropy_with_logits(logits[known].float(), labels[known], reduction="sum")


def choice_loss(log_probabilities: Tensor, truth: np.ndarray) -> Tensor:
    """Categorical cross-entropy, summed. The two have the same shape, and NaN targets are ignored."""
    return -(
        log_probabilities * to_device_of(np.nan_to_num(truth).astype(np.float32), log_probabilities)
    ).sum()


class SentenceVectors(nn.Module):
    def __init__(self, width: int, dropout: float):
        super().__init__()
        self.project = nn.Sequential(Dropout(dropout), LazyLinear(width), nn.ReLU(inplace=True))
        self.pool = AttentionPool(width)
        self.finish = nn.Sequential(nn.LayerNorm(width), Dropout(dropout))

    def forward(self, rows: Tensor, layout: Layout) -> Tensor:
        """From [token, encoder width] to [sentence, width]."""
        return self.finish(self.pool(self.project(rows), layout.sentence_bags(self.pool.heads, rows)))


class SentenceContext(BiLSTM):
    """Each sentence among the others of its document, with an embedding of its Place."""

    def __init__(self, inputs: int, width: int):
        super().__init__(inputs, width)
        self.place_marks = nn.Parameter(torch.zeros(len(Place), inputs))
        zeros_where_missing(self, "place_marks")

    def forward(self, sentences: Tensor, layout: Layout) -> Tensor:  # type: ignore[override]
        """From [sentence, inputs] to [sentence, width]."""
        marked = sentences + pick(self.place_marks, layout.places)
        return super().forward(marked, layout.doc_padding(sentences))


class UncertaintyHead(nn.Module):
    """Kuwana §3: a classifier over the encoder, here for each sentence; and what it is uncertain about."""

    knows_topics: Tensor  # whether topics have been trained

    def __init__(self, width: int, dropout: float):
        super().__init__()
        self.sentences = SentenceVectors(width, dropout)
        self.classify = nn.Linear(width, 1)
        self.topics = nn.Linear(width, len(TOPICS))
        self.topic_words = LazyLinear(len(TOPICS))
        self.register_buffer("knows_topics", torch.zeros((), dtype=torch.bool))
        zeros_where_missing(self, "topics.weight", "topics.bias", "knows_topics")
        self.register_load_state_dict_pre_hook(_zero_topic_words_where_missing)

    def forward(self, rows: Tensor, layout: Layout) -> Tensor:
        """Logits [sentence, 1], or [sentence, 1 + topic] once topics have been trained."""
        sentences = self.sentences(rows, layout)
        logits = self.classify(sentences)
        words = pick(self.topic_words(rows), to_device_of(ranges(layout.starts, layout.lengths), rows))
        if not self.knows_topics:
            return logits
        return torch.cat([logits, self.topic_logits(sentences, words, layout.lengths)], 1)

    def topic_logits(self, sentences: Tensor, words: Tensor, lengths: np.ndarray) -> Tensor:
        """[sentence, topic], from the sentences' vectors and their words' scores [token, topic].

        One word, such as 関税, decides a topic, so the words' scores are pooled by a soft maximum.
        """
        groups, count = to_device_of(groups_of(lengths), words), len(lengths)
        weights = group_log_softmax(words, groups, count).exp()
        return self.topics(sentences) + group_sum(weights * words, groups, count)

    def flag_layers(self) -> list[nn.Module]:
        """For calibration: the layers whose outputs are each a yes or a no."""
        return [self.classify, self.topics]


def _zero_topic_words_where_missing(_: nn.Module, state: dict[str, Tensor], prefix: str, *__: object) -> None:
    """Its input is as wide as that of the sentences' layer, which only the weights tell."""
    if (sentences := state.get(f"{prefix}sentences.project.1.weight")) is not None:
        state.setdefault(f"{prefix}topic_words.weight", sentences.new_zeros(len(TOPICS), sentences.shape[1]))
        state.setdefault(f"{prefix}topic_words.bias", sentences.new_zeros(len(TOPICS)))


class SalienceHead(nn.Module):
    """Yamaoka §2: self-attention over sentence vectors, learnt from the document's polarity.

    Two corrections to the attention start at zero, and stay there unless there are labels for them:
    one for boilerplate, and one for the key sentence. The latter reads the sentences anew, since what
    explains a view is not what gives it away, and learns how far to trust the attention.
    """

    def __init__(self, width: int, dropout: float):
        super().__init__()
        self.sentences = SentenceVectors(width, dropout)
        self.attend = nn.Sequential(nn.Linear(width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1))
        self.polarity = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 3))
        self.candidates = SentenceVectors(width, dropout)
        self.trust = nn.Parameter(torch.ones(1))
        self.context = SentenceContext(width, width // 2)
        self.compare = nn.Sequential(nn.Linear(width * 5 // 2, width), nn.ReLU(), Dropout(dropout))
        self.key = nn.Linear(width, 1, bias=False)
        self.routine = nn.Linear(width, 1)
        for parameter in (*self.key.parameters(), *self.routine.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, rows: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities of polarity [doc, 3] and salience [sentence]; boilerplate logits [sentence]."""
        sentences = self.sentences(rows, layout)
        docs, count = to_device_of(layout.sentence_docs, rows), len(layout.docs)
        routine = self.routine(sentences)[:, 0]
        attention, newsworthy = self.attend(sentences)[:, 0], logsigmoid(-routine).detach()
        # A weighted mean, so that polarity does not drift with the document's length.
        weights = group_log_softmax(attention + newsworthy, docs, count).exp()
        documents = group_sum(sentences * weights[:, None], docs, count)
        candidates = self.candidates(rows, layout)
        compared = torch.cat(
            [candidates, sentences * pick(documents, docs), self.context(candidates, layout)], 1
        )
        key = self.trust * attention.detach() + newsworthy + self.key(self.compare(compared))[:, 0]
        salience = group_log_softmax(key, docs, count)
        return self.polarity(documents).float().log_softmax(1), salience, routine

    def choice_layers(self) -> list[list[nn.Module]]:
        """For calibration: each group of layers that feeds one softmax."""
        return [[self.polarity[-1]]]


class TokenTagger(nn.Module):
    """Takamine §4: an MLP on each token's vector."""

    def __init__(self, width: int, dropout: float, tags: int = 1):
        super().__init__()
        self.classify = nn.Sequential(Dropout(dropout), mlp(width, tags, dropout))

    def forward(self, rows: Tensor) -> Tensor:
        """From [token, encoder width] to logits [token, tag]."""
        return self.classify(rows)

    def flag_layers(self) -> list[nn.Module]:
        layers: list[nn.Module] = [layer for layer in self.modules() if isinstance(layer, nn.Linear)]
        return layers[-1:]


class CausalHead(nn.Module):
    def __init__(self, width: int, dropout: float):
        super().__init__()
        # A token is in a clue, or ends the cause of an implicit relation.
        self.anchors = TokenTagger(width, dropout, tags=2)
        self.arguments = ArgumentPointer(width, dropout)

    def flag_layers(self) -> list[nn.Module]:
        return self.anchors.flag_layers()

    def choice_layers(self) -> list[list[nn.Module]]:
        return [[self.arguments.edges, self.arguments.nowhere]]


class ForecastHead(nn.Module):
    """Takamine §3: the reason is the answer to "why?", asked of the forecast's span."""

    def __init__(self, width: int, dropout: float):
        super().__init__()
        self.sentences = SentenceVectors(width, dropout)
        self.context = SentenceContext(width, width // 2)
        self.classify = nn.Linear(width * 3 // 2, 1)
        self.span = SpanPointer(required=1, optional=0, before=0, after=0, width=width // 2, dropout=dropout)
        self.reason = ReasonPointer(width, dropout)

    def forward(self, rows: Tensor, layout: Layout) -> Tensor:
        """Logits [sentence] of holding a forecast."""
        sentences = self.sentences(rows, layout)
        return self.classify(torch.cat([sentences, self.context(sentences, layout)], 1))[:, 0]

    def flag_layers(self) -> list[nn.Module]:
        return [self.classify]

    def choice_layers(self) -> list[list[nn.Module]]:
        return [[self.span.edges], [self.reason.edges, self.reason.nowhere]]
