"""Takamine's table 1, in its tiny form."""

import shutil
from pathlib import Path

import pytest
import srsly
from spacy.util import fix_random_seed

from experiments.runs import Run, Settings
from experiments.takamine import orders_training
from experiments.takamine.questions import prepare
from experiments.takamine.questions_scores import Questions
from experiments.tiny import build_tiny_encoder

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "tests" / "fixtures" / "takamine"


@pytest.fixture
def assets(tmp_path):
    """With only the notes written as why-questions; the others are for ranking evidence."""
    folder = shutil.copytree(ASSETS, tmp_path / "assets")
    notes = folder / "labels" / "ja" / "notes_ja.jsonl"
    srsly.write_jsonl(notes, [note for note in srsly.read_jsonl(notes) if "filing" not in note])
    return folder


def test_command_writes_both_tables_and_resumes_without_the_corpora(assets, run_experiment, tmp_path):
    tables = run_experiment("takamine_orders", assets, resume_from=tmp_path / "absent")
    japanese, english = tables["orders_ja"], tables["orders_en"]
    *orders, default = japanese
    assert [row[0] for row in orders] == ["1", "2", "3", "4", "5"]
    assert orders[4][1] == "JaQuAD → notes"
    assert all("±" in cell for row in orders for cell in row[2:])
    assert default[1] == english[2][1] == "Our default"
    assert float(default[5]) > 0.5
    dev_f1 = {row[0]: float(row[3].split()[0]) for row in orders}
    assert sorted(dev_f1[row[0]] for row in english[:2]) == sorted(dev_f1.values())[-2:]


def test_questions_keep_their_answers_and_splits_share_no_text(assets, tmp_path):
    japanese, english = (Questions(lang, prepare(lang, assets, tmp_path)) for lang in ("ja", "en"))
    general = japanese.of("general")
    assert len(general) == 3 and {question.answer for question in general} < {"石", "秋", "本屋", "船"}
    assert not any("?" in question.span.doc.text for question in general)
    assert [question.text for question in japanese.of("test")] == ["なぜ増配が可能だのか？"]
    assert len(japanese.of("train")) == 2
    openings = [[question.span.doc.text[:9] for question in english.of(s)] for s in ("train", "dev", "test")]
    assert sum(map(len, openings)) == 6
    assert sum("Higher fu" in split for split in openings) == 1


def test_scores_are_exact_match_and_f1_over_words(assets, tmp_path):
    questions = Questions("ja", prepare("ja", assets, tmp_path))
    assert set(questions.score(lambda asked: [q.span for q in asked]).values()) == {1.0}
    assert set(questions.score(lambda asked: [None for _ in asked]).values()) == {0.0}
    scores = questions.score(lambda asked: [q.span[:3] for q in asked])  # 新薬の販売, of seven words
    assert (scores["test_em"], scores["test_f1"]) == (0, pytest.approx(0.6))


def test_reader_learns_its_training_questions(assets, tmp_path):
    questions = Questions("ja", prepare("ja", assets, tmp_path)).of("train")
    fix_random_seed(0)
    run = Run("reader", Settings.tiny, assets, tmp_path, None)
    reader = orders_training.Reader(build_tiny_encoder(run.folder))
    reader.fine_tune([questions] * 80)
    assert [span.text for span in reader.answer(questions)] == [question.answer for question in questions]
