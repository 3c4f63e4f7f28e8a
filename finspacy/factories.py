"""Everything that spaCy finds by name. Every `Language` imports this, so the rest is imported on use."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from finspacy.evidence.scope import LOOK_BACK_DAYS
from finspacy.results import Fin

Doc.set_extension("fin", getter=Fin, force=True)


def _imported(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(f"finspacy.{module}"), name)


@registry.tokenizers("finspacy.JapaneseTokenizer.v1")
def make_japanese_tokenizer(split_mode: str | None = None, user_dictionary: str | None = None) -> Callable:
    return lambda nlp: _imported("lang.ja.tokenizer:SudachiTokenizer")(nlp.vocab, split_mode, user_dictionary)


@registry.architectures("finspacy.SmallEncoder.v1")
def make_small_encoder(
    width: int = 256, depth: int = 3, dropout: float = 0.15, weights: str | None = None, rate: float = 0.5
) -> Model:
    return _imported("ml.small_encoder:build_small_encoder")(width, depth, dropout, weights, rate)


@registry.readers("finspacy.Corpus.v1")
def make_corpus(
    path: str,
    mix: dict[str, float] | None = None,
    recombine: dict[str, float] | None = None,
    extra: str | None = None,
) -> Callable:
    return _imported("training.corpus:Corpus")(path, mix, recombine, extra)


@Language.factory("fin_sentencizer", assigns=["doc.spans", "token.is_sent_start"])
def make_sentencizer(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    _imported("lang:rules_for")(nlp.lang)
    return _imported("pipeline.sentencizer:Sentencizer")(name)


@Language.factory(
    "fin_evidence",
    default_config={
        "store": None,
        "days": LOOK_BACK_DAYS,
        "limit": 3,
        "least_score": None,
        "pretrained": "shipped",
    },
    requires=["doc.spans"],
)
def make_evidence(
    nlp: Language,
    name: str,
    store: str | None,
    days: int | None,
    limit: int,
    least_score: float | None,
    pretrained: str,
) -> Callable[[Doc], Doc]:
    return _imported("pipeline.evidence:EvidenceFinder")(name, store, days, limit, least_score, pretrained)


def _register_trainable(
    factory: str, pipe: str, architecture: str, head: str, scorer: str, **weights: float
) -> None:
    scorer_name = f"finspacy.{scorer}.v1"
    registry.scorers.register(scorer_name, func=lambda: _imported(f"scorers:{scorer}"))

    @registry.architectures(architecture)
    def make_model(tok2vec: Model, width: int = 128, dropout: float = 0.2, rate: float = 1.0) -> Model:
        return _imported("ml.architectures:with_head")(
            tok2vec, _imported(f"ml.heads:{head}")(width, dropout), rate
        )

    defaults = {
        "model": {"@architectures": architecture, "tok2vec": {"@architectures": "finspacy.SmallEncoder.v1"}},
        "pretrained": "shipped",
        "scorer": {"@scorers": scorer_name},
    }

    @Language.factory(
        factory, default_config=defaults, assigns=["doc.spans"], default_score_weights=dict(weights)
    )
    def make_pipe(
        nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None
    ) -> Any:
        _imported("lang:rules_for")(nlp.lang)
        return _imported(f"pipeline.{pipe}")(nlp.vocab, model, name, pretrained, scorer)


_register_trainable(
    "fin_salience",
    "salience:Salience",
    "finspacy.Salience.v1",
    "SalienceHead",
    "score_salience",
    key_sentence_accuracy=0.5,
    polarity_macro_f1=0.5,
)
_register_trainable(
    "fin_clues", "clues:Clues", "finspacy.Clues.v1", "TokenTagger", "score_clues", clue_f1=1.0
)
_register_trainable(
    "fin_causal", "causal:Causal", "finspacy.Causal.v1", "CausalHead", "score_causal", pair_f1=1.0
)
_register_trainable(
    "fin_forecast",
    "forecast:Forecasts",
    "finspacy.Forecast.v1",
    "ForecastHead",
    "score_forecasts",
    forecast_sentence_f1=0.5,
    reason_f1=0.5,
)
_register_trainable(
    "fin_uncertainty",
    "uncertainty:Uncertainty",
    "finspacy.Uncertainty.v1",
    "UncertaintyHead",
    "score_uncertainty",
    uncertain_f1=1.0,
)


@registry.architectures("finspacy.WordVectors.v1")
def make_word_vectors(width: int) -> Model:
    return _imported("ml.word_vectors:build_word_vectors")(width)


@registry.architectures("finspacy.SentenceAttention.v1")
def make_sentence_attention(
    tok2vec: Model,
    width: int = 128,
    attention_width: int = 64,
    dropout: float = 0.2,
    skip: Sequence[str] = (),
) -> Model:
    head = _imported("ml.attention:SentenceAttention")
    return _imported("ml.attention:build_attention")(head, tok2vec, width, attention_width, 1, dropout, skip)


@registry.architectures("finspacy.WordAttention.v1")
def make_word_attention(
    tok2vec: Model,
    width: int = 128,
    attention_width: int = 64,
    heads: int = 4,
    dropout: float = 0.2,
    skip: Sequence[str] = (),
) -> Model:
    head = _imported("ml.attention:WordAttention")
    return _imported("ml.attention:build_attention")(
        head, tok2vec, width, attention_width, heads, dropout, skip
    )


@Language.factory(
    "fin_causal_patterns",
    default_config={"clues": None, "scorer": {"@scorers": "finspacy.score_causal.v1"}},
    requires=["token.dep", "token.head", "token.tag"],
    assigns=["doc.spans"],
    default_score_weights={"pair_f1": 1.0},
)
def make_causal_patterns(
    nlp: Language, name: str, clues: str | None, scorer: Callable | None
) -> Callable[[Doc], Doc]:
    return _imported("pipeline.causal_patterns:CausalPatterns")(nlp.lang, name, clues, scorer)


@registry.architectures("finspacy.TransformerEncoder.v1")
def make_transformer_encoder(
    name: str, window: int = 256, precision: str = "auto", rate: float = 0.04
) -> Model:
    return _imported("transformer.encoder:TransformerEncoder")(name, window, precision, rate)


@registry.architectures("finspacy.TransformerListener.v1")
def make_transformer_listener() -> Model:
    return _imported("transformer.listener:Listener")()


@registry.architectures("finspacy.TransformerForecast.v1")
def make_transformer_forecast(
    tok2vec: Model, question: str, width: int = 128, dropout: float = 0.2, rate: float = 1.0
) -> Model:
    return _imported("transformer.reader:build_forecast_model")(tok2vec, question, width, dropout, rate)


@registry.callbacks("finspacy.StartFrom.v1")
def make_start_from(path: str | None) -> Callable[[Language], Language]:
    return lambda nlp: _imported("transformer.stages:start_from")(path, nlp)


@Language.factory(
    "fin_transformer", default_config={"model": {"@architectures": "finspacy.TransformerEncoder.v1"}}
)
def make_transformer(nlp: Language, name: str, model: Model) -> Any:
    return _imported("transformer.component:SharedTransformer")(nlp, name, model)
