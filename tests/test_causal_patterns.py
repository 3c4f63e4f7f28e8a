import pickle
import re
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from finspacy.errors import InputError, PipelineError

NAME = "fin_causal_patterns"
TEXT = "売上高は、円高の影響により減少しました。"


@pytest.fixture(scope="module")
def ginza():
    pytest.importorskip("ja_ginza")
    return spacy.load("ja_ginza", exclude=["ner"])


@pytest.fixture(scope="module")
def patterns(ginza):
    return ginza.create_pipe(NAME)


def quotes(doc):
    return [
        tuple(span and span.text for span in (r.cause, r.clue, r.effect, r.subject))
        for r in doc._.fin.relations
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("円安によって利益が増えた。", [("円安", "によって", "利益が増えた", None)]),
        ("円高による売上の減少が続いた。", [("円高", "による", "売上の減少", None)]),
        (TEXT, [("円高の影響", "により", "減少しました", "売上高")]),
        ("減収は、天候不順によるものです。", [("天候不順", "によるもの", "減収", None)]),
        ("利益が減った。これは、円高によるものです。", [("円高", "によるもの", "利益が減った", None)]),
        ("利益が減った。主な要因は、円高です。", [("円高", "主な要因は", "利益が減った", None)]),
        ("また、客足が落ちた。そのため、店を閉めた。", [("客足が落ちた", "そのため", "店を閉めた", None)]),
        (
            "輸出は伸びたものの、猛暑が続いたため、客足が落ちたが、利益は増えた。",
            [("猛暑が続いた", "ため", "客足が落ちた", None)],
        ),
        (
            "円安により原価が上がったため、値上げした。",
            [
                ("円安", "により", "原価が上がった", None),
                ("円安により原価が上がった", "ため", "値上げした", None),
            ],
        ),
        ("4月から東京で販売する。販路を広げるため、出店した。", []),
        ("新製品の投入により拡販に努めた。", []),
        ("そのため、店を閉めた。", []),
        ("により", []),
        ("\n", []),
        ("", []),
    ],
)
def test_patterns(ginza, patterns, text, expected):
    assert quotes(patterns(ginza(text))) == expected


def test_fin_clues_rejects_and_confirms(ginza, patterns):
    text = "業種によって違いがある。長雨で客足が落ちた。"
    doc = ginza("円安により増収となった。長雨で客足が落ちた。")
    assert [clue for _, clue, _, _ in quotes(patterns(doc))] == ["により"]
    doc.spans["fin_clues"] = [doc.char_span(14, 15)]
    assert quotes(patterns(doc)) == [("長雨", "で", "客足が落ちた", None)]

    doc = patterns(ginza.create_pipe("fin_clues")(ginza(text)))
    assert quotes(doc) == [("長雨", "で", "客足が落ちた", None)]
    assert [doc._.fin.relations[0].score] == doc.user_data["fin_clue_scores"]


def test_results_are_stored_and_scored_like_fin_causal(ginza, patterns):
    doc = pickle.loads(pickle.dumps(patterns))(ginza(TEXT))
    stored = next(DocBin(docs=[doc], store_user_data=True).get_docs(ginza.vocab))
    assert quotes(stored) == quotes(doc)
    assert [span.label_ for span in stored.spans["fin_relations"]] == ["cause", "effect", "clue", "subject"]
    gold = ginza.make_doc(TEXT)
    gold.user_data["fin_relations"] = [
        {"cause": [5, 10], "effect": [13, 19], "clue": [10, 13], "subject": [0, 3]}
    ]
    assert set(patterns.score([Example(doc, gold)]).values()) == {1.0}


def test_own_clue_list_replaces_ours(ginza, tmp_path):
    (tmp_path / "clues.tsv").write_text("# ours\nlink\t0.8\tのあおりで\n", "utf-8-sig")
    own = ginza.create_pipe(NAME, config={"clues": str(tmp_path / "clues.tsv")})
    doc = own(ginza(TEXT + "不況のあおりで受注が減った。"))
    assert quotes(doc) == [("不況", "のあおりで", "受注が減った", None)]
    assert doc._.fin.relations[0].score == 0.8


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("link 1 で".encode("cp932"), "UTF-8"),
        (b"# none", "empty"),
        (b"\nlink", "line 2: write a kind"),
        (b"verb 1 x", "the kinds are"),
        (b"link 90 x", "from 0 to 1"),
        (b"link 1 (x", "line 1: missing"),
    ],
)
def test_bad_clue_list(ginza, tmp_path, content, message):
    if content:
        (tmp_path / "clues.tsv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        ginza.create_pipe(NAME, config={"clues": str(tmp_path / "clues.tsv")})


def test_needs_a_japanese_parse(ginza, patterns):
    for doc in (ginza.make_doc(TEXT), ginza(TEXT * 2)[:5].as_doc(copy_user_data=True)):
        with pytest.raises(PipelineError, match="ja_ginza"):
            patterns(doc)
    with pytest.raises(PipelineError, match="only for Japanese"):
        spacy.blank("en").add_pipe(NAME)


def test_the_manual_example_runs(ginza):
    page = (Path(__file__).parent.parent / "docs" / "causal-patterns.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
