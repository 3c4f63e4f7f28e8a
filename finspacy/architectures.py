"""The models that configs name. Every `Language` imports this, so each imports its layers on use."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.util import registry
from thinc.api import Model


def _with_dropout(build: Callable[[float], Model], dropout: float | None) -> Model:
    """A number fixes the model's dropout. With None it follows `drop`, which is [training.dropout]."""
    model = build(dropout or 0.0)
    if dropout is None:
        model.attrs["dropout_rate"] = 0.0
    return model


def head_model(
    head: Callable[[int, float], Any], tok2vec: Model, width: int, dropout: float | None, rate: float
) -> Model:
    """`head` makes a torch module from a width and a dropout rate."""
    from finspacy.ml.architectures import with_head

    return _with_dropout(lambda p: with_head(tok2vec, head(width, p), rate), dropout)


@registry.architectures("finspacy.SmallEncoder.v1")
def make_small_encoder(
    width: int = 192,
    depth: int = 2,
    dropout: float | None = None,
    weights: str | None = None,
    rate: float = 0.5,
) -> Model:
    from finspacy.ml.small_encoder import build_small_encoder

    return _with_dropout(lambda p: build_small_encoder(width, depth, p, weights, rate), dropout)


@registry.architectures("finspacy.Salience.v1")
def make_salience_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.heads import SalienceHead

    return head_model(SalienceHead, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.Clues.v1")
def make_clues_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.heads import TokenTagger

    return head_model(TokenTagger, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.Causal.v1")
def make_causal_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.heads import CausalHead

    return head_model(CausalHead, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.Forecast.v1")
def make_forecast_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.heads import ForecastHead

    return head_model(ForecastHead, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.Uncertainty.v1")
def make_uncertainty_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.heads import UncertaintyHead

    return head_model(UncertaintyHead, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.Facts.v1")
def make_facts_model(
    tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.facts import FactsHead

    return head_model(FactsHead, tok2vec, width, dropout, rate)


@registry.architectures("finspacy.WordVectors.v1")
def make_word_vectors(width: int) -> Model:
    from finspacy.ml.word_vectors import build_word_vectors

    return build_word_vectors(width)


@registry.architectures("finspacy.SentenceAttention.v1")
def make_sentence_attention(
    tok2vec: Model,
    width: int = 128,
    attention_width: int = 64,
    dropout: float = 0.2,
    skip: Sequence[str] = (),
) -> Model:
    from finspacy.ml.attention import SentenceAttention, build_attention

    return build_attention(SentenceAttention, tok2vec, width, attention_width, 1, dropout, skip)


@registry.architectures("finspacy.WordAttention.v1")
def make_word_attention(
    tok2vec: Model,
    width: int = 128,
    attention_width: int = 64,
    heads: int = 4,
    dropout: float = 0.2,
    skip: Sequence[str] = (),
) -> Model:
    from finspacy.ml.attention import WordAttention, build_attention

    return build_attention(WordAttention, tok2vec, width, attention_width, heads, dropout, skip)


@registry.architectures("finspacy.TransformerEncoder.v1")
def make_transformer_encoder(
    name: str, window: int = 256, precision: str = "auto", rate: float = 0.04
) -> Model:
    from finspacy.ml.transformer.encoder import TransformerEncoder

    return TransformerEncoder(name, window, precision, rate)


@registry.architectures("finspacy.TransformerListener.v1")
def make_transformer_listener() -> Model:
    from finspacy.ml.transformer.listener import Listener

    return Listener()


@registry.architectures("finspacy.TransformerForecast.v1")
def make_transformer_forecast(
    tok2vec: Model, question: str, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    from finspacy.ml.transformer.reader import build_forecast_model

    return _with_dropout(lambda p: build_forecast_model(tok2vec, question, width, p, rate), dropout)
