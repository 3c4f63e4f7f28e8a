"""`train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import finspacy
from finspacy.cli.options import GpuId, Inputs, Model
from finspacy.cli.output import say
from finspacy.errors import InputError
from finspacy.training.own.negatives import DEFAULT_WAY, WAYS


def _data(*names: str, metavar: str | None = "NAME", help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Data")


def train(
    component: Annotated[str, Argument(help="The component to train, such as fin_salience or fin_causal.")],
    inputs: Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="A new folder for the pipeline.")
    ],
    lang: Annotated[
        str | None, Option(metavar="ja|en", help="The language.", show_default="ja, or the model's")
    ] = None,
    model: Model = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from random weights, and word2vec of your text.")
    ] = False,
    encoder: Annotated[
        str | None, Option(metavar="NAME_OR_FOLDER", help="Train on this Hugging Face encoder.")
    ] = None,
    freeze_encoder: Annotated[
        bool | None,
        Option(
            "--freeze-encoder/--tune-encoder", help="Train only the head.", show_default="for keyword labels"
        ),
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Batches to train on.", show_default="by size")] = None,
    gpu_id: GpuId = -1,
    text_column: Annotated[str | None, _data(help="The column or JSON key of the text.")] = None,
    stance_column: Annotated[str | None, _data(help="That of the stance.")] = None,
    key_column: Annotated[str | None, _data(help="That of the key sentence: a quote, or its number.")] = None,
    stance: Annotated[
        list[str] | None,
        _data(metavar="VALUE=SIDE", help="What a stance means, as in A=positive. Repeat it."),
    ] = None,
    keyword: Annotated[
        list[str] | None, _data(metavar="WORD", help="For unlabelled news: in place of the EPU's. Repeat it.")
    ] = None,
    negatives: Annotated[
        Literal[WAYS],  # type: ignore[valid-type]
        _data(
            metavar="WAY",
            help=f"For unlabelled news: which sentences without a keyword to train on: {', '.join(WAYS)}.",
        ),
    ] = DEFAULT_WAY,
    encoding: Annotated[str | None, _data(help="Such as cp932; by default it is detected.")] = None,
) -> None:
    """Train one component on your own data, and save a whole pipeline for --model."""
    if wrong := [pair for pair in stance or () if "=" not in pair]:
        raise InputError(f"--stance takes VALUE=SIDE, as in A=positive, not {wrong[0]!r}")
    if gpu_id >= 0:
        from finspacy.batch.analyser import use_gpu

        use_gpu(gpu_id)
    report = finspacy.train(
        component,
        inputs,
        output,
        lang=lang,
        model=model,
        from_scratch=from_scratch,
        encoder=encoder,
        freeze_encoder=freeze_encoder,
        steps=steps,
        text_column=text_column,
        stance_column=stance_column,
        key_column=key_column,
        stances=dict(pair.rsplit("=", 1) for pair in stance or ()),
        keywords=keyword or (),
        negatives=negatives,
        encoding=encoding,
        progress=say,
    )
    print(report)
