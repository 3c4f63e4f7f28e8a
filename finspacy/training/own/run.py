"""`finspacy.train`: from a user's files to a saved pipeline."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import spacy
from spacy.language import Language
from thinc.api import fix_random_seed

from finspacy.errors import InputError
from finspacy.loading import add_pipes, load
from finspacy.pipeline.base import HeadPipe
from finspacy.training.own import starts
from finspacy.training.own.baselines import BASELINES
from finspacy.training.own.fitting import fit, score
from finspacy.training.own.inputs import Log, read_inputs
from finspacy.training.own.negatives import DEFAULT_WAY, WAYS
from finspacy.training.own.news import uncertainty_parts
from finspacy.training.own.notes import note_records
from finspacy.training.own.pipes import threads_for
from finspacy.training.own.report import Report
from finspacy.training.own.spans import span_records
from finspacy.training.own.splits import PARTS, check_classes, split_records

Location = str | PathLike[str]


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def train(
    component: str,
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    lang: str | None = None,
    model: Location | None = None,
    from_scratch: bool = False,
    encoder: Location | None = None,
    freeze_encoder: bool | None = None,
    steps: int | None = None,
    text_column: str | None = None,
    stance_column: str | None = None,
    key_column: str | None = None,
    stances: Mapping[str, str] | None = None,
    keywords: Sequence[str] = (),
    negatives: str = DEFAULT_WAY,
    encoding: str | None = None,
    progress: Callable[[str], object] = _to_stderr,
) -> Report:
    """Train one component of the shipped pipeline, or of `model`, and save the whole pipeline to `output`."""
    folder, log = Path(output), Log(progress)
    _check_options(component, folder, negatives, steps)
    if from_scratch and (encoder or freeze_encoder):
        raise InputError(
            "--from-scratch trains a new small encoder; leave out --encoder and --freeze-encoder"
        )
    if component != "fin_salience" and (stance_column or key_column or stances):
        raise InputError("stances and key sentences train only fin_salience")
    if component != "fin_uncertainty" and (keywords or negatives != DEFAULT_WAY):
        raise InputError("keywords and negatives train only fin_uncertainty")
    nlp = _whole_pipeline(model, lang)
    # With a vocabulary of its own: the saved one would otherwise list every word of the user's notes.
    tokenizer = spacy.blank(nlp.vocab.lang, config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}})
    fix_random_seed(0)

    paths = map(Path, [inputs] if isinstance(inputs, str | PathLike) else inputs)
    try:
        rows = read_inputs(paths, nlp.vocab.lang, text_column, encoding, log)
        if component == "fin_uncertainty":
            parts = uncertainty_parts(rows, keywords, negatives, tokenizer, log)
        elif component == "fin_salience":
            parts = split_records(
                note_records(rows, nlp.vocab.lang, stance_column, key_column, stances or {}, log), log
            )
        else:
            parts = split_records(span_records(rows, component, tokenizer, log), log)
    finally:
        log.show_skipped()
    check_classes(parts, component)
    texts = {part: len(parts[part]) for part in reversed(PARTS)}
    log.show("texts: " + ", ".join(f"{count:,} {part}" for part, count in texts.items()))

    if component == "fin_causal" and not model:
        log.show("fin_causal starts from the clues that fin_clues finds; to teach new ones, train that first")

    test = (component, tokenizer, parts["test"])
    before = {"start": score(nlp, *test)} if model else {}
    if encoder:
        recipe = starts.from_encoder(
            nlp, component, tokenizer, parts["train"], str(encoder), bool(freeze_encoder)
        )
    elif from_scratch:
        recipe = starts.from_nothing(nlp, component, tokenizer, parts["train"])
    else:
        # Keyword labels are too crude to improve an encoder that has learnt from real ones.
        frozen = "by_keyword" in parts["train"][0] if freeze_encoder is None else freeze_encoder
        recipe = starts.from_weights(nlp, component, frozen)
    folder.mkdir(parents=True, exist_ok=True)  # a place that cannot be written fails now, not after training
    with threads_for(nlp):
        step = fit(nlp, component, tokenizer, parts, recipe, steps, log)
    nlp.to_disk(folder)

    description, baseline = BASELINES[component]
    scores = {"yours": score(nlp, *test), **before, "shipped": score(load(nlp.vocab.lang), *test)}
    scores["baseline"] = score(nlp, *test, baseline(parts["train"]))
    return Report(component, folder, texts, dict(log.skipped), step, scores, description)


def _check_options(component: str, folder: Path, negatives: str, steps: int | None) -> None:
    if component not in BASELINES:
        raise InputError(f"cannot train {component!r}; choose one of {', '.join(BASELINES)}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder; name a new one")
    if negatives not in WAYS:
        raise InputError(f"negatives is one of {', '.join(WAYS)}, not {negatives!r}")
    if steps is not None and steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")


def _whole_pipeline(model: Location | None, lang: str | None) -> Language:
    nlp = add_pipes(load(str(model or lang or "ja")))
    if lang and lang != nlp.vocab.lang:
        raise InputError(f"{model} is a pipeline for {nlp.vocab.lang!r}, not for {lang!r}")
    # Weights load on first use, and missing ones should not come to light when the result is saved.
    for _, pipe in nlp.components:
        if isinstance(pipe, HeadPipe):
            pipe.load_pretrained()
    return nlp
