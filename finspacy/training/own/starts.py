"""What training starts from: trained weights, random weights, or a Hugging Face encoder."""

from typing import Any

from spacy.language import Language
from spacy.training import Example

from finspacy.errors import PipelineError
from finspacy.lang import rules_for
from finspacy.training.own.fitting import Plan, pipe_of
from finspacy.training.own.word2vec import fill_word_table, learn_vectors

FROM_SCRATCH = Plan(learn_rate=0.002, epochs=15)


def from_weights(nlp: Language, component: str, sample: list[Example], freeze_encoder: bool | None) -> Plan:
    """Continue from trained weights, at least the encoder's. `freeze_encoder=None` keeps its `rate`."""
    pipe = pipe_of(nlp, component)
    if not pipe.transformer and not pipe.own_encoder:
        raise PipelineError(f"{pipe.name} has no encoder of its own; `assemble` the pipeline first")
    if not pipe.cfg["trained"] and pipe.own_encoder and not pipe.own_encoder.source:
        raise PipelineError(f"{pipe.name} has no weights to start from; add --from-scratch")
    pipe.initialize(lambda: sample)
    if pipe.transformer:
        # An encoder that other components read must not change.
        is_own = pipe.transformer.listening_components == [pipe.name]
        return Plan(tune_transformer=is_own and not freeze_encoder)
    if freeze_encoder is not None:
        pipe.own_encoder.rate = 0 if freeze_encoder else pipe.own_encoder.rate or 0.5
    return Plan() if pipe.cfg["trained"] else FROM_SCRATCH


def from_scratch(nlp: Language, component: str, sample: list[Example], words: list[list[str]]) -> Plan:
    pipe = _replace(nlp, component, {"model": {"tok2vec": {"weights": None, "rate": 1.0}}})
    fill_word_table(pipe.own_encoder.module, learn_vectors(words))
    pipe.initialize(lambda: sample)
    return FROM_SCRATCH


def from_encoder(nlp: Language, component: str, sample: list[Example], name: str, freeze: bool) -> Plan:
    """A transformer of the component's own, so that the others read what they read before."""
    model = {"tok2vec": {"@architectures": "finspacy.TransformerListener.v1"}}
    reader = {"@architectures": "finspacy.TransformerForecast.v1", "question": rules_for(nlp.vocab.lang).why}
    pipe = _replace(nlp, component, {"model": model | reader if component == "fin_forecast" else model})
    place = nlp.component_names.index(pipe.name)
    earlier = [other for _, other in nlp.components[:place]]
    # A head reads the nearest transformer before it.
    if shared := [n for n, p in nlp.components[place + 1 :] if getattr(p, "transformer", None) in earlier]:
        raise PipelineError(
            f"a transformer for {pipe.name} would displace that of {shared[0]}; "
            "leave out --encoder, to train on the pipeline's own"
        )
    transformer: Any = nlp.add_pipe(
        "fin_transformer", f"{pipe.name}_transformer", before=pipe.name, config={"model": {"name": name}}
    )
    for part in (transformer, pipe):
        part.initialize(lambda: sample)
    return Plan(tune_transformer=not freeze)


def _replace(nlp: Language, component: str, config: dict[str, Any]) -> Any:
    """Replace the component with an untrained one, and remove a transformer that only it used."""
    old = pipe_of(nlp, component)
    if old.transformer and old.transformer.listening_components == [old.name]:
        nlp.remove_pipe(old.transformer.name)
    return nlp.replace_pipe(old.name, component, config=config | {"pretrained": None})
