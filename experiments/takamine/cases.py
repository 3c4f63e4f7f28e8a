"""The cases of table 2: each から, により or で of a labelled text, and balanced draws of them."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.tokens import Doc, Span

from finspacy.annotations import find_sentences
from finspacy.errors import InputError
from finspacy.loading import blank
from finspacy.scorers import Bounds, overlap
from finspacy.training.records import read_records
from recipes.corpora.sources import Corpora

# ので is another clue, and である is never one.
CLUES = {"から": "から", "によって・により": "により|によって", "で": "(?<!の)で(?!あ[るりっろれ])"}
DE_TAGS = (
    "助詞-格助詞",
    "助動詞",
)  # not the ending of 進んで; Sudachi often takes a causal で for the copula
SPLITS = ("train", "dev", "test")
FOLDS = ("test", "dev", "train", "train")  # the paper's 2:1:1
LIKE_WORDING = 8  # characters on each side of a clue
CONNECTIVE = re.compile(r"^(T\d+)\tConnective (\d+) (\d+)\t", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    clue: str
    text: str
    bounds: tuple[int, int]
    causal: bool
    span: Span = field(repr=False, compare=False)
    sentence: Span = field(repr=False, compare=False)

    def window(self, reach: int) -> tuple[str, str, str]:
        """The characters of its sentence before the clue, the clue, and those after it."""
        start, end = self.bounds
        first = max(self.sentence.start_char, start - reach)
        last = min(self.sentence.end_char, end + reach)
        return self.text[first:start], self.text[start:end], self.text[end:last]


Splits = dict[str, list[Case]]


def cases_in(doc: Doc, text: str, causal: Sequence[Bounds]) -> Iterator[Case]:
    for sentence in find_sentences(doc):
        for clue, pattern in CLUES.items():
            for found in re.compile(pattern).finditer(text, sentence.start_char, sentence.end_char):
                span = doc.char_span(*found.span())
                if span is not None and (clue != "で" or span[0].tag_ in DE_TAGS):
                    is_causal = any(overlap(found.span(), bounds) for bounds in causal)
                    yield Case(clue, text, found.span(), is_causal, span, sentence)


def our_cases(corpora: Corpora) -> Splits:
    """From the texts whose relations are labelled, and from those where single clues are."""
    tokenizer = blank("ja")
    splits: Splits = {split: [] for split in SPLITS}
    for record in (r for records in corpora.labelled.values() for r in records if "relations" in r):
        clues = [relation["clue"] for relation in record["relations"]]
        splits[record["split"]] += cases_in(tokenizer(record["text"]), record["text"], clues)
    path = corpora.assets / "labels" / "clues" / "ja.jsonl"
    for record in read_records(path):
        text = corpora.with_text(record, path)["text"]
        found = cases_in(tokenizer(text), text, record["causal"])
        splits[record["split"]] += [c for c in found if list(c.bounds) in record["causal"] + record["other"]]
    # A few short survey comments recur word for word.
    trained = {case.text for case in splits["train"]}
    return {s: [c for c in cases if s == "train" or c.text not in trained] for s, cases in splits.items()}


def recall_notices(assets: Path) -> tuple[list[list[Case]], list[str]]:
    """The cases of each notice that repeats no earlier one's wording; and the notices that have no case."""
    paths = sorted(assets.glob("corpora/car_recall_causality/causal_relationship/*/*.ann"))
    if not paths:
        raise InputError("no car_recall_causality; run `spacy project assets --extra`, then `unpack`")
    tokenizer = blank("ja")
    notices, others = [], []
    seen: set[tuple[str, ...]] = set()
    for path in paths:
        # An empty file was never annotated.
        if marks := path.read_text(encoding="utf-8"):
            text = path.with_suffix(".txt").read_text(encoding="utf-8")
            connectives = CONNECTIVE.findall(marks)
            causal = [(int(a), int(b)) for name, a, b in connectives if f"REASON Arg1:{name} " in marks]
            cases = list(cases_in(tokenizer(text), text, causal))
            wordings = {case.window(LIKE_WORDING) for case in cases}
            if not cases:
                others.append(text)
            elif seen.isdisjoint(wordings):
                notices.append(cases)
                seen |= wordings
    return notices, others


def folds(notices: list[list[Case]]) -> Iterator[Splits]:
    shuffled = random.Random(0).sample(notices, len(notices))
    for fold in range(len(FOLDS)):
        splits: Splits = {split: [] for split in SPLITS}
        for i, cases in enumerate(shuffled):
            splits[FOLDS[(i - fold) % len(FOLDS)]] += cases
        yield splits


def balanced(splits: Splits, seed: int) -> Splits:
    """For each split and clue, all of the rarer class and as many of the other."""
    draw = random.Random(seed)
    drawn: Splits = {split: [] for split in splits}
    for split, cases in splits.items():
        for clue in CLUES:
            sides = [[c for c in cases if (c.clue, c.causal) == (clue, side)] for side in (True, False)]
            for side in sides:
                drawn[split] += draw.sample(side, min(map(len, sides)))
    return drawn
