"""Takamine's table 2, patterns and evidence ranking, in their tiny forms."""

from collections import Counter
from pathlib import Path

from experiments.takamine.cases import CLUES, balanced, folds, our_cases, recall_notices
from recipes.corpora.sources import Corpora

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "tests" / "fixtures" / "takamine"


def test_clues(run_experiment, capsys):
    tables = run_experiment("takamine_clues", ASSETS)
    ours, recalls = ({tuple(row[:2]): row[2:] for row in tables[name]} for name in ("clues", "clues_recalls"))
    assert ours["Cases", "train / dev / test"] == ["2 / 2 / 2", "2 / 2 / 2", "2 / 2 / 4", "6 / 6 / 8"]
    kinds = {"Cases": 1, "Discrete": 1, "word2vec": 4, "BiLSTM language model": 4, "BERT": 4, "Ours": 3}
    assert Counter(kind for kind, _ in ours) == kinds
    assert recalls["Discrete", "SVM"] == ["1.000 ± 0.000"] * 4
    assert float(ours["Ours", "Small tier"][3][:5]) > 0.8
    assert float(recalls["Ours", "Small tier, fine-tuned, threshold from dev"][3][:5]) > 0.8
    assert "No transformer tier" in capsys.readouterr().out


def test_patterns(run_experiment):
    alone, filtered, default = (
        float(row[3][:5]) for row in run_experiment("takamine_patterns", ASSETS)["patterns"]
    )
    # Alone, the patterns take 製品によって異なります for a fourth relation.
    assert alone == 0.857
    assert filtered == default == 1


def test_evidence(run_experiment):
    scores = {name: cells for name, *cells in run_experiment("takamine_evidence", ASSETS)["evidence"]}
    assert len(scores) == 8
    assert scores["Random"][0].startswith("0.333")
    assert all(scores[name][0].startswith("1.000") for name in ("Similarity alone", "BM25", "Our default"))
    assert not scores["Relatedness alone"][0].startswith("1.000")


def test_only_labelled_clues_are_cases_and_draws_are_balanced():
    splits = our_cases(Corpora(ASSETS, "ja"))
    comment = [(case.window(2)[0], case.causal) for case in splits["test"] if case.text.startswith("物価高")]
    assert comment == [("価高", True), ("駅前", False)]
    splits["test"] = [case for case in splits["test"] if case.window(2)[0] != "駅前"]
    drawn = Counter((case.clue, case.causal) for case in balanced(splits, seed=0)["test"])
    assert drawn == {(clue, causal): 1 for clue in CLUES for causal in (True, False)}


def test_each_distinct_notice_is_tested_once():
    notices, _ = recall_notices(ASSETS)
    tested = []
    for splits in folds(notices):
        train, dev, test = ({case.text for case in cases} for cases in splits.values())
        assert len(train | dev | test) == len(train) + len(dev) + len(test) == 4  # the fifth is a copy
        tested += test
    assert len(set(tested)) == len(tested) == 4
