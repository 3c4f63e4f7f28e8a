"""Our own pipelines' verdicts on the cases of table 2, from each case's whole text."""

from collections import defaultdict

from sklearn.metrics import f1_score
from spacy.language import Language

import finspacy
from experiments.takamine.cases import CLUES, Case, Splits
from finspacy.annotations import CLUE_SCORES
from finspacy.scorers import overlap
from finspacy.training.own.fitting import Plan, fit
from finspacy.training.records import Record

THRESHOLDS = (0.0, 0.6, 0.8, 0.9, 0.95, 0.98, 0.99)  # 0 keeps every clue that the component finds


def model_scores(model: str, cases: list[Case]) -> list[float]:
    return clue_scores(finspacy.load(model, only=["fin_clues"]), cases)


def clue_scores(nlp: Language, cases: list[Case]) -> list[float]:
    """The score of the clue that was found at each case, or 0."""
    texts = list(dict.fromkeys(case.text for case in cases))
    found = {
        text: [
            ((clue.start_char, clue.end_char), score)
            for clue, score in zip(doc._.fin.clues, doc.user_data[CLUE_SCORES], strict=True)
        ]
        for text, doc in zip(texts, nlp.pipe(texts), strict=True)
    }
    return [
        max((score for bounds, score in found[case.text] if overlap(case.bounds, bounds)), default=0.0)
        for case in cases
    ]


def with_dev_threshold(splits: Splits, known: dict[Case, float]) -> list[bool]:
    """Our heads learn at the natural rates, which a balanced test does not have."""
    least = {}
    for clue in CLUES:
        dev = [case for case in splits["dev"] if case.clue == clue]
        scores = [f1_score([c.causal for c in dev], [known[c] > t for c in dev]) for t in THRESHOLDS]
        least[clue] = THRESHOLDS[scores.index(max(scores))]
    return [known[case] > least[case.clue] for case in splits["test"]]


def fine_tuned(splits: Splits, steps: int) -> Language:
    """The shipped fin_clues, trained further as `finspacy train` would."""
    nlp = finspacy.load("ja", only=["fin_clues"])
    parts = {split: _records(splits[split]) for split in ("train", "dev")}
    fit(nlp, "fin_clues", parts, Plan(), steps, lambda _: None)
    return nlp


def _records(cases: list[Case]) -> list[Record]:
    clues: dict[str, list] = defaultdict(list)
    for case in cases:
        clues[case.text] += [case.bounds] * case.causal
    return [{"text": text, "clues": spans} for text, spans in clues.items()]
