"""Everything that spaCy finds by name. Every `Language` imports this, so the rest is imported on use."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from finspacy.annotations import Fin
from finspacy.evidence.scope import LOOK_BACK_DAYS

Doc.set_extension("fin", getter=Fin, force=True)

SHIPPED_ENCODER = {"@architectures": "finspacy.SmallEncoder.v1"}


def _imported(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(f"finspacy.{module}"), name)


@registry.tokenizers("finspacy.JapaneseTokenizer.v1")
def make_japanese_tokenizer(split_mode: str | None = None, user_dictionary: str | None = None) -> Callable:
    return lambda nlp: _imported("lang.ja.tokenizer:SudachiTokenizer")(nlp.vocab, split_mode, user_dictionary)


@registry.architectures("finspacy.SmallEncoder.v1")
def make_small_encoder(
    width: int = 256,
    depth: int = 3,
    dropout: float | None = None,
    weights: str | None = None,
    rate: float = 0.5,
) -> Model:
    build = _imported("ml.small_encoder:build_small_encoder")
    return _with_dropout(lambda p: build(width, depth, p, weights, rate), dropout)


@registry.readers("finspacy.Corpus.v1")
def make_corpus(
    path: str | None,
    mix: dict[str, float] | None = None,
    augmenter: Callable | str | None = None,
    extra: str | None = None,
) -> Callable:
    return _imported("training.corpus:Corpus")(path, mix, augmenter, extra)


@registry.loggers("finspacy.StepLogger.v1")
def make_step_logger() -> Callable:
    return _imported("training.run:log_steps")


@Language.factory("fin_sentencizer", assigns=["doc.spans", "token.is_sent_start", "doc._.fin"])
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


def _with_dropout(build: Callable[[float], Model], dropout: float | None) -> Model:
    """A number fixes the model's dropout. With None it follows `drop`, which is [training.dropout]."""
    model = build(dropout or 0.0)
    if dropout is None:
        model.attrs["dropout_rate"] = 0.0
    return model


def _head_architecture(name: str, head: str) -> Callable[..., Model]:
    """`head` is the "module:class" of a torch module that takes a width and a dropout rate."""

    def make_model(
        tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
    ) -> Model:
        with_head = _imported("ml.architectures:with_head")
        return _with_dropout(lambda p: with_head(tok2vec, _imported(head)(width, p), rate), dropout)

    return registry.architectures.register(name, func=make_model)


def _scorer(name: str) -> Callable[[], Callable]:
    return registry.scorers.register(f"finspacy.{name}.v1", func=lambda: _imported(f"scorers:{name}"))


def _head_config(architecture: str, scorer: str, **settings: Any) -> dict[str, Any]:
    return {
        "model": {"@architectures": architecture, "tok2vec": SHIPPED_ENCODER},
        "pretrained": "shipped",
        "scorer": {"@scorers": f"finspacy.{scorer}.v1"},
    } | settings


def _score_weights(**weights: float) -> dict[str, float | None]:
    """With the precision and recall of each F1, which are reported and carry no weight."""
    stems = [name.removesuffix("_f1") for name in weights if name.endswith("_f1") and "macro" not in name]
    return weights | {f"{stem}_{part}": None for stem in stems for part in ("precision", "recall")}  # type: ignore[return-value]


def _head_pipe(pipe: str, nlp: Language, *arguments: Any, **settings: Any) -> Any:
    _imported("lang:rules_for")(nlp.lang)
    return _imported(f"pipeline.{pipe}")(nlp.vocab, *arguments, **settings)


make_salience_model = _head_architecture("finspacy.Salience.v1", "ml.heads:SalienceHead")
make_clues_model = _head_architecture("finspacy.Clues.v1", "ml.heads:TokenTagger")
make_causal_model = _head_architecture("finspacy.Causal.v1", "ml.heads:CausalHead")
make_forecast_model = _head_architecture("finspacy.Forecast.v1", "ml.heads:ForecastHead")
make_uncertainty_model = _head_architecture("finspacy.Uncertainty.v1", "ml.heads:UncertaintyHead")
make_facts_model = _head_architecture("finspacy.Facts.v1", "ml.facts:FactsHead")
make_facts_scorer = _scorer("score_facts")
make_salience_scorer = _scorer("score_salience")
make_clues_scorer = _scorer("score_clues")
make_causal_scorer = _scorer("score_causal")
make_forecasts_scorer = _scorer("score_forecasts")
make_uncertainty_scorer = _scorer("score_uncertainty")


@Language.factory(
    "fin_salience",
    default_config=_head_config("finspacy.Salience.v1", "score_salience"),
    assigns=["doc.spans", "doc.cats", "doc._.fin"],
    default_score_weights=_score_weights(key_sentence_accuracy=0.5, polarity_macro_f1=0.5),
)
def make_salience(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None
) -> Any:
    return _head_pipe("salience:Salience", nlp, model, name, pretrained, scorer)


@Language.factory(
    "fin_clues",
    default_config=_head_config("finspacy.Clues.v1", "score_clues", threshold=0.4),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(clue_f1=1.0),
)
def make_clues(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None, threshold: float
) -> Any:
    return _head_pipe("clues:Clues", nlp, model, name, pretrained, scorer, threshold=threshold)


@Language.factory(
    "fin_causal",
    default_config=_head_config(
        "finspacy.Causal.v1", "score_causal", threshold=0.4, clue_threshold=0.4, implicit_threshold=0.4
    ),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(pair_f1=1.0),
)
def make_causal(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str | None,
    scorer: Callable | None,
    threshold: float,
    clue_threshold: float,
    implicit_threshold: float,
) -> Any:
    settings = {
        "threshold": threshold,
        "clue_threshold": clue_threshold,
        "implicit_threshold": implicit_threshold,
    }
    return _head_pipe("causal:Causal", nlp, model, name, pretrained, scorer, **settings)


@Language.factory(
    "fin_forecast",
    default_config=_head_config("finspacy.Forecast.v1", "score_forecasts", threshold=0.6),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(forecast_sentence_f1=0.5, forecast_f1=0.0) | {"reason_f1": 0.5},
)
def make_forecast(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None, threshold: float
) -> Any:
    return _head_pipe("forecast:Forecasts", nlp, model, name, pretrained, scorer, threshold=threshold)


@Language.factory(
    "fin_uncertainty",
    default_config=_head_config("finspacy.Uncertainty.v1", "score_uncertainty"),
    assigns=["doc.spans", "doc.cats", "doc._.fin"],
    default_score_weights=_score_weights(uncertain_f1=1.0),
)
def make_uncertainty(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None
) -> Any:
    return _head_pipe("uncertainty:Uncertainty", nlp, model, name, pretrained, scorer)


@Language.factory(
    "fin_facts",
    default_config=_head_config(
        "finspacy.Facts.v1", "score_facts", threshold=0.25, driver_threshold=0.4, themes={}
    ),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(fact_f1=0.6, driver_f1=0.4),
)
def make_facts(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str | None,
    scorer: Callable | None,
    threshold: float,
    driver_threshold: float,
    themes: dict[str, list[str]],
) -> Any:
    settings = {"threshold": threshold, "driver_threshold": driver_threshold, "themes": themes}
    return _head_pipe("facts:Facts", nlp, model, name, pretrained, scorer, **settings)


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
    default_config={"clues": None, "threshold": 0.5, "scorer": {"@scorers": "finspacy.score_causal.v1"}},
    requires=["token.dep", "token.head", "token.tag"],
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(pair_f1=1.0),
)
def make_causal_patterns(
    nlp: Language, name: str, clues: str | None, threshold: float, scorer: Callable | None
) -> Callable[[Doc], Doc]:
    return _imported("pipeline.causal_patterns:CausalPatterns")(nlp.lang, name, clues, threshold, scorer)


@registry.architectures("finspacy.TransformerEncoder.v1")
def make_transformer_encoder(
    name: str, window: int = 256, precision: str = "auto", rate: float = 0.04
) -> Model:
    return _imported("ml.transformer.encoder:TransformerEncoder")(name, window, precision, rate)


@registry.architectures("finspacy.TransformerListener.v1")
def make_transformer_listener() -> Model:
    return _imported("ml.transformer.listener:Listener")()


@registry.architectures("finspacy.TransformerForecast.v1")
def make_transformer_forecast(
    tok2vec: Model, question: str, width: int = 128, dropout: float | None = None, rate: float = 1.0
) -> Model:
    build = _imported("ml.transformer.reader:build_forecast_model")
    return _with_dropout(lambda p: build(tok2vec, question, width, p, rate), dropout)


@registry.callbacks("finspacy.StartFrom.v1")
def make_start_from(path: str | None) -> Callable[[Language], Language]:
    return lambda nlp: _imported("training.run:start_from")(path, nlp)


@Language.factory(
    "fin_transformer", default_config={"model": {"@architectures": "finspacy.TransformerEncoder.v1"}}
)
def make_transformer(nlp: Language, name: str, model: Model) -> Any:
    return _imported("pipeline.transformer:SharedTransformer")(nlp, name, model)
