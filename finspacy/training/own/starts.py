"""What training starts from: trained weights, nothing, or a Hugging Face encoder."""

from typing import Any

from spacy.language import Language

from finspacy.errors import PipelineError
from finspacy.lang import rules_for
from finspacy.ml.shim import shim_of
from finspacy.training.own.fitting import Recipe, example_of
from finspacy.training.own.pipes import listeners_of, pipe_of, transformer_of
from finspacy.training.own.word2vec import fill_word_table, learn_vectors, split_words
from finspacy.training.sources import Record

LEARN_RATE, EPOCHS = 0.001, 6
SCRATCH_RATE, SCRATCH_EPOCHS = 0.002, 15


def from_weights(nlp: Language, component: str, freeze_encoder: bool) -> Recipe:
    pipe = pipe_of(nlp, component)
    if not pipe.cfg["trained"]:
        raise PipelineError(f"{pipe.name} has no weights to start from; add --from-scratch")
    if transformer := transformer_of(pipe):
        # An encoder that other components read must not change.
        frozen = freeze_encoder or listeners_of(nlp, transformer) != [pipe]
        return Recipe([pipe] if frozen else [transformer, pipe], LEARN_RATE, EPOCHS)
    encoder = pipe.model.get_ref("tok2vec")
    if not encoder.shims:
        raise PipelineError(
            f"{pipe.name} listens to another component's encoder; assemble the pipeline first"
        )
    if freeze_encoder:
        shim_of(encoder).rate = 0
    return Recipe([pipe], LEARN_RATE, EPOCHS)


def from_nothing(nlp: Language, component: str, tokenizer: Language, records: list[Record]) -> Recipe:
    vectors = learn_vectors(split_words(dict.fromkeys(record["text"] for record in records), tokenizer))
    pipe = _replace(nlp, component, {})
    encoder = shim_of(pipe.model.get_ref("tok2vec"))
    fill_word_table(encoder.module, vectors)
    encoder.rate = 1.0
    pipe.initialize(lambda: (example_of(tokenizer, record) for record in records))
    return Recipe([pipe], SCRATCH_RATE, SCRATCH_EPOCHS)


def from_encoder(
    nlp: Language, component: str, tokenizer: Language, records: list[Record], name: str, freeze_encoder: bool
) -> Recipe:
    """A transformer of the component's own, so that the others read what they read before."""
    model = {"tok2vec": {"@architectures": "finspacy.TransformerListener.v1"}}
    reader = {"@architectures": "finspacy.TransformerForecast.v1", "question": rules_for(nlp.vocab.lang).why}
    pipe = _replace(nlp, component, {"model": model | reader if component == "fin_forecast" else model})
    place = nlp.component_names.index(pipe.name)
    earlier = [other for _, other in nlp.components[:place]]
    # A head reads the nearest transformer before it.
    if shared := [other for _, other in nlp.components[place + 1 :] if transformer_of(other) in earlier]:
        raise PipelineError(
            f"a transformer for {pipe.name} would displace that of {shared[0].name}; "  # type: ignore[attr-defined]
            "leave out --encoder, to train on the pipeline's own"
        )
    transformer: Any = nlp.add_pipe(
        "fin_transformer", f"{pipe.name}_transformer", before=pipe.name, config={"model": {"name": name}}
    )
    for part in (transformer, pipe):
        part.initialize(lambda: (example_of(tokenizer, record) for record in records))
    return Recipe([pipe] if freeze_encoder else [transformer, pipe], LEARN_RATE, EPOCHS)


def _replace(nlp: Language, component: str, config: dict[str, Any]) -> Any:
    """With an untrained one. A transformer that only it read goes too."""
    old = pipe_of(nlp, component)
    transformer = transformer_of(old)
    if transformer and listeners_of(nlp, transformer) == [old]:
        nlp.remove_pipe(transformer.name)
    return nlp.replace_pipe(old.name, component, config=config | {"pretrained": None})
