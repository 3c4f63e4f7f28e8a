import io
import json
import random
import subprocess
import sys

import pytest
from lines import FILING, analysis, brief, evidence, link, page, quote, relation, table, written

import finspacy

STORED = {
    "id": "q1",
    "company": None,
    "name": None,
    "published": None,
    "kind": None,
    "source": None,
    "pairs": 7,
}
EXAMPLES = {
    "analysis": analysis(),
    "brief": brief(),
    "evidence": evidence(),
    "chain": link(1, None),
    "documents": STORED,
}


class Screen(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("format", ["text", "jsonl", "csv", "html"])
@pytest.mark.parametrize("kind", EXAMPLES)
def test_every_kind_in_every_format(kind, format):
    name = "f1" if kind == "analysis" else "q1"
    assert name in written([EXAMPLES[kind]], kind, format)
    assert name not in written([], kind, format).split("</style>")[-1]


@pytest.mark.parametrize("format", ["text", "jsonl", "csv", "html"])
@pytest.mark.parametrize("kind", ["analysis", "brief"])
def test_absent_components_are_left_out(kind, format):
    bare = {"id": "bare", "text": "増収。\ud800", "company": None, "published": None}
    split = bare | {"sentences": [{"start": 0, "end": 3, "salience": None, "uncertainty": None}]}
    output = written([bare, split], kind, format, rows="documents")
    assert output.count("bare") >= 2 and "None" not in output


def test_an_unknown_format_is_named():
    with pytest.raises(finspacy.FinspacyError, match="text, jsonl, csv, xlsx, html, not 'xml'"):
        written([], "analysis", "xml")


def test_writing_imports_no_model_library():
    script = (
        "import finspacy.reports.text, finspacy.reports.csv, finspacy.reports.html, sys; print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"spacy", "torch"} & set(modules.stdout.split())


def test_a_json_line_is_one_line():
    record = analysis(text="増収\u2028減益\x85\ud800")
    assert [json.loads(line) for line in written([record], "analysis", "jsonl").splitlines()] == [record]


def test_text_shows_the_subject_with_the_effect_and_uncertain_sentences():
    text = written([analysis(), brief()], "analysis", "text")
    assert "→ effect   売上高 … 増加しました" in text
    assert "Key sentence 通期は増益を予想する。" in text
    assert "Uncertain    為替は読めない。" in text


def test_text_keeps_the_most_salient_causes_of_a_long_filing():
    parts = [f"要因{n:02}で結果{n:02}。" for n in range(30)]
    text = "".join(parts)
    record = analysis(
        text=text,
        sentences=[quote(text, s) | {"salience": n / 435, "uncertainty": 0} for n, s in enumerate(parts)],
        relations=[relation(text, s[:4], None, s[5:9]) for s in parts],
    )
    output = written([record], "analysis", "text")
    assert "要因22" in output and "要因21" not in output and "and 22 more causes" in output


def test_a_brief_cites_its_evidence_or_says_why_there_is_none():
    text = written([brief(), brief([])], "brief", "text")
    for part in ("999A 青葉 · 2024-05-10 · q1 (q1.pdf, p. 3)", FILING, "similarity 0.80", "none: too old"):
        assert part in text


def test_a_chain_is_a_tree():
    links = [link(1, None, tone="good"), link(2, None, tone="bad"), link(3, 1)]
    lines = written(links, "chain", "text").splitlines()[::2]
    assert [line.split("円安")[0] for line in lines] == ["├─ [good] ", "│  └─ ", "└─ [bad] "]


def test_only_a_terminal_gets_colour_and_wrapping(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "50")
    record = analysis(id="a\x1b[2J\x9b\u202e\nb")
    plain, live = written([record], "analysis", "text"), written([record], "analysis", "text", Screen())
    assert "\x1b" not in plain and FILING in plain
    assert "\x1b[32mpositive" in live and FILING not in live and "a [2J b" in live
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in written([record], "analysis", "text", Screen())


def test_csv_suits_excel():
    output = written([analysis()], "analysis", "csv")
    assert output.startswith("\ufeffid,") and output.count("\ufeff") == 1 and output.count("\r\n") == 3
    meta = {"=a": '=HYPERLINK("x")', "b": " ＝1", "c": "-3.5", "d": "-3+cmd", "e": "𠮷" * 20_000}
    (row,) = table([analysis(meta=meta)], "analysis", rows="documents")
    assert [row[key] for key in ("'=a", "b", "c", "d")] == ["'" + meta["=a"], "' ＝1", "-3.5", "'-3+cmd"]
    assert len(row["e"].encode("utf-16-le")) // 2 <= 32_767 and row["e"].endswith("more characters]")


def test_csv_carries_columns_that_come_late_or_clash():
    rows = table([analysis(meta={"地域": "東北"}), analysis(meta={"score": 3, "担当": "佐藤"})], "analysis")
    assert [(r["地域"], r["担当"], r["meta.score"], r["score"]) for r in rows[1:3]] == [
        ("東北", "", "", "0.9"),
        ("", "佐藤", "3", "0.9"),
    ]


def test_csv_has_a_row_for_each_forecast_with_all_its_evidence():
    rows = table([brief([evidence(), evidence(document="q2")]), brief([])], "brief")
    assert [(r["evidence_document"], r["no_evidence"]) for r in rows] == [("q1", ""), ("", "too old")]
    assert rows[0]["other_evidence"].endswith("増加しました (q2)") and len(rows[0]) < 20


def test_csv_keeps_the_rows_before_a_failure():
    def failing():
        yield analysis()
        raise finspacy.FinspacyError("bad row")

    stream = io.BytesIO()
    with pytest.raises(finspacy.FinspacyError):
        written(failing(), "analysis", "csv", stream)
    assert stream.getvalue().count(b"\r\n") == 3


def test_a_page_marks_nested_relations_in_the_unchanged_text():
    (prose,) = page([analysis()], "analysis").find_class("prose")
    assert prose.text_content() == FILING
    assert [(mark.text, mark.get("class")) for mark in prose.xpath(".//*[@data-results]")] == [
        ("売上高", "subject"),
        ("円安", "cause"),
        ("で", "cause clue"),
        ("輸出が伸びた", "cause effect"),
        ("ため", "clue"),
        ("増加しました", "effect"),
    ]


def test_a_card_marks_its_source_sentence_and_shades_the_note():
    card = page([brief()], "brief")
    assert card.xpath("//blockquote//*[@class='effect']/text()") == ["増加しました"]
    assert card.xpath("//article//*[contains(@class, 'sentence')]/@style") == [
        f"--salience:{share}" for share in ("1.00", "0.71", "0.41")
    ]


@pytest.mark.parametrize("kind", EXAMPLES)
def test_users_text_stays_text_in_a_page(kind):
    markup = '"><script>alert(1)</script><img src=x>'
    record = json.loads(
        json.dumps(EXAMPLES[kind], ensure_ascii=False).replace("売上", json.dumps(markup)[1:-1])
    )
    tree = page([record | {"id": markup, "company": markup, "name": markup}], kind, title=markup)
    assert len(tree.xpath("//script")) == 1 and not tree.xpath("//*[@src or @href[not(starts-with(., '#'))]]")
    assert tree.xpath("//@data-company") == [markup]


def test_any_marks_leave_the_text_whole_and_cover_just_their_words():
    draw = random.Random(0)
    for _ in range(50):
        text = "".join(draw.choices("円安<&>a 𠮷", k=40))

        def span(text=text):
            start, end = sorted(draw.sample(range(41), 2))
            return {"start": start, "end": end, "text": text[start:end]}

        relations = [{"cause": span(), "effect": span(), "score": 1} for _ in range(3)]
        sentences = [{"start": start, "end": start + 18, "salience": 0.5} for start in (0, 20)]
        (prose,) = page(
            [analysis(text=text, sentences=sentences, relations=relations)], "analysis"
        ).find_class("prose")
        places = {n for r in relations for n in range(r["cause"]["start"], r["cause"]["end"])}
        assert prose.text_content() == text
        assert "".join(mark.text for mark in prose.find_class("cause")) == "".join(
            text[n] for n in sorted(places)
        )
