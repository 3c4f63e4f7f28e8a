"""Takamine, table 1: the five orders of fine-tuning a reader of why-questions, and our default."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from statistics import mean

from spacy.tokens import Doc, Span

import finspacy
from experiments.runs import Run, launch, shipped
from experiments.tables import spread
from experiments.takamine.orders_training import ORDERS, PLANS, score_orders
from experiments.takamine.questions import prepare
from experiments.takamine.questions_scores import Question, Questions, Scores

NAME = "takamine_orders"
STAGE_NAMES = {
    "ja": {"general": "JaQuAD", "domain": "notes", "mixed": "JaQuAD and notes, mixed"},
    "en": {"general": "SQuAD", "domain": "FinCausal", "mixed": "SQuAD and FinCausal, mixed"},
}
COLUMNS = {"dev_em": "Dev EM", "dev_f1": "Dev F1", "test_em": "Test EM", "test_f1": "Test F1"}


def experiment(run: Run) -> None:
    if run.shipped_only:
        for lang in STAGE_NAMES:
            compare(run, lang, ())
        return
    dev_f1 = compare(run, "ja", ORDERS)
    compare(run, "en", sorted(sorted(dev_f1, key=dev_f1.__getitem__, reverse=True)[:2]))


def compare(run: Run, lang: str, numbers: Collection[int]) -> dict[int, float]:
    """Write one language's table, and return each order's mean F1 on dev."""
    questions = Questions(lang, prepare(lang, run.assets, run.folder))
    seeds = [score_orders(run, questions, numbers, seed) for seed in range(PLANS[run.settings].seeds)]
    rows = [
        [number, " → ".join(STAGE_NAMES[lang][stage] for stage in ORDERS[number])]
        + _cells([scores[number] for scores in seeds])
        for number in numbers
    ]
    default = run.once(("default", lang, questions.digest, shipped(lang)), lambda: score_default(questions))
    rows.append(["", "Our default", *_cells([default])])
    header = ["Order", "Fine-tuned on", *COLUMNS.values()]
    run.report("takamine.md", f"orders_{lang}", header, rows, label_columns=2)
    return {number: mean(scores[number]["dev_f1"] for scores in seeds) for number in numbers}


def _cells(seeds: Sequence[Scores]) -> list[str]:
    return [spread([scores[column] for scores in seeds]) for column in COLUMNS]


def score_default(questions: Questions) -> Scores:
    nlp = finspacy.load(questions.lang, only=["fin_forecast"])

    def reason_for(question: Question) -> Span | None:
        passage = question.span.doc
        quotation = question.forecast or _echoed(passage, nlp.make_doc(question.text))
        if not quotation:
            return None
        doc = nlp(finspacy.make_doc(nlp, passage.text, forecasts=[quotation]))
        return doc._.fin.forecasts[0].reason

    return questions.score(lambda asked: [reason_for(question) for question in asked])


def _echoed(passage: Doc, question: Doc) -> str:
    """The pipeline explains a quotation: here, the longest run of words that the question repeats."""
    ours, theirs = ([word.lower_ for word in doc] for doc in (passage, question))
    start, _, length = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    return passage[start : start + length].text.strip()


if __name__ == "__main__":
    launch(NAME, experiment)
