"""`finspacy.train`: from a user's files to a saved pipeline."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from thinc.api import fix_random_seed

from finspacy.errors import InputError
from finspacy.lang import LANGUAGES
from finspacy.loading import DEFAULT_PIPES, add_pipes, load
from finspacy.pipeline.base import HeadPipe
from finspacy.training.own import starts
from finspacy.training.own.baselines import BASELINES
from finspacy.training.own.fitting import fit, part_of, pipe_of, score
from finspacy.training.own.inputs import Log, read_inputs
from finspacy.training.own.negatives import DEFAULT_WAY, WAYS
from finspacy.training.own.news import uncertainty_parts
from finspacy.training.own.notes import note_records
from finspacy.training.own.report import Report
from finspacy.training.own.spans import labelled_records
from finspacy.training.own.splits import PARTS, check_classes, split_records
from finspacy.training.own.word2vec import split_words
from finspacy.training.records import make_example
from finspacy.training.run import save

Location = str | PathLike[str]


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
    progress: Callable[[str], object] = lambda line: print(line, file=sys.stderr, flush=True),
) -> Report:
    """Train one component of the shipped pipeline, or of `model`, and save the whole pipeline to `output`."""
    folder, log = Path(output), Log(progress)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder; name a new one")
    if negatives not in WAYS:
        raise InputError(f"negatives is one of {', '.join(WAYS)}, not {negatives!r}")
    if steps is not None and steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    if from_scratch and (encoder or freeze_encoder):
        raise InputError("--from-scratch trains a new encoder; leave out --encoder and --freeze-encoder")
    if component != "fin_salience" and (stance_column or key_column or stances):
        raise InputError("stances and key sentences train only fin_salience")
    if component != "fin_uncertainty" and (keywords or negatives != DEFAULT_WAY):
        raise InputError("keywords and negatives train only fin_uncertainty")
    fix_random_seed(0)
    nlp = _whole_pipeline(model, lang, component)
    pipe, tokenizer = pipe_of(nlp, component), part_of(nlp, component)

    paths = map(Path, [inputs] if isinstance(inputs, str | PathLike) else inputs)
    try:
        rows = read_inputs(paths, nlp.vocab.lang, text_column, encoding, log)
        if component == "fin_uncertainty":
            parts = uncertainty_parts(rows, keywords, negatives, tokenizer, log)
        elif component == "fin_salience":
            notes = note_records(rows, nlp.vocab.lang, stance_column, key_column, stances or {}, log)
            parts = split_records(notes, log)
        else:
            parts = split_records(labelled_records(rows, pipe, tokenizer, log), log)
    finally:
        log.show_skipped()
    check_classes(parts, pipe)
    texts = {part: len(parts[part]) for part in reversed(PARTS)}
    log.show("texts: " + ", ".join(f"{count:,} {part}" for part, count in texts.items()))
    if component == "fin_causal" and not model:
        log.show("fin_causal starts from the clues that fin_clues finds; to teach new ones, train that first")

    before = {"start": score(nlp, component, parts["test"])} if model and pipe.cfg["trained"] else {}
    sample = [make_example(tokenizer, record) for record in parts["train"][:10]]
    if encoder:
        plan = starts.from_encoder(nlp, component, sample, str(encoder), bool(freeze_encoder))
    elif from_scratch:
        words = split_words(dict.fromkeys(record["text"] for record in parts["train"]), tokenizer)
        plan = starts.from_scratch(nlp, component, sample, words)
    else:
        # Keyword labels are too crude to improve an encoder that has learnt from real ones.
        frozen = parts["train"][0].get("by_keyword") if freeze_encoder is None else freeze_encoder
        plan = starts.from_weights(nlp, component, sample, frozen)
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    # An output folder that cannot be written fails now, and not after training.
    TemporaryDirectory(dir=folder.resolve().parent).cleanup()
    step = fit(nlp, component, parts, plan, steps, log.show)
    save(nlp, folder)

    scores = {"yours": score(nlp, component, parts["test"]), **before}
    if component in DEFAULT_PIPES and nlp.vocab.lang in LANGUAGES:
        scores["shipped"] = score(load(nlp.vocab.lang), component, parts["test"])
    description, baseline = BASELINES.get(component, (None, None))
    if baseline:
        scores["baseline"] = score(nlp, component, parts["test"], baseline(parts["train"]))
    return Report(component, folder, texts, dict(log.skipped), step, scores, description)


def _whole_pipeline(model: Location | None, lang: str | None, component: str) -> Language:
    nlp = add_pipes(load(str(model or lang or "ja")))
    if lang and lang != nlp.vocab.lang:
        raise InputError(f"{model} is a pipeline for {nlp.vocab.lang!r}, not for {lang!r}")
    if component not in nlp.pipe_factories.values() and nlp.has_factory(component):
        with suppress(ValueError):  # a component that needs settings is no head
            nlp.add_pipe(component, config={} if nlp.vocab.lang in LANGUAGES else {"pretrained": None})
    heads = [nlp.pipe_factories[name] for name, pipe in nlp.components if isinstance(pipe, HeadPipe)]
    if component not in heads:
        raise InputError(f"cannot train {component!r}; choose one of {', '.join(heads)}, or a package's head")
    # Weights load on first use, and missing ones should not come to light when the result is saved.
    for _, pipe in nlp.components:
        if isinstance(pipe, HeadPipe):
            pipe.load_pretrained()
    return nlp
