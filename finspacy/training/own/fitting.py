"""spaCy's training loop over one component, and its scores on held-out records."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.training.loop import train_while_improving
from thinc.api import Adam, warmup_linear

from finspacy.training.examples import make_example
from finspacy.training.own.inputs import Log
from finspacy.training.own.pipes import pipe_of, running_only, threads_for, transformer_of
from finspacy.training.own.splits import Parts
from finspacy.training.sources import Record

Scores = dict[str, float]

CHECKPOINTS = 10
WORDS_A_BATCH = 800
LEAST_STEPS, MOST_STEPS = 100, 4_000
MOST_DEV_CHARACTERS = 200_000  # dev is read at every checkpoint


@dataclass(frozen=True)
class Recipe:
    learners: list[Any]  # the component comes last, after its transformer if that learns too
    learn_rate: float
    epochs: int


def example_of(tokenizer: Language, record: Record) -> Example:
    return make_example(tokenizer, {k: v for k, v in record.items() if k != "cells"})


def score(
    nlp: Language, component: str, tokenizer: Language, records: list[Record], baseline: Any = None
) -> Scores:
    """Those of the component's measures that the records have labels for. `baseline` answers in its place."""

    def answered() -> Iterator[Example]:
        for examples in minibatch_by_words((example_of(tokenizer, record) for record in records), 20_000):
            docs = [example.predicted for example in examples]
            list(map(baseline, docs) if baseline else nlp.pipe(docs))
            yield from examples

    with running_only(nlp, component), threads_for(nlp):
        scores = pipe_of(nlp, component).scorer(answered())
    only_questions = all(record.get("asked") for record in records)
    return {
        name: value
        for name, value in scores.items()
        if value is not None and (name.startswith("reason") or not only_questions)
    }


def fit(
    nlp: Language,
    component: str,
    tokenizer: Language,
    parts: Parts,
    recipe: Recipe,
    steps: int | None,
    log: Log,
) -> int:
    """Keep the weights that score best on dev, and return their step: 0 for those that it began with."""
    pipe = recipe.learners[-1]
    # forecast_f1 counts too: a user's forecasts may come with neither reasons nor sentence flags.
    measures = [*(nlp.get_pipe_meta(pipe.name).default_score_weights or ()), "forecast_f1"]
    dev = _first_characters(random.sample(parts["dev"], len(parts["dev"])))

    def evaluate() -> tuple[float, Scores]:
        scores = score(nlp, component, tokenizer, dev)
        return float(np.mean([scores[name] for name in measures if name in scores] or [0])), scores

    def snapshot() -> list[bytes]:
        return [learner.to_bytes(exclude=["vocab"]) for learner in recipe.learners]

    steps = steps or _steps_for(parts["train"], tokenizer, recipe.epochs)
    best_step, best_score, best = 0, -1.0, []
    if pipe.cfg["trained"]:
        best_score, best = evaluate()[0], snapshot()
        log.show(f"step 0 of {steps}: dev score {best_score:.3f}")
    learning = [learner.name for learner in recipe.learners]
    transformer = transformer_of(pipe)
    batches = minibatch_by_words(_endless(parts["train"], tokenizer), WORDS_A_BATCH)
    rates: Any = warmup_linear(recipe.learn_rate, steps // 10, steps + 1)
    every = max(1, steps // CHECKPOINTS)
    for _, info, is_best in train_while_improving(
        nlp,
        Adam(rates, beta2=0.98, L2=0.01, use_averages=False),
        ((0, batch) for batch in batches),
        evaluate,
        dropout=0.2,
        eval_frequency=every,
        accumulate_gradient=1,
        patience=0,
        max_steps=steps,
        exclude=[name for name in nlp.pipe_names if name not in learning],
        annotating_components=[transformer.name] if transformer and transformer.name not in learning else [],
        before_update=None,
    ):
        # spaCy's step 0 is the start of the warm-up, and it does not score the last step for its own sake.
        step = info["step"]
        if step == steps or (step and is_best is not None):
            now = evaluate()[0] if is_best is None else info["score"]
            log.show(f"step {step} of {steps}: dev score {now:.3f}")
            # A small dev part often ties, and the later checkpoint has then learnt more.
            if now > best_score or (now == best_score and best_step):
                best_step, best_score, best = step, now, snapshot()
    for learner, weights in zip(recipe.learners, best, strict=True):
        learner.from_bytes(weights, exclude=["vocab"])
    return best_step


def _first_characters(records: list[Record]) -> list[Record]:
    totals = accumulate(len(record["text"]) for record in records)
    return records[: 1 + sum(total < MOST_DEV_CHARACTERS for total in totals)]


def _steps_for(records: list[Record], tokenizer: Language, epochs: int) -> int:
    sample = _first_characters(random.sample(records, min(len(records), 200)))
    words = len(records) * np.mean([len(tokenizer.make_doc(record["text"])) for record in sample])
    return int(np.clip(round(epochs * words / WORDS_A_BATCH, -1), LEAST_STEPS, MOST_STEPS))


def _endless(records: list[Record], tokenizer: Language) -> Iterator[Example]:
    while True:
        yield from (example_of(tokenizer, record) for record in random.sample(records, len(records)))
