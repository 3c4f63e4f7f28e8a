"""The `topics` step: fits what fin_uncertainty says a sentence is uncertain about, on the finished encoder.

Only about a thousand sentences have topics, so joint training reads them too seldom. How uncertain a
sentence is does not change here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from finspacy.annotations import TOPICS, targets
from finspacy.ml.layout import Layout
from finspacy.ml.weights import save_half
from finspacy.pipeline.arrays import sentence_targets
from finspacy.training.records import read_records

ITERATIONS = 100
WORD_PENALTY, SENTENCE_PENALTY = 3e-4, 2e-2  # L2


def fit_topics(pipeline: Path, train: Path, weights: Path) -> None:
    """Fit on the sets in the folder TRAIN, and replace the head in both PIPELINE and WEIGHTS."""
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe("fin_uncertainty")
    if not (examples := list(_labelled_sentences(nlp, train))):
        print(f"No sentence in {train} has a topic, so the head is left as it is.")
        return
    head, (vectors, words, labels) = pipe.head.eval(), zip(*examples, strict=True)
    sentences, rows, wanted = torch.stack(vectors), torch.cat(words), torch.stack(labels)
    lengths = np.array([len(own) for own in words])
    parameters = [
        torch.nn.init.zeros_(p) for layer in (head.topics, head.topic_words) for p in layer.parameters()
    ]
    optimizer = torch.optim.LBFGS(parameters, max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        logits = head.topic_logits(sentences, head.topic_words(rows), lengths)
        loss = len(TOPICS) * binary_cross_entropy_with_logits(logits, wanted)
        loss = loss + WORD_PENALTY * head.topic_words.weight.square().sum()
        loss = loss + SENTENCE_PENALTY * head.topics.weight.square().sum()
        loss.backward()
        return loss

    optimizer.step(objective)
    head.knows_topics.fill_(True)
    save_half(head, weights / "fin_uncertainty.safetensors")
    nlp.to_disk(pipeline)


def _labelled_sentences(nlp: Any, train: Path) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Each uncertain sentence's vector [width], its words' vectors [token, width], and its topics [topic]."""
    pipe = nlp.get_pipe("fin_uncertainty")
    for record in (record for path in sorted(train.glob("*.jsonl")) for record in read_records(path)):
        if "topics" in record and (record["topics"] or record.get("uncertain")):
            layout = Layout([doc := nlp.make_doc(record["text"])])
            with torch.no_grad():
                rows = pipe.model.predict([doc])
                vectors = pipe.head.eval().sentences(rows, layout)
            labels = sentence_targets(layout, [record], targets.topics, len(TOPICS))
            for n in np.flatnonzero(~np.isnan(labels[:, 0])):
                words = rows[layout.starts[n] : layout.starts[n] + layout.lengths[n]]
                yield vectors[n].clone(), words.clone(), torch.tensor(labels[n], dtype=torch.float32)
