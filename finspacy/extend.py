"""The public names for packages that add a head, a reader or a language. docs/extending.md is the manual."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from finspacy.annotations import Labels, sentence_offsets, set_custom
from finspacy.annotations.targets import flags
from finspacy.architectures import head_model
from finspacy.errors import InputError
from finspacy.factories import SHIPPED_ENCODER
from finspacy.lang import Rules, languages
from finspacy.ml.heads import SentenceVectors, choice_loss, flag_loss
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import probabilities, sentence_targets
from finspacy.pipeline.base import HeadPipe
from finspacy.readers import Source, file_readers
from finspacy.scorers import Ratios, contains_middle, flagged, labelled

__all__ = [
    "HeadPipe",
    "InputError",
    "Labels",
    "Layout",
    "Ratios",
    "Rules",
    "SentenceVectors",
    "Source",
    "choice_loss",
    "contains_middle",
    "file_readers",
    "flag_loss",
    "flagged",
    "flags",
    "labelled",
    "languages",
    "probabilities",
    "register_head",
    "sentence_offsets",
    "sentence_targets",
    "set_custom",
]

Component = TypeVar("Component", bound=type[HeadPipe])


def register_head(
    factory: str,
    head: Callable[[int, float], Any],
    scorer: Callable,
    score_weights: Mapping[str, float],
    **settings: Any,
) -> Callable[[Component], Component]:
    """Register a HeadPipe as a spaCy component, on a frozen copy of the shipped encoder.

    `head` makes its torch module from a width and a dropout rate. `scorer` takes Examples and returns
    measures, of which `score_weights` choose the best checkpoint. `settings` are its own, with defaults.
    """

    def make_model(
        tok2vec: Model, width: int = 128, dropout: float | None = None, rate: float = 1.0
    ) -> Model:
        return head_model(head, tok2vec, width, dropout, rate)

    def register(pipe: Component) -> Component:
        def make_pipe(
            nlp: Language, name: str, model: Model, pretrained: str | None, **given: Any
        ) -> HeadPipe:
            return pipe(nlp.vocab, model, name, pretrained, scorer, **given)

        # spaCy checks a config against the factory's signature, and finds its package from its module.
        signature, keyword = inspect.signature(make_pipe), inspect.Parameter.KEYWORD_ONLY
        own = [inspect.Parameter(key, keyword, annotation=Any) for key in settings]
        vars(make_pipe)["__signature__"] = signature.replace(
            parameters=[*signature.parameters.values()][:-1] + own
        )
        make_pipe.__module__ = make_model.__module__ = pipe.__module__
        registry.architectures.register(f"{factory}.Head.v1", func=make_model)
        encoder = SHIPPED_ENCODER | {"weights": "shipped", "rate": 0.0}
        config = {"model": {"@architectures": f"{factory}.Head.v1", "tok2vec": encoder}, "pretrained": None}
        Language.factory(
            factory,
            default_config=config | settings,
            assigns=["doc._.fin"],
            default_score_weights=dict(score_weights),
            func=make_pipe,
        )
        pipe.factory = factory
        return pipe

    return register
