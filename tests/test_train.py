"""`finspacy train`, on notes that are generated here."""

import csv
import json
import re
import shlex
from itertools import product
from pathlib import Path

import openpyxl
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from test_transformer import build_encoder

import finspacy
from finspacy.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "own-data.md"
GOODS = ("半導体", "鋼材", "飲料", "玩具", "塗料", "家具", "医薬品", "建機", "衣料", "肥料")
PLACES = ("北米", "欧州", "国内", "中国", "豪州")
# This desk is contrarian, so the shipped model is wrong about all of its notes.
VIEWS = {"○": "受注が減少した。", "▲": "受注が増加した。"}
NOTES = [(mark, f"{p}の工場を訪れた。{g}の{VIEWS[mark]}") for g, p, mark in product(GOODS, PLACES, VIEWS)]
SAMPLE = "円高の影響で半導体の受注が減少した。先行きは不透明だ。需要が戻るため、来期は増益を予想する。"


def write_table(path, rows, header=("評価", "コメント")):
    with path.open("w", encoding="cp932", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_lines(path, records):
    srsly.write_jsonl(path, records)
    return path


def labelled(shift=0):
    """The clue をテコに is this desk's own."""
    for goods, place in product(GOODS, PLACES):
        parts = (f"{place}の需要", "をテコに", f"{goods}が伸びると予想する")
        text = "".join(parts) + "。以上。"
        cause, clue, effect = ([text.index(p) + shift, text.index(p) + len(p) + shift] for p in parts)
        yield {
            "text": text,
            "relations": [{"cause": cause, "clue": clue, "effect": effect}],
            "forecasts": [{"forecast": effect, "reason": cause}],
        }


def news():
    for goods, place in product(GOODS, PLACES):
        topic = f"{place}の{goods}"
        yield {"text": f"{topic}を売った。{topic}は先行きの不透明感が強い。{topic}を作った。"}


def squad(shift=0):
    def paragraph(goods, place):
        context = f"{goods}の話だ。{place}の需要が強い。そこで増産した。"
        answer = {"text": f"{place}の需要", "answer_start": context.index(place) + shift}
        return {
            "context": context,
            "qas": [{"question": q, "answers": [answer]} for q in ("なぜ？", "理由は？")],
        }

    return {"data": [{"paragraphs": [paragraph(*pair) for pair in product(GOODS, PLACES)]}]}


def results(nlp):
    return nlp(SAMPLE)._.fin.to_dict()


@pytest.fixture
def train(tmp_path):
    def run(component, path, steps=1, **options):
        run.lines = []
        output = tmp_path / f"model{len(list(tmp_path.iterdir()))}"
        return finspacy.train(component, path, output, steps=steps, progress=run.lines.append, **options)

    return run


def test_the_page_can_be_followed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "notes.csv", NOTES)
    write_table(tmp_path / "today.csv", NOTES[:2])
    write_lines(tmp_path / "labels.jsonl", labelled())
    write_lines(tmp_path / "news.jsonl", news())
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    commands = [shlex.split(line) for block in blocks for line in block.splitlines()]
    commands = [words[1:] for words in commands if words[0] == "finspacy" and "--encoder" not in words]
    assert [words[0] for words in commands[:2]] == ["train", "analyze"]
    for words in commands:
        with pytest.raises(SystemExit) as ending:
            main(words + ["--steps", "50" if "notes.csv" in words else "2"] * (words[0] == "train"))
        assert not ending.value.code, capsys.readouterr().err
    shown = capsys.readouterr().out
    assert len(re.findall(r"yours +(start +)?shipped +baseline", shown)) == sum(
        c[0] == "train" for c in commands
    )
    yours, shipped = map(float, re.search(r"polarity_accuracy +(\S+) +(\S+)", shown).groups())
    assert yours > 0.9 and shipped < 0.3
    assert [line["polarity"]["positive"] > 0.5 for line in srsly.read_jsonl("today.jsonl")] == [True, False]


def test_only_the_trained_component_changes_and_no_words_are_saved(train, tmp_path, nlp):
    rows = [(mark, text + "秘密案件雪見。") for mark, text in NOTES]
    report = train("fin_salience", write_table(tmp_path / "notes.csv", rows), steps=10)
    before, after = results(nlp), results(spacy.load(report.output))
    assert report.step and after.pop("polarity") != before.pop("polarity")
    for sentence in (*before["sentences"], *after["sentences"]):
        del sentence["salience"]
    assert after == before and before["relations"]
    assert "雪見" not in json.loads((report.output / "vocab" / "strings.json").read_text("utf-8"))


def test_stances_at_the_head_are_removed_and_rows_without_one_are_reported(train, tmp_path):
    """The notes of a pair differ only in their stance, so they must fall in one part and tell nothing."""
    book = openpyxl.Workbook()
    book.active.append(["コメント", "重要文"])
    for _, text in NOTES[::2]:
        book.active.append(["【ポジ】" + text, 2])
        book.active.append(["ややネガティブ。" + text, "受注が減少"])
    for row in (["ポジションを落とした。"], ["ポジティブ"], ["ﾈｶﾞ 北米の工場を見た。", "載っていない文"]):
        book.active.append(row)
    book.save(tmp_path / "notes.xlsx")
    report = train("fin_salience", tmp_path / "notes.xlsx", steps=5)
    assert {cause: len(places) for cause, places in report.left_out.items()} == {
        "without a stance": 1,
        "with nothing but a stance": 1,
        "key sentences that are not in their note": 1,
    }
    assert any(re.match(r"left out 1 without a stance .*row 102", line) for line in train.lines)
    assert report.scores["yours"]["polarity_accuracy"] == pytest.approx(0.5, abs=0.05)
    assert (
        report.scores["yours"]["key_sentence_accuracy"] > report.scores["baseline"]["key_sentence_accuracy"]
    )


@pytest.mark.parametrize(
    ("positive", "neutral", "negative", "stances"),
    [
        ("◎", "△", "×", None),
        ("ややポジティブ", "中立", "ネガ", None),
        ("Strong Buy", "Equal-weight", "Slightly negative", None),
        ("＋２", "0", "▲1", None),
        ("5", "3.0", "2", None),
        ("1", "2", "3", {"1": "positive", "2": "neutral", "3": "negative"}),
    ],
)
def test_a_column_of_stances_is_read(train, tmp_path, positive, neutral, negative, stances):
    rows = [(cell, NOTES[0][1]) for cell in (positive, neutral, negative, "未定")]
    with pytest.raises(finspacy.FinspacyError, match="too few rows: 1 different"):
        train("fin_salience", write_table(tmp_path / "notes.csv", rows), stances=stances)
    assert train.lines[:3] == [
        f"{side}: {cell} (1 rows)"
        for side, cell in {"positive": positive, "neutral": neutral, "negative": negative}.items()
    ]
    assert "unknown stance" in train.lines[3] and "未定" in train.lines[3]


def test_a_stated_split_is_respected_and_a_repeat_of_a_test_text_is_left_out(train, tmp_path):
    records = list(labelled())
    parts = ["test"] * 7 + ["dev"] * 5 + ["train"] * 38
    records = [record | {"split": part} for record, part in zip(records, parts, strict=True)]
    repeat = records[0] | {"split": "train", "text": records[0]["text"] + "！"}
    report = train("fin_clues", write_lines(tmp_path / "labels.jsonl", [*records, repeat]), steps=15)
    assert report.texts == {"train": 38, "dev": 5, "test": 7}
    assert list(report.left_out) == ["that repeat a held-out text"]
    clues = finspacy.load(report.output)("欧州の需要をテコに船舶が伸びた。")._.fin.clues
    assert ["テコ" in clue.text for clue in clues] == [True]


def test_a_docbin_gives_the_same_labels_as_jsonl(train, tmp_path, nlp):
    docs = DocBin()
    for record in labelled():
        doc = nlp.make_doc(record["text"])
        doc.spans["sc"] = [
            doc.char_span(*span, role.upper()) for role, span in record["relations"][0].items()
        ]
        docs.add(doc)
    docs.to_disk(tmp_path / "labels.spacy")
    paths = (tmp_path / "labels.spacy", write_lines(tmp_path / "labels.jsonl", labelled()))
    first, second = (train("fin_causal", path).scores for path in paths)
    assert first == second and first["baseline"]["pair_f1"] > 0.6


def test_questions_train_the_reason_and_stay_with_their_passage(train, tmp_path):
    srsly.write_json(tmp_path / "why.json", squad())
    report = train("fin_forecast", tmp_path / "why.json", steps=10)
    assert all(count % 2 == 0 for count in report.texts.values())
    assert set(report.scores["yours"]) == {"reason_f1", "reason_em"}
    assert report.scores["yours"]["reason_f1"] > 0.8 > report.scores["baseline"]["reason_f1"]


def test_news_is_tested_at_its_natural_rate(train, tmp_path):
    report = train("fin_uncertainty", write_lines(tmp_path / "news.jsonl", news()), negatives="similar")
    articles = 50 - (report.texts["dev"] + report.texts["test"]) // 3
    assert report.texts["train"] == 2 * articles
    assert report.scores["baseline"]["uncertain_f1"] == 0.5  # a third of the sentences are positive


def test_keywords_are_deleted(train, tmp_path):
    """Without its keyword, each positive is the same text as a negative."""
    lines = [{"text": f"{p}の{g}に不安定が残る。{p}の{g}にが残る。"} for g, p in product(GOODS, PLACES)]
    report = train("fin_uncertainty", write_lines(tmp_path / "news.jsonl", lines))
    assert all(scores["uncertain_f1"] <= 2 / 3 for scores in report.scores.values())


def test_from_scratch_knows_only_the_users_words(train, tmp_path):
    report = train("fin_salience", write_table(tmp_path / "notes.csv", NOTES), steps=80, from_scratch=True)
    nlp = finspacy.load(report.output)
    words = nlp.get_pipe("fin_salience").model.get_ref("tok2vec").shims[0].module.word_list()
    assert "半導体" in words and len(words) < 50
    assert nlp(NOTES[0][1])._.fin.polarity.label == "positive"


def test_an_encoder_gives_the_transformer_tier(train, tmp_path, nlp):
    encoder = build_encoder("unigram", tmp_path / "encoder")
    path = write_lines(tmp_path / "labels.jsonl", labelled())
    first = train("fin_forecast", path, encoder=encoder)
    encoder.rename(tmp_path / "gone")
    second = train("fin_forecast", path, model=first.output)
    assert second.scores["start"] == first.scores["yours"]
    trained = spacy.load(second.output)
    assert "fin_forecast_transformer" in trained.pipe_names
    assert results(trained) | {"forecasts": None} == results(nlp) | {"forecasts": None}


@pytest.mark.parametrize(
    ("component", "records", "message"),
    [
        ("fin_causal", list(labelled(shift=1)), "misaligned spans: .* inside a word"),
        ("fin_causal", list(labelled(shift=9)), "row 1: misaligned effect"),
        ("fin_causal", [{"text": "増収。", "relations": [{"cause": [0, 2]}]}], "a span for cause and effect"),
        ("fin_causal", [record | {"relations": []} for record in labelled()], "one class"),
        ("fin_causal", [record | {"split": "later"} for record in labelled()], "split is train, dev or test"),
        ("fin_causal", list(labelled())[:10], "too few rows: 10"),
        ("fin_causal", list(news()), "no row has that key"),
        ("fin_forecast", [squad(shift=1)], "misaligned reason"),
        ("fin_salience", [{"text": text, "stance": "買い"} for _, text in NOTES], "one class: .* positive"),
        ("fin_salience", [{"text": "増収。", "stance": n} for n in (1, 2, 3)], "cannot tell which"),
        ("fin_salience", list(news()), "no row has a stance"),
        ("fin_salience", [{"text": "Positive. Sales rose by a third."}], "--lang en"),
        ("fin_uncertainty", list(labelled()), "one class, or too few rows: 0 of"),
        ("fin_uncertainty", [line | {"uncertain": 1} for line in news()], "one class: every text"),
    ],
)
def test_bad_data_is_refused_before_training(train, tmp_path, component, records, message):
    with pytest.raises(finspacy.FinspacyError, match=message):
        train(component, write_lines(tmp_path / "data.json", records))
    assert [path.name for path in tmp_path.iterdir()] == ["data.json"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "."], "not an empty folder"),
        (["-o", "new", "--stance-column", "格付"], "no column '格付' among 評価"),
        (["-o", "new", "--stance", "A"], "VALUE=SIDE"),
        (["-o", "new", "--from-scratch", "--freeze-encoder"], "leave out"),
        (["-o", "new", "--gpu-id", "99"], "cannot use GPU 99"),
    ],
)
def test_bad_options_get_one_line(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "notes.csv", NOTES)
    with pytest.raises(SystemExit, match="1"):
        main(["train", "fin_salience", "notes.csv", *options])
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["notes.csv"]


def test_english_notes(train, tmp_path):
    notes = [
        {"text": f"{stance} Sales of {goods} in {place} {verb}."}
        for goods in ("chips", "steel", "toys", "paint", "drugs", "cars")
        for place in ("Asia", "Europe", "Texas", "Brazil")
        for stance, verb in (("Slightly positive.", "rose sharply"), ("[Negative]", "fell sharply"))
    ]
    report = train("fin_salience", write_lines(tmp_path / "notes.jsonl", notes), lang="en")
    assert sum(report.texts.values()) == len(notes)
    assert finspacy.load(report.output)("Sales fell sharply.")._.fin.polarity.label == "negative"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_save_that_fails_leaves_nothing_to_block_the_rerun(tmp_path, monkeypatch, failure):
    path, to_disk = write_table(tmp_path / "notes.csv", NOTES), spacy.Language.to_disk

    def fail_at_the_end(nlp, folder):
        to_disk(nlp, folder)
        if tmp_path in folder.parents:  # and not for a checkpoint
            raise failure

    with monkeypatch.context() as patch, pytest.raises(type(failure)):
        patch.setattr(spacy.Language, "to_disk", fail_at_the_end)
        finspacy.train("fin_salience", path, tmp_path / "model", steps=1)
    assert list(tmp_path.iterdir()) == [path]
