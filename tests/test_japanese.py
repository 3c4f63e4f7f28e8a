"""What the shipped Japanese weights make of plain cases."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy

KNOWN_ERROR = pytest.mark.xfail(reason="the shipped weights get this wrong; see docs/accuracy.md")
SENTENCES = [
    "売上高は、円高の影響により減少しました。",
    "原料が値上がりした。その結果、採算が悪化した。",
    "受注が好調なため、来期は増益を見込む。",
    "先行きは不透明です。",
    "「増収。減益」\n",
    "　（注）",
    "により",
    "12345 ",
    "\n\n",
]


def relations(doc):
    return [
        tuple(span and span.text for span in (r.subject, r.cause, r.clue, r.effect))
        for r in doc._.fin.relations
    ]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("円安によって利益が増えた。", [(None, "円安", "によって", "利益が増えた")]),
        (SENTENCES[0], [("売上高", "円高の影響", "により", "減少しました")]),
        (SENTENCES[1], [(None, "原料が値上がりした", "その結果", "採算が悪化した")]),
        ("需要が落ち込み、売上は減少しました。", [(None, "需要が落ち込み", None, "売上は減少しました")]),
        (
            "営業利益は減少しました。これは原料価格の上昇によるものです。",
            [(None, "原料価格の上昇", "によるもの", "営業利益は減少しました")],
        ),
        ("4月から東京で販売する。", []),
        ("販路を広げるため、出店した。", []),
    ],
)
def test_relations(nlp, text, expected):
    assert relations(nlp(text)) == expected


def test_nested_relations(nlp):
    found = relations(nlp("円高による輸出の減少により、営業利益は前期を下回りました。"))
    assert [(cause, clue) for _, cause, clue, _ in found] == [
        ("円高", "による"),
        ("円高による輸出の減少", "により"),
    ]


@pytest.mark.parametrize(
    "text, uncertain",
    [
        ("来期の需要は見通せない。", True),
        ("客の動きが全く読めない。", True),
        ("今後の売上は天候次第である。", True),
        ("先行きの不透明感は払拭された。", False),
        ("需要の先行きに対する不透明感はすでに払拭されている。", False),
        ("先行きの不透明感は払拭されていない。", True),
        ("不透明感は払拭できない。", True),
        pytest.param("先行きの不安は消えない。", True, marks=KNOWN_ERROR),
        ("売上は大きく落ち込んだ。", False),
    ],
)
def test_uncertainty(nlp, text, uncertain):
    assert (nlp(text)._.fin.uncertainty > 0.5) == uncertain


@pytest.mark.parametrize(
    "text, label",
    [
        ("受注が大きく伸び、利益は過去最高となった。", "positive"),
        ("売上は前年並みで、特に変化はない。", "neutral"),
        ("客数が落ち込み、赤字が拡大している。", "negative"),
    ],
)
def test_polarity_does_not_drift_with_length(nlp, text, label):
    once, often = nlp(text)._.fin, nlp(text * 50)._.fin
    assert once.polarity.label == label
    assert often.polarity == pytest.approx(once.polarity, abs=1e-3)
    assert often.uncertainty == pytest.approx(once.uncertainty, abs=1e-3)
    assert len(often.key_sentences(3)) == 1


def test_boilerplate_is_not_the_key_sentence(nlp):
    key = "主力の建機が北米で伸び、営業利益は前期比40%増となりました。"
    disclaimer = "将来の記述は現時点の情報に基づき、実際の業績は様々な要因により異なる可能性があります。"
    doc = nlp(
        f"{disclaimer}当期の期首から収益認識に関する会計基準を適用しております。{key}該当事項はありません。"
    )
    assert [span.text for span in doc._.fin.key_sentences(1)] == [key]
    assert not doc._.fin.forecasts


@KNOWN_ERROR
def test_a_note_on_restated_accounts_is_not_the_key_sentence(nlp):
    restated = "当該変更により、従来の方法に比べて、売上高は62億円減少し、営業利益は2億円増加しております。"
    assert nlp(restated + "売上高は増加しました。")._.fin.key_sentences(1)[0].text == "売上高は増加しました。"


def test_forecast_with_a_reason_in_another_sentence(nlp):
    [found] = nlp(
        "前期は横ばいだった。北米で建機の受注が急増している。今期の営業利益は120億円を予想する。"
    )._.fin.forecasts
    assert (found.forecast.text, found.reason.text) == (
        "今期の営業利益は120億円を予想する",
        "北米で建機の受注が急増している",
    )


def test_the_caller_may_supply_the_forecast(nlp):
    text = "新薬の販売が伸びているため、増配が可能だ。来期は減収を見込む。"
    [found] = nlp(finspacy.make_doc(nlp, text, forecasts=["増配が可能だ"]))._.fin.forecasts
    assert (found.forecast.text, found.reason.text) == ("増配が可能だ", "新薬の販売が伸びている")
    with pytest.raises(finspacy.FinspacyError, match="not in the text"):
        finspacy.make_doc(nlp, text, forecasts=["減配"])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(text=st.lists(st.sampled_from(SENTENCES), max_size=8).map("".join))
def test_every_span_quotes_the_text(nlp, text):
    line = nlp(text)._.fin.to_dict()
    assert line["text"] == text
    for record in line["relations"] + line["forecasts"]:
        spans = [span for span in record.values() if isinstance(span, dict)]
        for span in spans:
            assert span["text"] == text[span["start"] : span["end"]] == span["text"].strip() != ""
        # A forecast's line item lies inside it.
        bounds = sorted((span["start"], span["end"]) for span in spans if span is not record.get("item"))
        assert all(end <= start for (_, end), (start, _) in zip(bounds, bounds[1:], strict=False))


def test_threads_batches_and_processes_agree(nlp):
    texts = [first + second for first in SENTENCES[:4] for second in SENTENCES]
    expected = [nlp(text) for text in texts]
    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(nlp, texts))
    for docs in (threaded, nlp.pipe(texts), nlp.pipe(texts, n_process=2, batch_size=5)):
        for doc, wanted in zip(docs, expected, strict=True):
            assert relations(doc) == relations(wanted)
            assert doc.cats == pytest.approx(wanted.cats, abs=1e-3)


def test_english_text_is_refused(nlp):
    with pytest.raises(finspacy.FinspacyError, match="--lang en"):
        nlp("Sales fell because demand was weak.")
