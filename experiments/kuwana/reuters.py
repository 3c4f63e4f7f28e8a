"""The economic stories of Reuters-21578, with keyword labels, folds and similarities (Kuwana §3.2)."""

import html
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from sklearn.model_selection import StratifiedKFold

from experiments.kuwana.folds import KEYWORDS, Story
from finspacy.epu.terms import plain
from finspacy.training.own.news import centroid_similarity, keyword_pattern, text_directions

KEYWORD = keyword_pattern("en", KEYWORDS)
ECONOMY = re.compile(r"\beconom(?:ic|y)\b", re.IGNORECASE)
SIGN_OFF = re.compile(r"\s*(?:reuter)?\s*\x03?\s*$", re.IGNORECASE)
OPENING, CONTEXT = 100, 40  # characters that a reissued story shares with the first version


def _element(name: str, story: str) -> str:
    found = re.search(f"<{name}>(.*?)</{name}>", story, re.DOTALL)
    return " ".join(html.unescape(found[1]).split()) if found else ""


def _economic_texts(corpus: Path) -> Iterator[str]:
    """Stories with an economic topic or term. Reissues go, or a test story would be trained on."""
    seen = set[str]()
    for path in sorted(corpus.glob("*.sgm")):
        for story in path.read_text("latin-1").split("</REUTERS>"):
            text = SIGN_OFF.sub("", _element("BODY", story))
            if text and (_element("TOPICS", story) or ECONOMY.search(text)):
                around = (
                    text[max(0, k.start() - CONTEXT) : k.end() + CONTEXT] for k in KEYWORD.finditer(text)
                )
                marks = {plain(mark) for mark in (_element("TITLE", story), text[:OPENING], *around) if mark}
                if not marks & seen:
                    yield text
                seen |= marks


def prepare(corpus: Path, folds: int) -> list[Story]:
    """In random order."""
    texts = list(_economic_texts(corpus))
    if not texts:
        raise SystemExit(f"{corpus} has no stories; run spacy project assets, and then the unpack command")
    random.Random(0).shuffle(texts)
    deleted = [" ".join(KEYWORD.sub("", text).split()) for text in texts]
    positive = np.array([text != rest for text, rest in zip(texts, deleted, strict=True)])
    directions = text_directions(deleted, spacy.blank("en"))
    homes, similarities = np.zeros(len(texts), int), np.zeros((len(texts), folds))
    for fold, (train, test) in enumerate(StratifiedKFold(folds).split(texts, positive)):
        homes[test] = fold
        # The test positives have no say in which negatives are trained on.
        similarities[:, fold] = centroid_similarity(directions, directions[train[positive[train]]])
    return [
        Story(deleted[i], texts[i] if positive[i] else None, int(homes[i]), similarities[i].round(5).tolist())
        for i in range(len(texts))
    ]
