"""Fine-tuning in stages, with the scores after each."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.util import minibatch

from experiments.runs import Run, Settings
from experiments.takamine.orders_reader import Reader
from experiments.takamine.questions_scores import Question, Questions, Scores
from experiments.tiny import build_tiny_encoder

Order = tuple[str, ...]
ORDERS: dict[int, Order] = {
    1: ("domain",),
    2: ("general",),
    3: ("mixed",),
    4: ("domain", "general"),
    5: ("general", "domain"),
}


class Schedule(NamedTuple):
    batch_size: int
    general_steps: int
    domain_steps: int


class Plan(NamedTuple):
    encoders: dict[str, str]
    schedule: Schedule
    seeds: int = 3


ENCODERS = {"ja": "tohoku-nlp/bert-base-japanese-v3", "en": "FacebookAI/roberta-base"}
PLANS = {
    # The paper gives no schedule: these are about three epochs of the general questions.
    Settings.paper: Plan(ENCODERS, Schedule(32, 500, 200)),
    Settings.recorded: Plan(ENCODERS | {"ja": "FacebookAI/xlm-roberta-base"}, Schedule(32, 250, 200)),
    Settings.tiny: Plan({}, Schedule(4, 2, 2), seeds=2),
}


def score_orders(run: Run, questions: Questions, numbers: Iterable[int], seed: int) -> dict[int, Scores]:
    """An order that begins another is scored on the way, not trained again."""
    orders = {number: ORDERS[number] for number in numbers}
    scores = {}
    for number, order in orders.items():
        longest = max((other for other in orders.values() if other[: len(order)] == order), key=len)
        scores[number] = score_stages(run, questions, longest, seed)[len(order) - 1]
    return scores


def score_stages(run: Run, questions: Questions, order: Order, seed: int) -> list[Scores]:
    plan = PLANS[run.settings]
    encoder = run.encoder or plan.encoders.get(questions.lang)

    def train() -> list[Scores]:
        reader, scores = Reader(encoder or build_tiny_encoder(run.folder)), []
        for stage in order:
            reader.fine_tune(_batches(questions, stage, plan.schedule))
            scores.append(questions.score(reader.answer))
        return scores

    return run.once((questions.lang, questions.digest, encoder, order, plan.schedule), train, seed)


def _batches(questions: Questions, stage: str, schedule: Schedule) -> list[list[Question]]:
    """The mix holds as many of each kind as two stages do, so that only their order differs."""
    drawn: list[Question] = []
    if stage != "domain":
        drawn += _epochs(questions.of("general"), schedule.general_steps * schedule.batch_size)
    if stage != "general":
        drawn += _epochs(questions.of("train"), schedule.domain_steps * schedule.batch_size)
    if stage == "mixed":
        random.shuffle(drawn)
    return list(minibatch(drawn, schedule.batch_size))


def _epochs(questions: Sequence[Question], count: int) -> list[Question]:
    epochs = (random.sample(questions, len(questions)) for _ in range(0, count, len(questions)))
    return [question for epoch in epochs for question in epoch][:count]
