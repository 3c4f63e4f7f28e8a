"""The components and other functions that spaCy finds by name. Each also has an entry point in setup.cfg.

Every `Language` imports this, so each function imports what it builds.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from finspacy import scorers
from finspacy.annotations import Fin
from finspacy.architectures import make_small_encoder  # noqa: F401 (importing registers the architectures)
from finspacy.evidence.scope import LOOK_BACK_DAYS
from finspacy.lang import rules_for

Doc.set_extension("fin", getter=Fin, force=True)

SHIPPED_ENCODER = {"@architectures": "finspacy.SmallEncoder.v1"}


@registry.tokenizers("finspacy.JapaneseTokenizer.v1")
def make_japanese_tokenizer(split_mode: str | None = None, user_dictionary: str | None = None) -> Callable:
    from finspacy.lang.ja.tokenizer import SudachiTokenizer

    return lambda nlp: SudachiTokenizer(nlp.vocab, split_mode, user_dictionary)


@registry.readers("finspacy.Corpus.v1")
def make_corpus(
    path: str | None,
    mix: dict[str, float] | None = None,
    augmenter: Callable | str | None = None,
    extra: str | None = None,
) -> Callable:
    from finspacy.training.corpus import Corpus

    return Corpus(path, mix, augmenter, extra)


@registry.loggers("finspacy.StepLogger.v1")
def make_step_logger() -> Callable:
    from finspacy.training.run import log_steps

    return log_steps


@Language.factory("fin_sentencizer", assigns=["doc.spans", "token.is_sent_start", "doc._.fin"])
def make_sentencizer(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from finspacy.pipeline.sentencizer import Sentencizer

    rules_for(nlp.lang)
    return Sentencizer(name)


@Language.factory(
    "fin_evidence",
    default_config={
        "store": None,
        "days": LOOK_BACK_DAYS,
        "limit": 3,
        "least_score": None,
        "pretrained": "shipped",
    },
    requires=["doc._.fin"],
    assigns=["doc._.fin"],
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
    from finspacy.pipeline.evidence import EvidenceFinder

    return EvidenceFinder(name, store, days, limit, least_score, pretrained)


def _scorer(name: str) -> Callable[[], Callable]:
    return registry.scorers.register(f"finspacy.{name}.v1", func=lambda: getattr(scorers, name))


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
    from finspacy.pipeline.salience import Salience

    return Salience(nlp.vocab, model, name, pretrained, scorer)


@Language.factory(
    "fin_clues",
    default_config=_head_config("finspacy.Clues.v1", "score_clues", threshold=0.4),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(clue_f1=1.0),
)
def make_clues(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None, threshold: float
) -> Any:
    from finspacy.pipeline.clues import Clues

    return Clues(nlp.vocab, model, name, pretrained, scorer, threshold=threshold)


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
    from finspacy.pipeline.causal import Causal

    return Causal(
        nlp.vocab,
        model,
        name,
        pretrained,
        scorer,
        threshold=threshold,
        clue_threshold=clue_threshold,
        implicit_threshold=implicit_threshold,
    )


@Language.factory(
    "fin_forecast",
    default_config=_head_config("finspacy.Forecast.v1", "score_forecasts", threshold=0.6),
    assigns=["doc.spans", "doc._.fin"],
    default_score_weights=_score_weights(forecast_sentence_f1=0.5, forecast_f1=0.0) | {"reason_f1": 0.5},
)
def make_forecast(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None, threshold: float
) -> Any:
    from finspacy.pipeline.forecast import Forecasts

    return Forecasts(nlp.vocab, model, name, pretrained, scorer, threshold=threshold)


@Language.factory(
    "fin_uncertainty",
    default_config=_head_config("finspacy.Uncertainty.v1", "score_uncertainty"),
    assigns=["doc.spans", "doc.cats", "doc._.fin"],
    default_score_weights=_score_weights(uncertain_f1=1.0),
)
def make_uncertainty(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None
) -> Any:
    from finspacy.pipeline.uncertainty import Uncertainty

    return Uncertainty(nlp.vocab, model, name, pretrained, scorer)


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
    from finspacy.pipeline.facts import Facts

    return Facts(
        nlp.vocab,
        model,
        name,
        pretrained,
        scorer,
        threshold=threshold,
        driver_threshold=driver_threshold,
        themes=themes,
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
    from finspacy.pipeline.causal_patterns import CausalPatterns

    return CausalPatterns(nlp.vocab.lang, name, clues, threshold, scorer)


@registry.callbacks("finspacy.StartFrom.v1")
def make_start_from(path: str | None) -> Callable[[Language], Language]:
    from finspacy.training.run import start_from

    return lambda nlp: start_from(path, nlp)


@Language.factory(
    "fin_transformer", default_config={"model": {"@architectures": "finspacy.TransformerEncoder.v1"}}
)
def make_transformer(nlp: Language, name: str, model: Model) -> Any:
    from finspacy.pipeline.transformer import SharedTransformer

    return SharedTransformer(nlp, name, model)
