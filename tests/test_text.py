"""Tokens and sentences."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
import sudachidict_core
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy

PIECES = ["売上高", "により", "減少しました", "\r\n", "3.5", "ｶﾞ", "OP", "一つ", "する"]
PIECES += list("は。．！、「」（）(\n 　\t％・…㈱😀")
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def blank(**tokenizer):
    settings = {"@tokenizers": "finspacy.JapaneseTokenizer.v1", **tokenizer}
    return spacy.blank("ja", config={"nlp": {"tokenizer": settings}})


@pytest.fixture(scope="module")
def splitter():
    nlp = blank()
    nlp.add_pipe("fin_sentencizer")
    return nlp


@pytest.fixture(scope="module", params=["A", "C"])
def ours_and_stock(request):
    return blank(split_mode=request.param), spacy.blank(
        "ja", config={"nlp.tokenizer.split_mode": request.param}
    )


def sentences(doc):
    return [sentence.span.text for sentence in doc._.fin.sentences]


@pytest.mark.parametrize(
    "expected",
    [
        ["社長は「受注は底を打った。下期は回復する」と述べた。"],
        ["社長は「受注は底を打った。", "下期は回復する。", "利益も増える。"],
        ["ややネガ\n", "・受注減\n", "・在庫増"],
        ["受注は堅調．", "利益率は３．５％に改善．"],
        ["増収。\n\n　", "減益。"],
        ["当社（以下「甲」という。）は増収でした。", "配当は据え置きます。"],
        ["（単位は百万円です。）", "売上は増えました。"],
        ["１．経営成績\n", "売上は1.5倍でした。"],
        ["円安の影響により、\n利益が増えました。"],
        ["Yahoo!の広告が伸びた！", "本当か？", "もし円高なら減益だ。"],
    ],
)
def test_japanese_sentences(splitter, expected):
    doc = splitter("".join(expected))
    assert doc.text == "".join(expected)
    assert sentences(doc) == [sentence.strip() for sentence in expected]
    assert len(list(doc.sents)) == len(expected)


def test_text_wrapped_at_a_margin_is_rejoined(splitter):
    sentence = "当期の売上高は北米と欧州で建設機械の販売が好調に推移したことに加え"
    sentence += "為替が円安に振れたことから前期を大きく上回る過去最高の水準となりました。"
    wrapped = "\n".join(sentence[i : i + 30] for i in range(0, len(sentence), 30))
    assert sentences(splitter(f"業績の概況\n{wrapped}")) == ["業績の概況", wrapped]


@pytest.mark.parametrize(
    "expected",
    [
        ["Acme Inc. said U.S. sales rose to $1.5 bn.", "The shares gained 2.5%."],
        ["Demand fell in the U.S.", "However, exports held up."],
        ["Mr. Lee expects growth vs. Q1.", '"We are busy," he said.'],
        ["Net sales rose.", "iPhone sales fell."],
    ],
)
def test_english_sentences(expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("fin_sentencizer")
    assert sentences(nlp(" ".join(expected))) == expected


@seeded
@given(text=texts)
def test_sentences_cover_the_text_in_order(splitter, text):
    doc = splitter("増収" + text)
    assert doc.text == "増収" + text
    assert "".join("".join(sentences(doc)).split()) == "".join(doc.text.split())


@seeded
@given(text=texts)
def test_tokens_are_the_stock_ones(ours_and_stock, text):
    ours, stock = (nlp(text) for nlp in ours_and_stock)
    attributes = ["ORTH", "SPACY", "TAG", "POS", "LEMMA", "NORM", "MORPH"]
    assert ours.to_array(attributes).tolist() == stock.to_array(attributes).tolist()
    assert ours.user_data == stock.user_data


def test_no_length_limit_in_a_host_pipeline():
    nlp = finspacy.add_pipes(spacy.blank("ja"))
    assert len(nlp("増収でした。" * 2800)._.fin.sentences) == 2800
    assert nlp("㈱" * 14000).text == "㈱" * 14000
    assert len(nlp("売上高" * 5000)._.fin.sentences) == 1


def test_radicals_are_read_as_kanji(splitter):
    doc = splitter("売上⾼は成⻑した")
    assert doc.text == "売上⾼は成⻑した"
    assert [token.norm_ for token in doc] == [token.norm_ for token in splitter("売上高は成長した")]


def test_threads_share_a_tokenizer(splitter):
    texts = [f"売上は{n}億円でした。" * 50 for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert [doc.text for doc in pool.map(splitter, texts)] == texts


def test_memory_zones_leave_no_stale_words():
    nlp = blank()
    with nlp.memory_zone():
        nlp("稼働率が改善した")
    assert nlp("稼働率が改善した")[-2].lemma_ == "する"


def test_user_dictionary_survives_saving(tmp_path):
    word = "空飛ぶ配送網"
    (tmp_path / "words.csv").write_text(
        f"{word},5146,5146,0,{word},名詞,普通名詞,一般,*,*,*,ソラ,{word},*,A,*,*,*\n", "utf-8"
    )
    system = Path(sudachidict_core.__file__).parent / "resources" / "system.dic"
    command = [
        Path(sys.executable).with_name("sudachipy"),
        "ubuild",
        "-s",
        system,
        "-o",
        "user.dic",
        "words.csv",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    nlp = blank(user_dictionary=str(tmp_path / "user.dic"))
    nlp.to_disk(tmp_path / "saved")
    for each in (nlp, spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp))):
        assert each(f"{word}を作る")[0].text == word
    with pytest.raises(finspacy.FinspacyError, match="user dictionary"):
        blank(user_dictionary=str(tmp_path / "words.csv"))("増収")
