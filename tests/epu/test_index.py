import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import lxml.html
import openpyxl
import pytest

import finspacy
from finspacy import Document, FinspacyError

POLICY = "The economy is uncertain while Congress debates."
NO_POLICY = "The economy is uncertain."
CALM = "Congress says that the economy grew."


def articles(month, hits, total, source=None, hit=POLICY):
    meta = {"source": source} if source else {}
    return [
        Document(f"{hit if n < hits else CALM} Item {n}.", f"{month}/{n}", published=f"{month}-15", meta=meta)
        for n in range(total)
    ]


def keyword(documents, lang="en", **options):
    return finspacy.index(documents, lang, method="keyword", **options)


def column(result, name="index"):
    return [row[name] for row in result.rows]


def output(result, format):
    stream = io.BytesIO()
    result.write(format, stream)
    return stream.getvalue().decode("utf-8-sig")


def save(path, lines):
    path.write_text("".join(json.dumps(line, default=str) + "\n" for line in lines))
    return path


def newspapers():
    counts = {"A": [(1, 10), (2, 10), (3, 10), (4, 10)], "B": [(3, 5), (1, 5), (2, 5), (4, 5)]}
    return [
        article
        for source, months in counts.items()
        for month, (hits, total) in enumerate(months, 1)
        for article in articles(f"2024-0{month}", hits, total, source)
    ]


def test_the_keyword_index_equals_the_case_on_paper():
    #                 Jan  Feb  Mar | Apr   deviation, Jan to Mar
    # A's share       0.1  0.2  0.3 | 0.4   0.1
    # B's share       0.6  0.2  0.4 | 0.8   0.2
    # A / 0.1         1    2    3   | 4
    # B / 0.2         3    1    2   | 4
    # their mean      2    1.5  2.5 | 4     whose mean from Jan to Mar is 2
    result = keyword(newspapers(), base="2024-01:2024-03")
    assert column(result) == [100, 75, 125, 200]
    assert column(result, "uncertain") == [4, 3, 5, 8] and column(result, "documents") == [15] * 4


def test_later_months_and_sources_never_change_the_past():
    before = keyword(newspapers(), base="2024-Q1")
    later = articles("2024-05", 9, 10, "A") + articles("2024-05", 1, 3, "C") + articles("2024-06", 2, 3, "C")
    after = keyword(later + newspapers(), base="2024-Q1")
    assert [row | {"peak": None} for row in before.rows] == [row | {"peak": None} for row in after.rows[:4]]
    assert column(after)[4:] == [450, None]
    assert "base period: C. Their documents: 6." in after.notes[1]


def test_sources_can_be_pooled_or_shown_apart():
    assert column(keyword(newspapers(), source="")) == [80, 60, 100, 160]
    apart = keyword(newspapers(), by="source")
    assert column(apart, "source") == [*"AAAABBBB"]
    assert column(apart) == [40, 80, 120, 160, 120, 40, 80, 160]


def test_a_period_without_documents_is_missing_not_zero():
    documents = articles("2023-12", 1, 2) + articles("2024-02", 0, 2)
    assert column(keyword(documents)) == [200, None, 0]
    assert column(keyword(documents, period="quarter"), "period") == ["2023-Q4", "2024-Q1"]
    assert column(keyword(documents, period="day")) == [200, *[None] * 61, 0]
    rows = csv.DictReader(io.StringIO(output(keyword(documents), "csv")))
    assert [(row["period"], row["index"], row["documents"]) for row in rows][1] == ("2024-01", "", "0")


def test_an_empty_text_is_not_a_calm_one():
    blanks = [Document(text, published="2024-02-01") for text in ("", " \u3000", "-")]
    result = keyword(articles("2024-01", 1, 2) + articles("2024-02", 1, 2) + blanks)
    assert column(result) == [100, 100] and "empty 3," in result.notes[0]


def test_undated_documents_and_duplicates_are_reported():
    documents = articles("2024-01", 1, 2, "A") + articles("2024-01", 1, 1, "B") + [Document(POLICY)]
    documents.append(Document(f" {documents[0].text}\n", "copy", published="2024/1/15", meta={"source": "A"}))
    assert keyword(documents).notes[0] == "Documents counted: 3. Left out: undated 1, duplicates 1."
    assert keyword(documents, keep_duplicates=True).documents == 4


@pytest.mark.parametrize(
    ("lang", "text", "options", "counts"),
    [
        ("en", "ECONOMIC uncertainty at the White\nHouse", {}, True),
        ("en", NO_POLICY, {}, False),
        ("en", NO_POLICY, {"scope": "economic"}, True),
        ("en", "An uncertain Congress", {"scope": "economic"}, False),
        ("en", "Uneconomic uncertainty in Congress", {}, False),
        ("en", "Economic uncertainties at the Fed", {}, True),
        ("en", "Regulatory uncertainty hurts the economy.", {}, True),
        ("en", "Economic uncertainty fed the slump", {}, False),
        ("en", "The economy moves uncertainly in Congress", {}, False),
        ("en", "Economic uncertainly, Congress", {"terms": {"uncertainty": ["uncertain*"]}}, True),
        ("en", POLICY, {"terms": {"policy": ["tariff"]}}, False),
        ("ja", "税制改正で景気の先行きは不透明だ。", {}, True),
        ("ja", "景気の先行きは不透明だ。", {}, False),
        ("ja", "ＴＰＰで景気が不安だ。", {"terms": {"policy": ["TPP"]}}, True),
    ],
)
def test_which_documents_count(lang, text, options, counts):
    assert column(keyword([Document(text, published="2024-01-01")], lang, **options), "uncertain") == [counts]


def test_the_band_is_wilsons_and_covers_the_true_rate():
    row = keyword(articles("2024-01", 5, 10) + articles("2024-02", 0, 10), base="2024-01").rows[1]
    assert (row["low"], row["high"]) == (0, pytest.approx(100 * 0.27753 / 0.5, abs=0.01))
    rng = random.Random(0)
    months = [f"{year}-{month:02}" for year in range(2000, 2020) for month in range(1, 13)]
    draws = [(m, sum(rng.random() < 0.2 for _ in range(30)), 30, s) for m in months for s in "AB"]
    rows = keyword(article for draw in draws for article in articles(*draw)).rows
    assert 0.91 < sum(row["low"] <= 100 <= row["high"] for row in rows) / len(rows) < 0.99


def test_peaks_are_apart_and_name_their_documents():
    documents = [a for n, hits in enumerate([1, 8, 7, 1, 6, 1], 1) for a in articles(f"2024-0{n}", hits, 10)]
    peaks = keyword(documents).series[0].peaks
    assert [peak.period for peak in peaks] == ["2024-02", "2024-05"]
    assert (peaks[0].documents[0]["id"], peaks[0].documents[0]["sentence"]) == ("2024-02/0", POLICY)
    assert POLICY in output(keyword(documents), "text")


def test_a_published_workbook_is_compared_and_plotted(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Year", "Month", "Main", "Other"])
    for month, value in [(4, 40), (3, 25), (2, 15), (1, 20)]:
        book.active.append([2024, month, value, 50 - value])
    book.active.append(["Source: a footnote"])
    book.save(path := tmp_path / "公表.xlsx")
    options = {"base": "2024-Q1", "compare": path}
    result = keyword(newspapers(), **options)
    assert column(result, "published") == [20, 15, 25, 40]
    assert keyword(newspapers(), **options, compare_column="other").series[0].correlation == pytest.approx(-1)
    assert column(keyword(newspapers(), **options, period="quarter"), "published") == [20, 40]
    legend = lxml.html.fromstring(output(result, "html")).xpath("//figcaption")[0].text_content()
    assert "公表" in legend and "r = 1.000" in legend
    with pytest.raises(FinspacyError, match="longer than a day"):
        keyword(newspapers(), compare=path, period="day")


def test_its_own_csv_serves_as_a_published_series(tmp_path):
    (path := tmp_path / "old.csv").write_text(output(keyword(newspapers()), "csv"))
    assert keyword(newspapers(), compare=path).series[0].correlation == pytest.approx(1)


@pytest.mark.parametrize("format", ["text", "jsonl", "csv", "html"])
def test_counts_come_without_an_index_when_nothing_is_uncertain(format):
    result = keyword(articles("2024-01", 0, 3, "<b>=x"), by="source")
    assert column(result) == [None] and "counts but no index" in result.notes[1]
    assert "2024-01" in output(result, format) and (format != "html" or "<b>" not in output(result, format))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": "2019"}, "they run from 2024-01 to 2024-04"),
        ({"base": "2024:2019"}, "write it like 2015:2019"),
        ({"by": "region"}, "no 'region'; they have source"),
        ({"terms": {"polisy": ["tax"]}}, "not 'polisy'"),
        ({"terms": {"policy": "tax"}}, "must be a list"),
        ({"terms": __file__}, "write UTF-8 lines like"),
        ({"period": "week"}, "month, quarter, day"),
        ({"lang": "ja"}, "--lang en"),
    ],
)
def test_bad_options_say_what_to_do(options, message):
    with pytest.raises(FinspacyError, match=message):
        keyword(newspapers(), **options)


def test_no_dates_is_an_error():
    with pytest.raises(FinspacyError, match="no dated documents"):
        keyword([Document(POLICY)])


def analysed(published, sentences):
    """A line of `analyze`, from each sentence's text and score."""
    text = "".join(sentence for sentence, _ in sentences)
    spans = [
        {"start": text.index(s), "end": text.index(s) + len(s), "text": s, "uncertainty": u}
        for s, u in sentences
    ]
    cause, effect = ({"start": 0, "end": end, "text": text[:end]} for end in (2, len(text)))
    details = {"id": published, "text": text, "published": published, "source": "a.jsonl", "row": 1}
    relations = [{"cause": cause, "effect": effect, "clue": None, "subject": None, "score": 0.9}]
    return details | {"uncertainty": 0.5, "sentences": spans, "relations": relations}


def test_analysed_lines_keep_their_scores_and_causes(tmp_path):
    january = analysed(
        "2024-01-05", [("税制が変わる。", 0.0), ("先は読めない。", 0.8), ("晴れた。", 0.0), ("迷う。", 0.8)]
    )
    february = analysed("2024-02-05", [("予算は通った。", 0.1)])
    path = save(tmp_path / "lines.jsonl", [january, february])
    result = finspacy.index(path)
    assert column(result) == [200, 0]
    assert result.rows[0]["peak"][0]["causes"][0]["cause"] == "税制"
    assert column(finspacy.index(path, scope="policy"), "rate") == [0.25, 0]


def test_the_model_finds_uncertainty_without_keywords_and_its_cause():
    texts = {
        "2024-01-10": "来客数は前年より増えている。",
        "2024-02-10": "原油価格の高騰により、先行きは見通せない。",
        "2024-03-10": "売上は順調に伸びている。",
    }
    result = finspacy.index([Document(text, published=day) for day, text in texts.items()])
    (peak,) = result.series[0].peaks
    assert peak.period == "2024-02" and "原油価格" in peak.documents[0]["causes"][0]["cause"]


def test_the_command_counts_keywords_without_a_model(tmp_path):
    lines = [{"text": d.text, "published": d.published} | d.meta for d in newspapers()]
    path = save(tmp_path / "news.jsonl", [*lines, {"text": POLICY}])
    (terms := tmp_path / "terms.toml").write_text('policy = ["congress"]')
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("finspacy"), "index", path]
    options = [
        "--lang",
        "en",
        "--method",
        "keyword",
        "--base",
        "2024-Q1",
        "--terms",
        terms,
        "--format",
        "csv",
    ]
    run = subprocess.run([*command, *options], capture_output=True, encoding="utf-8-sig", check=True)
    assert [float(row["index"]) for row in csv.DictReader(io.StringIO(run.stdout))] == [100, 75, 125, 200]
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "undated 1" in run.stderr and "typer" in imported and not {"spacy", "torch"} & imported


def about(published, *sentences):
    """Each sentence is its text, its uncertainty, and its scores for trade and for disease."""
    line = analysed(published, [(text, uncertainty) for text, uncertainty, *_ in sentences])
    for span, (*_, trade, disease) in zip(line["sentences"], sentences, strict=True):
        span["topics"] = {"trade": trade, "disease": disease}
    return line


def test_each_topic_has_a_series_of_its_own_uncertain_sentences(tmp_path):
    lines = [
        about("2020-04-01", ("感染の収束が見えない。", 0.6, 0.01, 0.45), ("関税は下がった。", 0.2, 0.19, 0)),
        about("2020-05-01", ("先は読めない。", 0.9, 0.1, 0.1)),
        about("2020-06-01", ("関税の行方は不透明だ。", 0.9, 0.8, 0)),
    ]
    result = finspacy.index(save(tmp_path / "lines.jsonl", lines), by="topic")
    assert column(result, "topic") == ["trade"] * 3 + ["disease"] * 3
    assert column(result, "rate") == [0, 0, 1, 0.5, 0, 0] and result.documents == 3
    assert [s.peaks[0].documents[0]["sentence"][:2] for s in result.series] == ["関税", "感染"]
    page = lxml.html.fromstring(output(result, "html"))
    assert (
        page.xpath("//h2/text()") == ["貿易・関税", "感染症"] and "集計した文書は3件" in page.text_content()
    )


def test_a_column_called_topic_is_still_the_users_own():
    documents = [Document(POLICY, published="2024-01-01", meta={"Topic": "cars"})]
    assert column(keyword(documents, by="topic"), "topic") == ["cars"]
    with pytest.raises(FinspacyError, match="topics are learnt by the model"):
        keyword(documents, by="fin_topic")


def test_a_pipeline_without_topics_says_so(tmp_path, monkeypatch):
    old = analysed("2024-01-05", [("先は読めない。", 0.8)])
    monkeypatch.setattr("finspacy.batch.analyser.Analyser", lambda recipe: lambda documents: [old])
    with pytest.raises(FinspacyError, match="has not learnt topics"):
        finspacy.index(save(tmp_path / "lines.jsonl", [old]), by="topic")


def test_the_index_as_a_workbook():
    keyword(newspapers(), base="2024-Q1").write("xlsx", stream := io.BytesIO())
    book = openpyxl.load_workbook(stream)
    assert [cell.value for cell in book["index"]["B"]] == ["index", 100, 75, 125, 200]
    assert book["cautions"]["A2"].value.startswith("Documents counted: 60")
