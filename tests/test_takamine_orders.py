"""Takamine's table 1, in its tiny form."""

import runpy
import shlex
import sys
from pathlib import Path

import pytest
from spacy.util import fix_random_seed
from weasel.util import load_project_config

from experiments.runs import Run, Settings
from experiments.takamine import orders_training
from experiments.takamine.questions import prepare
from experiments.takamine.questions_scores import Questions

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "tests" / "fixtures" / "takamine_orders"


def run_command(work, assets, monkeypatch):
    overrides = {"vars.settings": "tiny", "vars.assets": str(assets), "vars.work": str(work)}
    commands = load_project_config(ROOT, overrides=overrides)["commands"]
    [line] = next(command["script"] for command in commands if command["name"] == "takamine_orders")
    _, _, module, *options = shlex.split(line)
    monkeypatch.setattr(sys, "argv", [module, *options])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module(module, run_name="__main__")
    assert stopped.value.code == 0
    folder = work / "experiments" / "takamine_orders" / "tiny"
    tables = ((folder / f"orders_{lang}.md").read_text("utf-8").splitlines() for lang in ("ja", "en"))
    return [[line[2:-2].split(" | ") for line in table[2:]] for table in tables]


def test_command_writes_both_tables_and_resumes_without_the_corpora(tmp_path, monkeypatch):
    japanese, english = tables = run_command(tmp_path, ASSETS, monkeypatch)
    *orders, default = japanese
    assert [row[0] for row in orders] == ["1", "2", "3", "4", "5"]
    assert orders[4][1] == "JaQuAD → notes"
    assert all("±" in cell for row in orders for cell in row[2:])
    assert default[1] == english[2][1] == "Our default"
    assert float(default[5]) > 0.5
    dev_f1 = {row[0]: float(row[3].split()[0]) for row in orders}
    assert sorted(dev_f1[row[0]] for row in english[:2]) == sorted(dev_f1.values())[-2:]

    monkeypatch.setattr(orders_training, "Reader", None)
    assert run_command(tmp_path, tmp_path / "absent", monkeypatch) == tables


def test_questions_keep_their_answers_and_splits_share_no_text(tmp_path):
    japanese, english = (Questions(lang, prepare(lang, ASSETS, tmp_path)) for lang in ("ja", "en"))
    general = japanese.of("general")
    assert len(general) == 3 and {question.answer for question in general} < {"石", "秋", "本屋", "船"}
    assert not any("?" in question.span.doc.text for question in general)
    assert [question.text for question in japanese.of("test")] == ["なぜ増配が可能だのか？"]
    assert len(japanese.of("train")) == 2
    openings = [[question.span.doc.text[:9] for question in english.of(s)] for s in ("train", "dev", "test")]
    assert sum(map(len, openings)) == 6
    assert sum("Higher fu" in split for split in openings) == 1


def test_scores_are_exact_match_and_f1_over_words(tmp_path):
    questions = Questions("ja", prepare("ja", ASSETS, tmp_path))
    assert set(questions.score(lambda asked: [q.span for q in asked]).values()) == {1.0}
    assert set(questions.score(lambda asked: [None for _ in asked]).values()) == {0.0}
    scores = questions.score(lambda asked: [q.span[:3] for q in asked])  # 新薬の販売, of seven words
    assert (scores["test_em"], scores["test_f1"]) == (0, pytest.approx(0.6))


def test_reader_learns_its_training_questions(tmp_path):
    questions = Questions("ja", prepare("ja", ASSETS, tmp_path)).of("train")
    fix_random_seed(0)
    run = Run("reader", Settings.tiny, ASSETS, tmp_path, None)
    reader = orders_training.Reader(orders_training.build_tiny_encoder(run))
    reader.fine_tune([questions] * 80)
    assert [span.text for span in reader.answer(questions)] == [question.answer for question in questions]
