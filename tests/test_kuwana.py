"""Kuwana's experiment in its tiny form, and the ways of drawing negatives."""

import random
import re
from pathlib import Path

import pytest
import srsly

from experiments.kuwana.folds import load_folds
from experiments.runs import Run, Settings
from finspacy.training.own.negatives import WAYS, draw_negatives

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "tests/fixtures/assets"


def test_the_command_writes_its_tables_and_resumes_without_the_corpus(run_experiment, tmp_path):
    tables = run_experiment("kuwana_negatives", ASSETS, resume_from=tmp_path / "absent")
    stories, ways, methods = (
        {name.strip("`"): cells for name, *cells in tables[table]}
        for table in ("similarities", "ways", "methods")
    )
    # Of the fixture's 123 stories, one is a reissue and one is about chess.
    assert (stories["Positives"], stories["Negatives"]) == (["40"], ["81"])
    assert sum(int(cells[0]) for name, cells in stories.items() if "a cosine" in name) == 81
    assert tuple(ways) == WAYS
    assert all(re.fullmatch(r"[01]\.\d+ ± 0\.\d+", cell) for cells in ways.values() for cell in cells[:4])
    assert methods["RoBERTa, the paper's method"] == ways["random"]
    assert [cell[:4] for cell in methods["Flag every story"][:3]] == ["0.66", "0.49", "0.33"]
    assert float(methods["Logistic regression on TF-IDF"][1][:5]) > 0.9
    results = tmp_path.glob("experiments/kuwana/tiny/*.json")
    assert not any(str(tmp_path) in srsly.read_json(path)["key"] for path in results)


def test_folds_are_stratified_and_keywords_are_deleted(tmp_path):
    folds = load_folds(Run("kuwana", Settings.tiny, ASSETS, tmp_path, None))
    assert [sum(story.positive for story in fold.test) for fold in folds] == [20, 20]
    for fold in folds:
        assert not {story.text for story in fold.train} & {story.text for story in fold.test}
        for story in fold.test:
            assert bool(re.search("(?i)uncertain|unclear|unpredictable", story.original)) == story.positive
            assert not re.search("(?i)uncertain|unclear|unpredictable|reuter|  ", story.text)
        first, second = ({s.text for s in fold.balanced(fold.train, "random", turn)} for turn in (0, 1))
        assert len(first) == len(second) == 2 * len(first & second) == 40


def drawn_ranks(way, candidates, count):
    ranks = random.Random(0).sample(range(candidates), candidates)
    return sorted(ranks[i] for i in draw_negatives(way, candidates, count, lambda: [-rank for rank in ranks]))


@pytest.mark.parametrize(
    "way, similar", [("similar", 10), ("distant", 0), ("mixed-5-5", 5), ("mixed-3-7", 3), ("mixed-7-3", 7)]
)
def test_the_ends_of_the_ranking_are_drawn_in_their_ratio(way, similar):
    assert drawn_ranks(way, 100, 10) == [*range(similar), *range(90 + similar, 100)]


@pytest.mark.parametrize(
    "way, first, last", [("band-90", 0, 441), ("band-80", 441, 924), ("band-70", 924, 980)]
)
def test_a_band_is_drawn_from_all_over(way, first, last):
    ranks = drawn_ranks(way, 1000, 30)
    assert first <= ranks[0] < ranks[-1] < last
    assert ranks[-1] - ranks[0] > 0.7 * (last - first)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("candidates", [0, 5, 11, 50])
def test_each_way_draws_as_many_as_it_can_and_none_twice(way, candidates):
    ranks = drawn_ranks(way, candidates, 10)
    assert len(ranks) == len(set(ranks)) == min(10, candidates)
