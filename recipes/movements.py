"""Trains the movement tagger, on phrases put together from wordings and on labelled facts and drivers."""

import random
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from finspacy.annotations import Record
from finspacy.evidence.models import Models
from finspacy.evidence.movement import DOWN, PRICE, STILL, THING, UP, inputs_of
from finspacy.evidence.words import split
from recipes.wordings import Clause, Phrase, Wordings

PHRASES = 50_000
EPOCHS = 3
PHRASES_PER_BATCH = 128
UNKNOWN = -1
DIRECTIONS = {"up": UP, "down": DOWN, "flat": STILL, None: STILL}


def labelled_phrases(models: Models, records: Iterable[Record]) -> Iterator[Phrase]:
    glossary = models.lexicon.glossary
    for record in records:
        text, facts = record["text"], record.get("facts", ())
        for fact in facts:
            if "span" not in fact or "direction" not in fact:
                continue
            start, end = (0, len(text)) if record.get("kind") == "query" else fact["span"]
            is_alone = sum(start <= other["item"][0] < end for other in facts) == 1
            first, last = fact["span"] if is_alone else fact["item"]
            clause = Clause(
                (first - start, last - start), DIRECTIONS[fact["direction"]], fact["metric"] == "cost", None
            )
            yield Phrase(text[start:end], [clause])
        for driver in record.get("drivers", ()):
            # The sign of a cost says how it moved. Other drivers may help by rising or by falling.
            if driver.get("theme") == "input_costs" and "sign" in driver:
                phrase, direction = text[slice(*driver["span"])], UP if driver["sign"] == "hurt" else DOWN
                named = [word for word in split(phrase, models.lang) if glossary.concept(word.text)]
                yield Phrase(
                    phrase, [Clause((word.start, word.end), direction, True, None) for word in named]
                )


def _example(models: Models, phrase: Phrase) -> tuple[np.ndarray, np.ndarray]:
    """The words' entries [word], and their direction, thing and price labels [word, 3]."""
    words = split(phrase.text, models.lang)
    labels = np.full((len(words), 3), UNKNOWN)
    for clause in phrase.clauses:
        for row, word in zip(labels, words, strict=True):
            if clause.span[0] <= word.start < clause.span[1]:
                row[0] = clause.direction
                if clause.things and word.is_content:
                    row[1] = any(word.start < end and start < word.end for start, end in clause.things)
                if clause.is_price is not None:
                    row[2] = clause.is_price
    return models.lexicon.entries(word.text for word in words), labels


def train_tagger(models: Models, wordings: Wordings, records: Iterable[Record], share: float) -> None:
    phrases = [wordings.phrase() for _ in range(round(share * PHRASES))] + 2 * list(
        labelled_phrases(models, records)
    )
    examples = [example for phrase in phrases if len((example := _example(models, phrase))[0])]
    tagger = models.tagger.train()
    optimizer = torch.optim.AdamW(tagger.parameters(), weight_decay=0.05)
    steps = EPOCHS * -(-len(examples) // PHRASES_PER_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.2e-2, total_steps=steps, pct_start=0.1)
    for _ in range(EPOCHS):
        random.shuffle(examples)
        for first in range(0, len(examples), PHRASES_PER_BATCH):
            entries, labels = zip(*examples[first : first + PHRASES_PER_BATCH], strict=True)
            inputs = inputs_of(models.lexicon, np.frombuffer(b"".join(entries), entries[0].dtype))
            logits = tagger(*inputs, np.array([len(rows) for rows in labels]))
            targets = torch.from_numpy(np.concatenate(labels))
            loss = cross_entropy(logits[:, :THING], targets[:, 0], ignore_index=UNKNOWN, label_smoothing=0.03)
            for output, column in ((THING, 1), (PRICE, 2)):
                known = targets[:, column] != UNKNOWN
                loss += (
                    binary_cross_entropy_with_logits(logits[known, output], targets[known, column].float())
                    / 2
                )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    tagger.eval()
