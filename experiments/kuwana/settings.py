"""The RoBERTa runs of each table, by the name of their row."""

from dataclasses import replace

from experiments.kuwana.roberta import UNTRAINED, Training
from experiments.runs import Run, Settings
from finspacy.training.own.negatives import WAYS

TRAININGS = {
    Settings.paper: Training(),
    Settings.recorded: Training(learn_rate=2e-5),
    Settings.tiny: Training(UNTRAINED, learn_rate=1e-2, batch_size=32, epochs=1, wordpieces=48),
}


def by_way(run: Run) -> dict[str, Training]:
    training = TRAININGS[run.settings]
    return {way: replace(training, encoder=run.encoder or training.encoder, way=way) for way in WAYS}


def variants(run: Run) -> dict[str, Training]:
    """All with random negatives."""
    plain = by_way(run)["random"]
    deleted = replace(plain, keep_keywords=False)
    return {
        "RoBERTa, the paper's method": plain,
        "RoBERTa, at the paper's learning rate": replace(plain, learn_rate=Training.learn_rate),
        "RoBERTa, keywords deleted in training too": deleted,
        "The same with 512 wordpieces, and new negatives in each of 6 epochs": replace(
            deleted, wordpieces=512, epochs=6, redraw=True
        ),
    }
