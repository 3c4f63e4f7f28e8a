"""The loss of fin_facts. Labels may be partial: whatever they leave out teaches nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from finspacy.annotations import Labels
from finspacy.annotations.facts import DRIVER_LABELS, FACT_LABELS
from finspacy.errors import InputError
from finspacy.ml.facts import (
    DRIVER_COLUMNS,
    ENDS,
    ENDS_STATEMENT,
    FACT_COLUMNS,
    IMPOSSIBLE,
    INSIDE,
    LONGEST_SPAN,
    TAGGED,
    FactsHead,
    Scores,
    start_logits,
)
from finspacy.ml.facts_pairs import (
    CHANGE,
    DRIVER,
    NONE,
    PREVIOUS,
    SCOPE,
    SLOTS,
    UNNAMED_PART,
    VALUE,
    Mentions,
    Pairs,
)
from finspacy.ml.heads import flag_loss
from finspacy.ml.layers import ranges
from finspacy.ml.layout import Layout
from finspacy.pipeline.arrays import probabilities
from finspacy.pipeline.facts_mentions import Texts, tagged_spans

AMOUNT_ROLES = {"value": VALUE, "change": CHANGE, "previous": PREVIOUS}
LABEL_KEYS = {"items": "facts", "scopes": "scopes", "drivers": "drivers"}
INSIDE_WEIGHT = 0.25  # a span has many tokens, each of which adds to the loss
UNKNOWN = -100


class Labelled(NamedTuple):
    start: int  # in the batch's tokens
    end: int
    doc: int
    number: int  # in its Doc's list
    label: Mapping[str, Any]


def facts_loss(head: FactsHead, rows: Tensor, layout: Layout, labels: Sequence[Labels]) -> Tensor:
    tokens, tag_logits = head.tag(rows, layout)
    texts, tags = Texts(layout), probabilities(tag_logits.detach())
    gold: Any = labels
    facts = _located(layout, [doc.get("facts", ()) for doc in gold], "item")
    drivers = _located(layout, [doc.get("drivers", ()) for doc in gold], "span")
    scopes = _located(layout, [[{"span": span} for span in _scopes(doc)] for doc in gold], "span")
    spans = {"items": _spans(facts), "scopes": _spans(scopes), "drivers": _spans(drivers)}
    ends = np.array([_statement_end(layout, fact) for fact in facts], dtype=np.int64)
    targets = _tag_targets(layout, gold, spans, ends)
    inside = np.isin(np.arange(targets.shape[1]), range(INSIDE, INSIDE + len(TAGGED)))
    loss = (
        flag_loss(tag_logits, np.where(inside, np.nan, targets))
        + INSIDE_WEIGHT * flag_loss(tag_logits, np.where(inside, targets, np.nan))
        + _start_loss(tag_logits, layout, spans)
    )
    if not facts and not drivers:
        return loss
    # The model's own scopes join the labelled ones, so that it learns to pass over its false alarms.
    found = tagged_spans(tag_logits.detach(), tags, layout)["scopes"].spans
    covered = np.zeros(len(rows) + 1, dtype=np.int64)
    covered[1 + ranges(spans["scopes"][:, 0], np.diff(spans["scopes"]).ravel())] = 1
    found = found[np.diff(covered.cumsum()[found]).ravel() == 0]
    if len(found) > len(layout.starts):  # an untrained tagger
        found = found[:0]
    candidates = np.unique(np.concatenate([spans["scopes"], found]), axis=0)
    ends = np.where(ends == UNKNOWN, texts.statement_ends(tags, spans["items"][:, 1] - 1), ends)
    mentions = texts.mentions(spans["items"], ends, candidates, spans["drivers"])
    scores: Scores = head(tokens, layout, mentions)
    right = torch.as_tensor(_right_links(texts, mentions, scores.pairs, facts), device=rows.device)
    # Several candidates may be right, as when a segment is named twice.
    likelihoods = scores.links.log_softmax(2).masked_fill(~right, IMPOSSIBLE).logsumexp(2)
    return (
        loss
        - likelihoods[right.any(2)].sum()
        + flag_loss(scores.links[:, DRIVER, SLOTS["drivers"]], _driver_links(scores.pairs, facts, drivers))
        + _label_loss(scores.facts, facts, FACT_LABELS, FACT_COLUMNS)
        + _label_loss(scores.drivers, drivers, DRIVER_LABELS, DRIVER_COLUMNS)
    )


def _scopes(labels: Mapping[str, Any]) -> list[Any]:
    named = [fact["scope"] for fact in labels.get("facts", ()) if fact.get("scope") not in (None, "part")]
    return [*labels.get("scopes", ()), *named]


def _located(layout: Layout, labels: Sequence[Sequence[Mapping[str, Any]]], key: str) -> list[Labelled]:
    """In order. Of those that start at the same token, the first stays."""
    by_start: dict[int, Labelled] = {}
    for doc, rows in enumerate(labels):
        if numbers := [number for number, row in enumerate(rows) if row.get(key)]:
            for number, (start, end) in zip(
                numbers, layout.rows(doc, [rows[n][key] for n in numbers]).tolist(), strict=True
            ):
                if start < end and layout.in_sentence[start]:
                    by_start.setdefault(start, Labelled(start, end, doc, number, rows[number]))
    return [by_start[start] for start in sorted(by_start)]


def _spans(labelled: Sequence[Labelled]) -> np.ndarray:
    return np.array([row[:2] for row in labelled], dtype=np.int64).reshape(-1, 2)


def _statement_end(layout: Layout, fact: Labelled) -> int:
    span = fact.label.get("span")
    return max(int(layout.rows(fact.doc, [span])[0, 1]), fact.end) if span else UNKNOWN


def _tag_targets(
    layout: Layout, labels: Sequence[Mapping[str, Any]], spans: dict[str, np.ndarray], ends: np.ndarray
) -> np.ndarray:
    """[token, tag], with NaN where nothing is known."""
    targets = np.full((len(layout.token_sentences), ENDS_STATEMENT + 1), np.nan, dtype=np.float32)
    for kind, name in enumerate(TAGGED):
        key = LABEL_KEYS[name]
        is_complete = np.array([key in doc and key not in doc.get("incomplete", ()) for doc in labels])
        known = is_complete.repeat(layout.doc_lengths)
        starts, stops = spans[name].T
        inside = ranges(starts, stops - starts)
        known[inside] = True
        targets[known, INSIDE + kind] = targets[known, ENDS + kind] = 0
        targets[inside, INSIDE + kind] = targets[stops - 1, ENDS + kind] = 1
    # A statement's end is only ever looked for from its item on.
    known = ends != UNKNOWN
    lasts = spans["items"][known, 1] - 1
    targets[ranges(lasts, ends[known] - lasts), ENDS_STATEMENT] = 0
    targets[ends[known] - 1, ENDS_STATEMENT] = 1
    targets[layout.is_space | ~layout.in_sentence] = np.nan
    return targets


def _start_loss(tag_logits: Tensor, layout: Layout, spans: dict[str, np.ndarray]) -> Tensor:
    starts, ends = np.concatenate([spans[name] for name in TAGGED]).T
    kinds = np.repeat(np.arange(len(TAGGED)), [len(spans[name]) for name in TAGGED])
    sentences = layout.token_sentences
    fits = (
        (ends - starts <= LONGEST_SPAN)
        & layout.can_bound_span[starts]
        & (sentences[starts] == sentences[ends - 1])
    )
    logits = start_logits(tag_logits, layout, ends[fits] - 1, kinds[fits])
    return cross_entropy(
        logits, torch.as_tensor((ends - 1 - starts)[fits], device=logits.device), reduction="sum"
    )


def _right_links(texts: Texts, mentions: Mentions, pairs: Pairs, facts: Sequence[Labelled]) -> np.ndarray:
    """[item, role, slot]. No slot is right where the answer is unknown or out of reach."""
    right = np.zeros((len(facts), DRIVER + 1, pairs.present.shape[1]), dtype=bool)
    scopes = texts.characters(mentions.scopes)
    for i, fact in enumerate(facts):
        text, label = texts.texts[fact.doc], fact.label
        members = {
            kind: [(slot, pairs.members[i, slot]) for slot in SLOTS[kind][pairs.present[i, SLOTS[kind]]]]
            for kind in ("amounts", "scopes")
        }
        for key, role in AMOUNT_ROLES.items():
            if bounds := label.get(key):
                for slot, member in members["amounts"]:
                    amount = texts.amounts[member]
                    right[i, role, slot] = amount.start < bounds[1] and bounds[0] < amount.end
            # A value that is no amount, such as a rating, counts as none.
            right[i, role, NONE] = key in label and not right[i, role].any()
        if (scope := label.get("scope")) == "part":
            right[i, SCOPE, [UNNAMED_PART, *(slot for slot, _ in members["scopes"])]] = True
        elif scope:
            for slot, member in members["scopes"]:
                start, end = scopes[member]
                overlaps = start < scope[1] and scope[0] < end
                right[i, SCOPE, slot] = overlaps or text[start:end] == text[scope[0] : scope[1]]
            right[i, SCOPE, UNNAMED_PART] = not right[i, SCOPE].any()
        elif "scope" in label:
            right[i, SCOPE, NONE] = True
    return right


def _driver_links(pairs: Pairs, facts: Sequence[Labelled], drivers: Sequence[Labelled]) -> np.ndarray:
    """[item, driver slot]: whether that driver explains the fact."""
    members = pairs.members[:, SLOTS["drivers"]]
    targets = np.full(members.shape, np.nan)
    for i, slot in zip(*pairs.present[:, SLOTS["drivers"]].nonzero(), strict=True):
        if (explained := drivers[members[i, slot]].label.get("facts")) is not None:
            targets[i, slot] = facts[i].number in explained
    return targets


def _label_loss(
    logits: Tensor, rows: Sequence[Labelled], choices: dict[str, tuple], columns: dict[str, slice]
) -> Tensor:
    loss = logits.new_zeros(())
    for name, values in choices.items():
        if wrong := [row.label[name] for row in rows if row.label.get(name, values[0]) not in values]:
            allowed = ", ".join(str(value) for value in values if value)
            raise InputError(f"{wrong[0]!r} is no {name} that fin_facts can learn; use one of {allowed}")
        targets = [values.index(row.label[name]) if name in row.label else UNKNOWN for row in rows]
        loss = loss + cross_entropy(
            logits[:, columns[name]],
            torch.as_tensor(targets, dtype=torch.int64, device=logits.device),
            ignore_index=UNKNOWN,
            reduction="sum",
        )
    return loss
