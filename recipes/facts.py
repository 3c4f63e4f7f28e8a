"""The `facts` step: more training for the head of fin_facts, on the finished encoder.

Joint training reads each labelled fact only a few times, which is too few for themes and the rarer metrics.
With the encoder's vectors computed once, a reading here costs a fraction of one there.
"""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import torch
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from spacy.util import fix_random_seed
from torch import Tensor

from finspacy.annotations import Record, find_sentences
from finspacy.ml.layout import Layout
from finspacy.ml.weights import save_half
from finspacy.training.records import read_records

# How often a set is read in an epoch, if not once.
MIX = {
    "report_drivers": 2,
    "written_drivers": 2,
    "written_facts": 2,
    "written_news": 0.7,
    "written_research": 0.7,
    "facts_from_tables": 0.2,
    "facts_from_chabsa": 0.15,
    "no_facts": 0.25,
    "long_reports": 0,
}
TOKENS_PER_BATCH = 2_000
RATE, WEIGHT_DECAY, DROPOUT = 3e-3, 0.05, 0.2


class Encoded(NamedTuple):
    record: Record
    doc: Doc
    rows: Tensor  # [token, width], in half precision


def refine_facts(pipeline: Path, train: Path, weights: Path, epochs: int = 15) -> None:
    """Train on the sets in the folder TRAIN, and replace the head in both PIPELINE and WEIGHTS."""
    fix_random_seed(0)
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe("fin_facts")
    sets = {
        path.stem: list(_encoded(nlp, path))
        for path in sorted(train.glob("*.jsonl"))
        if MIX.get(path.stem, 1)
    }
    batches = [batch for _ in range(epochs) for batch in _epoch(sets)]
    head = pipe.head.train()
    head.dropout.p = DROPOUT
    optimizer = torch.optim.AdamW(head.parameters(), RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    steps = max(len(batches), 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda n: min(10 * (n + 1) / steps, 1 - n / steps)
    )
    for batch in batches:
        records, docs, rows = zip(*batch, strict=True)
        pipe.loss(torch.cat(rows).float(), Layout(docs), list(records)).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    save_half(head.eval(), weights / "fin_facts.safetensors")
    nlp.to_disk(pipeline)


def _encoded(nlp: Any, path: Path) -> Iterator[Encoded]:
    pipe = nlp.get_pipe("fin_facts")
    records = [record for record in read_records(path) if any(key in record for key in pipe.label_keys)]
    pairs = [(record, doc) for record in records if find_sentences(doc := nlp.make_doc(record["text"]))]
    for some in spacy.util.minibatch(pairs, 64):
        with torch.no_grad():
            rows = pipe.model.predict([doc for _, doc in some]).half()
        for (record, doc), own in zip(some, rows.split([len(doc) for _, doc in some]), strict=True):
            yield Encoded(record, doc, own)


def _epoch(sets: dict[str, list[Encoded]]) -> Iterable[list[Encoded]]:
    chosen = [
        example
        for name, examples in sets.items()
        for example in examples
        for _ in range(int(MIX.get(name, 1) + random.random()))
    ]
    random.shuffle(chosen)
    return minibatch_by_words(chosen, TOKENS_PER_BATCH, get_length=lambda example: len(example.doc))
