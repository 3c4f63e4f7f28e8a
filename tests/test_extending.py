"""The example package: a head, a reader and a language from outside."""

import csv
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from itertools import product
from pathlib import Path

import pytest
import srsly

import finspacy
import finspacy.extend
from finspacy.ml.lstm_encoder import LstmEncoder

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "finspacy_esg"
HEAD = (EXAMPLE / "finspacy_esg" / "head.py").read_text("utf-8")
GOODS = ("半導体", "鋼材", "飲料", "玩具", "塗料", "家具", "医薬品", "建機", "衣料", "肥料")
TOPICS = (
    "温室効果ガスの排出を削減した",
    "再生可能エネルギーに切り替えた",
    "女性管理職の登用を進めた",
    "廃棄物を減らした",
)
CALL = """1
00:00:01,000 --> 00:00:03,000
化学品の売上は増加しました。

2
00:00:04,000 --> 00:00:07,000
工場では温室効果ガスの排出を削減しました。
"""


def esg_labels():
    for number, (goods, topic) in enumerate(product(GOODS, TOPICS)):
        sentences = [f"{goods}の工場では{topic}。", f"{goods}の受注は伸びた。"]
        yield {"text": "".join(sentences[:: -1 if number % 2 else 1]), "esg": [number % 2]}


def test_the_head_is_short_and_uses_only_documented_names():
    manual = (ROOT / "docs" / "extending.md").read_text("utf-8")
    assert len(HEAD.splitlines()) <= 40 and HEAD in manual
    reference = manual.replace(HEAD, "")
    assert [name for name in finspacy.extend.__all__ if f"`{name}" not in reference] == []
    assert set(re.findall(r"(?<![\w.])fin\.(\w+)", HEAD)) <= set(finspacy.extend.__all__)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """By pip, but outside the environment, so that the other tests run without it."""
    folder = tmp_path_factory.mktemp("example")
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, shutil.copytree(EXAMPLE, folder / "source")],
        check=True,
    )
    return folder / "site"


@pytest.fixture
def command(installed, tmp_path):
    """Runs `finspacy` in a process of its own, which finds the package only through its entry points."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, installed]))}

    def run(line):
        words = [sys.executable, "-m", "finspacy", *line.split()]
        return subprocess.check_output(words, cwd=tmp_path, env=environment, encoding="utf-8")

    return run


def test_a_head_and_a_reader_from_outside(command, installed, tmp_path, nlp, monkeypatch):
    srsly.write_jsonl(tmp_path / "esg.jsonl", esg_labels())
    (tmp_path / "call.srt").write_text(CALL, "utf-8")
    assert re.search(r"esg_f1 +1.000\nesg_precision", command("train esg esg.jsonl -o model --steps 20"))
    command("analyze call.srt --model model --rows sentences -o out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["kind"], row["esg"]) for row in csv.DictReader(file)] == [
            ("call", "False"),
            ("call", "True"),
        ]

    passes, embed = [], LstmEncoder.embed
    monkeypatch.setattr(LstmEncoder, "embed", lambda *given: passes.append(1) or embed(*given))
    monkeypatch.syspath_prepend(installed)
    import_module("finspacy_esg.head")
    doc = finspacy.load(tmp_path / "model")(text := "".join(CALL.splitlines()[2::4]))
    assert len(passes) == 1
    line = doc._.fin.to_dict()
    assert line.pop("custom") == {"esg": 1} and finspacy.to_frame(doc).esg.tolist() == [1]
    assert [sentence.pop("custom") for sentence in line["sentences"]] == [{"esg": False}, {"esg": True}]
    assert line == nlp(text)._.fin.to_dict()


def test_a_language_from_outside(command, installed, tmp_path, monkeypatch):
    views = {"Der Ausblick für {} in {} ist unklar.": 1, "Der Umsatz mit {} in {} ist gestiegen.": 0}
    splits = ["test"] * 3 + ["dev"] * 3 + ["train"] * 18
    pairs = product(
        ("Stahl", "Glas", "Papier", "Holz", "Zucker", "Wein"), ("Asien", "Polen", "Bayern", "Wien")
    )
    rows = [
        {"text": view.format(*pair), "uncertain": y, "split": split}
        for pair, split in zip(pairs, splits, strict=True)
        for view, y in views.items()
    ]
    srsly.write_jsonl(path := tmp_path / "de.jsonl", rows)
    monkeypatch.syspath_prepend(installed)
    finspacy.extend.languages.register("de", func=import_module("finspacy_esg.german").GERMAN)
    with pytest.raises(finspacy.FinspacyError, match="--from-scratch"):
        finspacy.train("fin_uncertainty", path, tmp_path / "model", lang="de")
    finspacy.train("fin_uncertainty", path, tmp_path / "model", lang="de", from_scratch=True, steps=10)
    (tmp_path / "note.txt").write_text(
        "Der Ausblick für 3 Mrd. Euro ist unklar. Der Umsatz ist gestiegen.", "utf-8"
    )
    unclear, clear = srsly.json_loads(command("analyze note.txt --model model --format jsonl"))["sentences"]
    assert unclear["uncertainty"] > 0.5 > clear["uncertainty"]
