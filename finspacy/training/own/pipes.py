"""Finds our components in a pipeline, and what they depend on."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from spacy.language import DisabledPipes, Language

from finspacy.errors import PipelineError
from finspacy.ml.cpu import one_thread
from finspacy.pipeline.base import HeadPipe


def pipe_of(nlp: Language, factory: str) -> Any:
    """Under whatever name the pipeline gives it."""
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == factory:
            return pipe
    raise PipelineError(f"{factory} is disabled in the pipeline; enable it")


def transformer_of(pipe: Any) -> Any:
    """The fin_transformer that a component reads, or None."""
    return getattr(pipe.model.get_ref("tok2vec"), "linked", None) if isinstance(pipe, HeadPipe) else None


def listeners_of(nlp: Language, transformer: Any) -> list[Any]:
    return [pipe for _, pipe in nlp.components if transformer_of(pipe) is transformer]


def running_only(nlp: Language, component: str) -> DisabledPipes:
    """The component and what it reads: its transformer, and for fin_causal the clues of fin_clues."""
    pipes = [pipe_of(nlp, factory) for factory in ["fin_clues"] * (component == "fin_causal") + [component]]
    return nlp.select_pipes(enable=[pipe.name for pipe in (*pipes, *map(transformer_of, pipes)) if pipe])


def threads_for(nlp: Language) -> AbstractContextManager[None]:
    """The small tier's sums are so short that, on a busy machine, threads mostly wait for each other."""
    return nullcontext() if any(transformer_of(pipe) for _, pipe in nlp.pipeline) else one_thread()
