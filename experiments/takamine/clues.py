"""Takamine, table 2: which から, によって or で is causal.

--transformer PATH names a pipeline of the `transformer` workflow, where that did not leave it under --work.
"""

import random
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sklearn.metrics import f1_score

from experiments.runs import Run, Settings, launch, shipped
from experiments.tables import spread
from experiments.takamine.cases import CLUES, SPLITS, Case, Splits, balanced, folds, our_cases, recall_notices
from experiments.takamine.classifiers import CLASSIFIERS, classify, discrete_svms
from experiments.takamine.features import Sizes, Vectors, discrete
from experiments.takamine.labels import PAGE, digest, read_corpora
from experiments.takamine.tiers import clue_scores, fine_tuned, model_scores, with_dev_threshold

NAME = "takamine_clues"
SIZES = {
    Settings.paper: Sizes("tohoku-nlp/bert-base-japanese-v3", 200, 600_000, 1024, 2, 2),
    Settings.recorded: Sizes("FacebookAI/xlm-roberta-base", 30, 25_000, 256, 1, 1),
    Settings.tiny: Sizes("", 8, 10, 16, 1, 1),
}
DRAWS = {Settings.paper: 5, Settings.recorded: 5, Settings.tiny: 2}
FINE_TUNING_STEPS = {Settings.paper: 400, Settings.recorded: 100, Settings.tiny: 1}

Judged = list[tuple[Case, bool]]
Row = tuple[str, str, list[Judged]]  # features, model, and its verdicts in each draw or fold


def experiment(run: Run, transformer: Path | None = None) -> None:
    corpora, sizes = read_corpora(run), SIZES[run.settings]
    notices, other_notices = recall_notices(run.assets)
    comments, filings = (
        [record["text"] for record in corpora.unlabelled() if record["source"] == source]
        for source in ("economy_watchers", "chabsa")
    )
    shuffle = random.Random(0).sample
    corpus = shuffle(comments, min(len(comments), sizes.comments)) + filings + sorted(set(other_notices))
    vectors = Vectors(run, sizes, shuffle(corpus, len(corpus)))
    tiers = {"Small tier": ("ja", shipped("ja"))}
    if not run.shipped_only:
        tiers |= transformer_tier(run, transformer)

    ours = our_cases(corpora)
    draws = [balanced(ours, seed) for seed in range(DRAWS[run.settings])]
    report(run, "clues", draws, [*baselines(run, vectors, draws), *pipelines(run, tiers, [ours], draws)])

    whole = list(folds(notices))[: DRAWS[run.settings]]
    draws = [balanced(splits, seed) for seed, splits in enumerate(whole)]
    rows = [*baselines(run, vectors, draws), *pipelines(run, tiers, whole, draws)]
    if not run.shipped_only:
        rows.append(tuned_pipeline(run, whole, draws))
    report(run, "clues_recalls", draws, rows)


def transformer_tier(run: Run, given: Path | None) -> dict[str, tuple[str, str]]:
    """Its folder and a digest of its weights, if there is one."""
    folder = given or run.work / "ja" / "transformer" / "pipeline"
    if given or folder.exists():
        return {"Transformer tier": (str(folder), digest((folder / "fin_clues" / "model").read_bytes()))}
    print(f"No transformer tier at {folder}: run the `transformer` workflow, or give --transformer.")
    return {}


def judged(splits: Splits, answers: list[bool]) -> Judged:
    return list(zip(splits["test"], answers, strict=True))


def baselines(run: Run, vectors: Vectors, draws: list[Splits]) -> Iterator[Row]:
    if run.shipped_only:
        return
    methods: list[tuple] = [("Discrete", "SVM", lambda cases: list(map(discrete, cases)), discrete_svms)]
    kinds = {
        "word2vec": vectors.word2vec,
        "BiLSTM language model": vectors.language_model,
        "BERT": vectors.bert,
    }
    methods += [(kind, model, kinds[kind], CLASSIFIERS[model]) for kind in kinds for model in CLASSIFIERS]
    keys = [(digest(splits), vectors.key, run.encoder) for splits in draws]
    for kind, model, describe, candidates in methods:
        answers = [
            run.once((kind, model, *keys[seed]), partial(classify, splits, describe, candidates), seed)
            for seed, splits in enumerate(draws)
        ]
        yield kind, model, list(map(judged, draws, answers))


def pipelines(
    run: Run, tiers: dict[str, tuple[str, str]], whole: list[Splits], draws: list[Splits]
) -> Iterator[Row]:
    """Each reads all the dev and test cases once: it learns nothing from a draw."""
    cases = list(dict.fromkeys(case for splits in whole for case in splits["dev"] + splits["test"]))
    for tier, (model, weights) in tiers.items():
        found = run.once((tier, weights, digest(cases)), partial(model_scores, model, cases))
        known = dict(zip(cases, found, strict=True))
        yield "Ours", tier, [[(case, known[case] > 0) for case in splits["test"]] for splits in draws]
        yield "Ours", f"{tier}, threshold from dev", [judged(s, with_dev_threshold(s, known)) for s in draws]
        if model == "ja":
            unbalanced = [[(case, known[case] > 0) for case in splits["test"]] for splits in whole]
            yield "Ours", f"{tier}, on the unbalanced test", unbalanced


def tuned_pipeline(run: Run, whole: list[Splits], draws: list[Splits]) -> Row:
    """It learns from every token, so it takes the fold's notices whole."""
    steps = FINE_TUNING_STEPS[run.settings]

    def answers(fold: int) -> list[bool]:
        cases = draws[fold]["dev"] + draws[fold]["test"]
        found = clue_scores(fine_tuned(whole[fold], steps), cases)
        return with_dev_threshold(draws[fold], dict(zip(cases, found, strict=True)))

    rounds = [
        judged(splits, run.once(("tuned", shipped("ja"), steps, digest(whole)), partial(answers, fold), fold))
        for fold, splits in enumerate(draws)
    ]
    return "Ours", "Small tier, fine-tuned, threshold from dev", rounds


def report(run: Run, name: str, draws: list[Splits], rows: list[Row]) -> None:
    def f1(pairs: Judged, clues: list[str]) -> float:
        return f1_score(
            *zip(*((case.causal, said) for case, said in pairs if case.clue in clues), strict=True)
        )

    def sizes(clues: list[str]) -> str:
        counts = (sum(case.clue in clues for splits in draws for case in splits[split]) for split in SPLITS)
        return " / ".join(f"{round(count / len(draws)):,}" for count in counts)

    columns = [*([clue] for clue in CLUES), list(CLUES)]
    table = [] if run.shipped_only else [["Cases", "train / dev / test", *map(sizes, columns)]]
    for kind, model, rounds in rows:
        table.append([kind, model, *(spread([f1(pairs, clues) for pairs in rounds]) for clues in columns)])
    run.report(PAGE, name, ["Features", "Model", *CLUES, "All"], table, label_columns=2)


if __name__ == "__main__":
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--transformer", type=Path)
    options, sys.argv[1:] = parser.parse_known_args()
    launch(NAME, partial(experiment, transformer=options.transformer))
