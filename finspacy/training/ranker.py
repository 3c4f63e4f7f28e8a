"""The `ranker` step: learns which of a filing's pairs, as our own pipeline finds them, explains a reason."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from finspacy.annotations import RELATION_ROLES
from finspacy.evidence.matching import Matches, match
from finspacy.evidence.pairs import Pair, Source
from finspacy.evidence.ranking import WEIGHTS, Ranker, reader_for
from finspacy.evidence.search import plain_query
from finspacy.loading import load
from finspacy.ml.layers import group_log_softmax, group_sum, groups_of
from finspacy.ml.weights import save_half
from finspacy.scorers import agree
from finspacy.training.records import Record, read_records
from recipes.corpora.sources import Corpora

EPOCHS = 10
QUERIES_A_BATCH = 16
MOST_WORDS = 16


class Question(NamedTuple):
    matches: Matches
    right: np.ndarray


def labelled_reasons(
    corpora: Corpora, lang: str, split: str
) -> Iterator[tuple[Record, str, list[list[int]]]]:
    """A filing, a reason, and the causes in the filing that explain it."""
    every = [
        record for records in corpora.labelled.values() for record in records if record["split"] == split
    ]
    filings = {record["id"]: record for record in every if "relations" in record}
    for note in every:
        for forecast in note["forecasts"] if note.get("filing") in filings else ():
            if forecast["reason"]:
                yield filings[note["filing"]], note["text"][slice(*forecast["reason"])], forecast["evidence"]
    for row in read_records(corpora.assets / "labels" / "reasons" / f"{lang}.jsonl"):
        if filing := filings.get(row["filing"]):
            yield filing, row["reason"], [filing["relations"][i]["cause"] for i in row["relations"]]


def questions(nlp: Language, weights: Path, corpora: Corpora, split: str) -> Iterator[Question]:
    reader = reader_for(nlp.vocab.lang, str(weights))
    filings, reasons = {}, defaultdict(list)
    for filing, reason, causes in labelled_reasons(corpora, nlp.vocab.lang, split):
        filings[filing["id"]] = filing
        reasons[filing["id"]].append((plain_query(reason, nlp.vocab.lang), causes))
    for id_, filing in filings.items():
        text = filing["text"]
        line = nlp(text)._.fin.to_dict()
        sentences = [(sentence["start"], sentence["end"]) for sentence in line["sentences"]]
        source = Source(nlp.vocab.lang, id_, text, sentences, None, None, None, {})
        pairs = [Pair.of_relation(source, relation) for relation in line["relations"]]
        # Where the pipeline finds nothing, the labelled pairs still teach.
        pairs = pairs or [Pair.of(source, [*map(r.get, RELATION_ROLES)], 1.0) for r in filing["relations"]]
        for reason, causes in reasons[id_]:
            # A search of all companies sees only a few pairs of each document.
            few = split == "train" and random.random() < 0.15
            pool = random.sample(pairs, min(len(pairs), random.randint(1, 5))) if few else pairs
            if pool and (matches := match(reader, reason, pool)):
                yield Question(matches, np.array([any(agree(p.cause, c) for c in causes) for p in pool]))


def _loss(scorer: torch.nn.Module, batch: list[Question]) -> torch.Tensor:
    by_word = [torch.from_numpy(question.matches.by_word[:, :MOST_WORDS]) for question in batch]
    longest = max(words.shape[1] for words in by_word)
    present = torch.cat(
        [(torch.arange(longest) < words.shape[1]).expand(len(words), -1) for words in by_word]
    )
    padded = torch.cat([pad(words, (0, 0, 0, longest - words.shape[1])) for words in by_word])
    logits = scorer(padded, torch.from_numpy(np.concatenate([q.matches.by_pair for q in batch])), present)
    right = torch.from_numpy(np.concatenate([question.right for question in batch])).float()
    groups = torch.from_numpy(groups_of(np.array([len(question.right) for question in batch])))
    on_right = group_sum(group_log_softmax(logits, groups, len(batch)).exp() * right, groups, len(batch))
    # The first term orders a query's pairs; the second makes a score a chance, so that it can abstain.
    ordering = -on_right[on_right > 0].log().sum()
    return (ordering + binary_cross_entropy_with_logits(logits, right, reduction="sum")) / len(batch)


def fit(examples: list[Question]) -> Ranker:
    ranker = Ranker()
    steps = EPOCHS * -(-len(examples) // QUERIES_A_BATCH)
    for scorer in ranker.members:
        _loss(scorer, examples[:1])
        optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps, pct_start=0.1)
        for _ in range(EPOCHS):
            random.shuffle(examples)
            for first in range(0, len(examples), QUERIES_A_BATCH):
                optimizer.zero_grad()
                _loss(scorer, examples[first : first + QUERIES_A_BATCH]).backward()
                optimizer.step()
                schedule.step()
    return ranker.eval()


def train_ranker(assets: Path, folder: Path) -> None:
    """Add the ranker to FOLDER/weights, which the `assemble` step wrote."""
    random.seed(0)
    torch.manual_seed(0)
    nlp = load(folder / "pipeline", only=["fin_clues", "fin_causal"])
    examples = list(questions(nlp, folder / "weights", Corpora(assets, nlp.vocab.lang), "train"))
    save_half(fit(examples), folder / "weights" / f"{WEIGHTS}.safetensors")
