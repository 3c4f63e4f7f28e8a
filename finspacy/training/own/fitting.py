"""Trains one component of a pipeline with spaCy's loop, and scores it on held-out records."""

import random
from collections.abc import Callable
from contextlib import nullcontext
from io import StringIO
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import spacy
import srsly
from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from finspacy.annotations import Record
from finspacy.errors import PipelineError
from finspacy.ml.cpu import one_thread
from finspacy.training import run
from finspacy.training.evaluation import score_records
from finspacy.training.own.splits import Parts

CHECKPOINTS = 10
STEPS = (100, 4_000)  # the minimum and maximum, unless the user sets `steps`
MAX_DEV_CHARACTERS = 200_000  # dev is read at every checkpoint


class Plan(NamedTuple):
    learn_rate: float = 0.001
    epochs: int = 6
    tune_transformer: bool = False


def pipe_of(nlp: Language, factory: str) -> Any:
    """The component of this factory, under whatever name the pipeline gives it."""
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == factory:
            return pipe
    raise PipelineError(f"{factory} is disabled in the pipeline; enable it")


def part_of(nlp: Language, component: str, config: Config | None = None) -> Language:
    """A pipeline of the component itself and what it reads: its transformer, and clues for fin_causal.

    It has a vocabulary of its own: the saved one would otherwise list every word of the user's notes.
    """
    pipes = [pipe_of(nlp, factory) for factory in ["fin_clues"] * (component == "fin_causal") + [component]]
    wanted = {pipe.name for pipe in (*pipes, *(pipe.transformer for pipe in pipes)) if pipe}
    part = spacy.blank(nlp.vocab.lang, config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}})
    part.vocab.vectors = nlp.vocab.vectors
    part.config = part.config.merge(config or {})
    for name in filter(wanted.__contains__, nlp.pipe_names):
        part.add_pipe(name, source=nlp)
    return part


def score(nlp: Language, component: str, records: list[Record], baseline: Any = None) -> dict[str, float]:
    """Those of the component's measures that the records have labels for. `baseline` answers in its place."""
    return score_records(part_of(nlp, component), records, [pipe_of(nlp, component).name], baseline)


def fit(
    nlp: Language, component: str, parts: Parts, plan: Plan, steps: int | None, show: Callable[[str], object]
) -> int:
    """Keep the weights that score best on dev, and return their step: 0 for those that it began with."""
    pipe, config = pipe_of(nlp, component), load_config(Path(__file__).with_name("training.cfg"))
    training = config["training"]
    if not steps:
        tokenizer, sample = part_of(nlp, component), _sample(parts["train"])[:200]
        words = len(parts["train"]) * np.mean([len(tokenizer.make_doc(record["text"])) for record in sample])
        steps = int(np.clip(round(plan.epochs * words / training["batcher"]["size"], -1), *STEPS))
    training["eval_frequency"] = max(1, steps // CHECKPOINTS)
    training["optimizer"]["learn_rate"]["initial_rate"] = plan.learn_rate
    learners = [pipe, pipe.transformer] if plan.tune_transformer else [pipe]
    # The small tier's operations are so short that, on a busy machine, threads mostly wait.
    with TemporaryDirectory() as scratch, nullcontext() if pipe.transformer else one_thread():
        for name, records in {"train": parts["train"], "dev": _sample(parts["dev"])}.items():
            config["paths"][name] = str(Path(scratch, f"{name}.jsonl"))
            srsly.write_jsonl(config["paths"][name], ({**record, "cells": None} for record in records))
        part = part_of(nlp, component, run.with_steps(config, steps))
        training = part.config["training"]
        training["frozen_components"] = [name for name, other in part.pipeline if other not in learners]
        training["annotating_components"] = [t.name for t in [pipe.transformer] if t and t not in learners]
        # Equal weights, as the user may have labels for only one of the component's measures.
        own = part.get_pipe_meta(pipe.name).default_score_weights or {}
        training["score_weights"] = {name: None if weight is None else 1.0 for name, weight in own.items()}
        log = SimpleNamespace(write=lambda line: show(line.rstrip()))
        run.fit(part, Path(scratch), out=StringIO(), log=log)
        if part.meta["best_step"]:
            run.calibrate_on_dev(part)
    return part.meta["best_step"]


def _sample(records: list[Record]) -> list[Record]:
    records = random.Random(0).sample(records, len(records))
    totals = accumulate(len(record["text"]) for record in records)
    return records[: 1 + sum(total < MAX_DEV_CHARACTERS for total in totals)]
