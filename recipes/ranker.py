"""The `ranker` step: learns which of a filing's pairs, as our own pipeline finds them, explains a reason."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from finspacy.annotations import Bounds, Record
from finspacy.evidence.findings import pairs_of
from finspacy.evidence.matching import Matches, match
from finspacy.evidence.models import WEIGHTS, Models, pipeline_of
from finspacy.evidence.movement import DOWN, UP
from finspacy.evidence.pairs import Pair
from finspacy.evidence.queries import Query, plain_query
from finspacy.evidence.ranking import Ranker
from finspacy.evidence.store import source_of
from finspacy.ml.layers import group_log_softmax, group_sum, groups_of
from finspacy.ml.weights import save_half
from finspacy.scorers import agree
from finspacy.training.records import read_records
from recipes.corpora.sources import Corpora
from recipes.movements import train_tagger
from recipes.wordings import Wordings

EPOCHS = 10
QUERIES_PER_BATCH = 24
MAX_WORDS = 14
SMALL_FILINGS = 200


class Reason(NamedTuple):
    filing: str  # its text
    text: str
    causes: list[Bounds]  # those that explain it


class Question(NamedTuple):
    matches: Matches
    right: np.ndarray  # [pair]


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


def contrasting_reasons(wordings: Wordings, share: float) -> Iterator[Reason]:
    """Reasons that differ from a sentence only in direction, segment or line item. Notes have few."""
    for _ in range(round(share * SMALL_FILINGS)):
        text, statements = wordings.filing()
        for segment, item, direction, *_ in random.choices(statements, k=4):
            change = random.choice(("nothing", "nothing", "nothing", "direction", "segment", "item"))
            if change == "direction":
                direction = UP + DOWN - direction
            elif change == "segment":
                segment = wordings.pick("things", "segments")
            elif change == "item":
                item = random.choice(list(wordings.sections["items"]))
            fitting = [s for s in statements if s[:3] == (segment, item, direction)]
            # A forecast explains a result only where nothing else does.
            actual = [statement for statement in fitting if not statement.is_forecast]
            if actual or not fitting:
                yield Reason(text, wordings.reason(segment, item, direction), [s.cause for s in actual])


def questions(models: Models, pretrained: str, reasons: list[Reason]) -> Iterator[Question]:
    lang = models.lang
    filings = list(dict.fromkeys(reason.filing for reason in reasons))
    relations: dict[str, list[Pair]] = {}
    for doc in pipeline_of(lang, pretrained, ("fin_clues", "fin_causal", "fin_facts")).pipe(filings):
        line = doc._.fin.to_dict()
        relations[doc.text] = [pair for pair in pairs_of(source_of(line, lang), line) if pair.is_relation]
    analysed = models.nlp.pipe(plain_query(reason.text, lang) for reason in reasons)
    for reason, doc in zip(reasons, analysed, strict=True):
        pool, query = relations[reason.filing], Query.read(models, doc.text, doc._.fin)
        if random.random() < 0.15:  # a search of all companies sees only a few pairs of each document
            pool = random.sample(pool, min(len(pool), random.randint(1, 5)))
        if pool and query.words:
            matches = match(models, query, pool)
            right = [any(agree(pair.cause, cause) for cause in reason.causes) for pair in matches.pairs]
            yield Question(matches, np.array(right))


def _loss(scorer: torch.nn.Module, batch: list[Question]) -> torch.Tensor:
    by_word = [torch.from_numpy(question.matches.by_word[:, :MAX_WORDS]) for question in batch]
    longest = max(words.shape[1] for words in by_word)
    present = torch.cat(
        [(torch.arange(longest) < words.shape[1]).expand(len(words), -1) for words in by_word]
    )
    padded = torch.cat([pad(words, (0, 0, 0, longest - words.shape[1])) for words in by_word])
    logits = scorer(padded, torch.from_numpy(np.concatenate([q.matches.by_pair for q in batch])), present)
    right = torch.from_numpy(np.concatenate([question.right for question in batch])).float()
    groups = torch.from_numpy(groups_of(np.array([len(question.right) for question in batch])))
    on_right = group_sum(group_log_softmax(logits, groups, len(batch)).exp() * right, groups, len(batch))
    # The first term orders a query's pairs; the second makes a score a probability, so that it can abstain.
    ordering = -on_right[on_right > 0].log().sum()
    return (ordering + binary_cross_entropy_with_logits(logits, right, reduction="sum")) / len(batch)


def fit(examples: list[Question]) -> Ranker:
    ranker = Ranker()
    steps = EPOCHS * -(-len(examples) // QUERIES_PER_BATCH)
    for scorer in ranker.members:
        _loss(scorer, examples[:1])
        optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps, pct_start=0.1)
        for _ in range(EPOCHS):
            random.shuffle(examples)
            for first in range(0, len(examples), QUERIES_PER_BATCH):
                optimizer.zero_grad()
                _loss(scorer, examples[first : first + QUERIES_PER_BATCH]).backward()
                optimizer.step()
                schedule.step()
    return ranker.eval()


def train_ranker(assets: Path, lang: str, weights: Path, share: float = 1.0) -> None:
    """Add fin_evidence to WEIGHTS, the folder of the encoder and heads. A small --share makes a short run."""
    random.seed(0)
    torch.manual_seed(0)
    corpora, wordings, models = Corpora(assets, lang), Wordings(assets, lang), Models(lang, str(weights))
    records = (record for records in corpora.labelled.values() for record in records)
    train_tagger(models, wordings, [record for record in records if record["split"] == "train"], share)
    reasons = [
        Reason(f["text"], text, causes) for f, text, causes in labelled_reasons(corpora, lang, "train")
    ]
    models.ranker = fit(
        list(questions(models, str(weights), [*reasons, *contrasting_reasons(wordings, share)]))
    )
    save_half(models, weights / f"{WEIGHTS}.safetensors")
