"""Times a transformer pipeline against stock spacy-transformers, with the same weights and text.

python benchmarks/transformer.py PIPELINE LABELS.jsonl... [--gpu-id 0] [--rounds 3]
"""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import spacy
import srsly
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy_transformers.layers.trfs2arrays import trfs2arrays
from thinc.api import reduce_mean, xp2torch

from finspacy.scorers import score_causal, score_forecasts
from finspacy.training.records import make_example


def stock_component(nlp: Language) -> Any:
    """The `transformer` component with its default settings, holding our tuned weights."""
    stock = nlp.create_pipe("transformer")
    source = nlp.get_pipe("fin_transformer").model.source
    stock.model.attrs["set_transformer"](stock.model, source.layers[0].shims[0]._hfmodel)
    return stock


def read_through(stock: Any, ours: Any) -> None:
    """Feed the heads from the stock component. Pooling once, and not for each head, is in its favour."""
    pool = trfs2arrays(reduce_mean(), 1.0)

    def predict(docs: list[Doc]) -> list[Any]:
        pooled = pool.predict([doc._.trf_data for doc in stock.pipe(docs)])
        rows = xp2torch(pool.ops.xp.concatenate(pooled))
        return ours.model.by_doc(ours.model.with_marks(rows, ours.model.windows(docs)), docs)

    ours.predict = predict


def timed(run: Callable[[Iterable], Iterable[Doc]], inputs: list, gpu: bool) -> tuple[float, list[Doc]]:
    clock = time.perf_counter if gpu else time.process_time
    start = clock()
    docs = list(run(inputs))
    if gpu:
        torch.cuda.synchronize()
    return clock() - start, docs


def main(pipeline: Path, labels: list[Path], gpu_id: int = -1, rounds: int = 1) -> None:
    gpu = gpu_id >= 0 and spacy.require_gpu(gpu_id)
    records: list[Any] = [record for path in labels for record in srsly.read_jsonl(path)]
    texts = [record["text"] for record in records]
    characters = sum(map(len, texts))
    print(f"{len(texts)} documents, {characters} characters; characters a {'' if gpu else 'CPU-'}second")
    print("| | Encoder alone | Pipeline | pair_f1 | reason_f1 |")
    nlp = spacy.load(pipeline)
    encoder: Any = nlp.get_pipe("fin_transformer")
    for variant, precision in (("auto", "auto"), ("float32", "float32"), ("stock", "float32")):
        encoder.model.precision = precision
        if variant == "stock":
            read_through(stock := stock_component(nlp), encoder)
            encoder = stock
        list(nlp.pipe(texts[-8:]))
        alone = min(timed(encoder.pipe, [nlp.make_doc(t) for t in texts], gpu)[0] for _ in range(rounds))
        whole, docs = min((timed(nlp.pipe, texts, gpu) for _ in range(rounds)), key=lambda run: run[0])
        examples = [
            Example(doc, make_example(nlp, r).reference) for doc, r in zip(docs, records, strict=True)
        ]
        scores = score_causal(examples) | score_forecasts(examples)
        shown = " | ".join(f"{scores[name] or float('nan'):.4f}" for name in ("pair_f1", "reason_f1"))
        print(f"| {variant} | {characters / alone:,.0f} | {characters / whole:,.0f} | {shown} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
