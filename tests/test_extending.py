"""The example package, which scripts/test installs: a head, a reader and a language from outside."""

import csv
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import srsly

import finspacy
import finspacy.extend
from finspacy.ml.lstm_encoder import LstmEncoder

ROOT = Path(__file__).parent.parent
HEAD = (ROOT / "examples" / "finspacy_esg" / "finspacy_esg" / "head.py").read_text("utf-8")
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


def test_a_head_and_a_reader_from_outside(tmp_path, nlp, monkeypatch):
    srsly.write_jsonl(tmp_path / "esg.jsonl", esg_labels())
    (tmp_path / "call.srt").write_text(CALL, "utf-8")
    report = finspacy.train("esg", tmp_path / "esg.jsonl", tmp_path / "model", steps=20)
    assert report.scores["yours"]["esg_f1"] == 1 and "esg_recall" in str(report)

    # In a process of its own, which finds the package only through its entry points.
    command = [sys.executable, "-m", "finspacy", "analyze", "call.srt", "--model", "model"]
    subprocess.run([*command, "--rows", "sentences", "-o", "out.csv"], check=True, cwd=tmp_path)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["kind"], row["esg"]) for row in csv.DictReader(file)] == [
            ("call", "False"),
            ("call", "True"),
        ]

    passes, embed = [], LstmEncoder.embed
    monkeypatch.setattr(LstmEncoder, "embed", lambda *given: passes.append(1) or embed(*given))
    [document] = finspacy.read(tmp_path / "call.srt")
    doc = finspacy.load(report.output)(document.text)
    assert len(passes) == 1
    line = doc._.fin.to_dict()
    assert line.pop("custom") == {"esg": 1} and finspacy.to_frame(doc).esg.tolist() == [1]
    assert [sentence.pop("custom") for sentence in line["sentences"]] == [{"esg": False}, {"esg": True}]
    assert line == nlp(document.text)._.fin.to_dict()


def test_a_language_from_outside(tmp_path):
    doc = finspacy.load("de")("Der Umsatz stieg auf 3 Mrd. Euro. Die Lage ist gut.")
    assert len(doc._.fin.sentences) == 2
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
    with pytest.raises(finspacy.FinspacyError, match="--from-scratch"):
        finspacy.train("fin_uncertainty", path, tmp_path / "model", lang="de")
    finspacy.train("fin_uncertainty", path, tmp_path / "model", lang="de", from_scratch=True, steps=10)
    trained = finspacy.load(tmp_path / "model")
    unclear, clear = (trained(view.format("Wein", "Polen"))._.fin.uncertainty for view in views)
    assert unclear > 0.5 > clear
