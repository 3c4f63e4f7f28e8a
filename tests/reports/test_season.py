import io
from datetime import datetime

import openpyxl
import pytest
from lines import (
    FILING,
    analysis,
    brief,
    driver,
    evidence,
    fact,
    filing,
    link,
    page,
    quote,
    season,
    table,
    with_facts,
    written,
)

import finspacy


def cells(row):
    return [" ".join(cell.text_content().split()) for cell in row]


def workbook(records, kind="analysis", **options):
    finspacy.write(records, kind, "xlsx", stream := io.BytesIO(), **options)
    book = openpyxl.load_workbook(stream)
    return book, {
        s.title: [dict(zip(next(s.values), row, strict=True)) for row in s.values][1:] for s in book
    }


def stated(value, previous, percent=None):
    return {
        "value": value,
        "previous_value": previous,
        "change_percent": percent,
        "currency": "JPY",
        "source": "table",
    }


def test_the_table_gives_the_result_whatever_the_tone():
    tree = page(season(), "analysis")
    assert tree.get("lang") == "ja"
    assert cells(tree.xpath("//*[@id='season']/tbody/tr")[1]) == [
        *("998A 若草食品", "2024-05-10", "増収・減益", "1兆2,000億円", "+5.0%", "12億円", "−28.9%"),
        *("下方修正", "円安の進行", "原材料高"),
    ]
    assert "文章のトーン：前向き 90%" in tree.get_element_by_id("d2").text_content()
    assert cells(tree.xpath("//*[@id='themes']//tr")[0]) == ["", "為替", "原材料", "天候"]
    assert cells(tree.xpath("//*[@id='themes']//tr")[1]) == ["999A 青葉", "+", "−", "−"]


@pytest.mark.parametrize("kind", ["analysis", "brief"])
def test_every_link_leads_to_one_place(kind):
    tree = page([*season(padding=60), brief()], kind)
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids)) and {href[1:] for href in tree.xpath("//@href")} <= set(ids)


def test_a_segments_sentence_shows_its_segment():
    card = page(season()[:1], "analysis")
    assert cells(card.xpath("//table[@class='segments']/tr")[0]) == [
        "菓子事業",
        "",
        "",
        "3億円",
        "−10.0%",
        "菓子事業 猛暑",
    ]
    assert cells(card.find_class("to")) == ["菓子事業 客足が鈍りました"]
    assert "[菓子事業] 客足が鈍りました" in written(season(), "analysis", "text")
    assert table(season(), "analysis")[0]["scope"] == "菓子事業"


@pytest.mark.parametrize(
    ("value", "previous", "shown"),
    [
        (-2e8, 5e8, ["赤字転落", "−2億円", "赤字転落"]),
        (-2e8, -5e8, ["赤字縮小", "−2億円", "赤字縮小"]),
        (-5e8, -2e8, ["赤字拡大", "−5億円", "赤字拡大"]),
        (35e6, -2e8, ["黒字転換", "3,500万円", "黒字転換"]),
    ],
)
def test_a_loss_is_told_in_words(value, previous, shown):
    line = with_facts(FILING, [], stated={"operating_profit": stated(value, previous, 150.0)})
    row = cells(page([line, line], "analysis").xpath("//*[@id='season']/tbody/tr")[0])
    assert [row[2], *row[5:7]] == shown


def test_a_stated_figure_leads_to_its_sentence_and_another_profit_is_named():
    text = "増益でした。経常利益は4,629百万円です。"
    line = with_facts(text, [], stated={"ordinary_profit": stated(4_629_000_000, 4e9, 15.7)})
    tree = page([line, line], "analysis")
    cell = tree.xpath("//*[@id='season']/tbody/tr")[0][5]
    assert cells([cell]) == ["経常 46.2億円"]
    assert tree.get_element_by_id(cell.xpath("a/@href")[0][1:]).text_content() == "4,629百万円"


def test_english_documents_get_an_english_page():
    text = "Sales fell 4% to $1.25 billion。"
    line = with_facts(text, [fact(text, text[:-1], "sales", 1.25e9, -4.0, currency="USD")])
    tree = page([line, line], "analysis")
    assert tree.get("lang") == "en"
    assert cells(tree.xpath("//*[@id='season']/tbody/tr")[0])[2:5] == ["sales down", "$1.25bn", "−4.0%"]


def test_without_facts_the_table_has_the_tone_and_the_key_sentence():
    tree = page([analysis(), analysis()], "analysis")
    assert cells(tree.xpath("//*[@id='season']/tbody/tr")[0])[2:] == ["前向き 90%", "2%", FILING]
    assert "fin_facts" in tree.find_class("cautions")[0].text_content()


def test_the_terminal_and_the_csv_have_the_same_overview():
    last = written(season(), "analysis", "text").splitlines()[-2].split()
    assert last == [
        "998A",
        "若草食品",
        "2024-05-10",
        "1兆2,000億円",
        "+5.0%",
        "12億円",
        "−28.9%",
        "cut",
        "円安の進行",
        "原材料高",
    ]
    row = table(season(), "analysis", rows="documents")[1]
    names = ("result", "sales", "operating_profit_change_percent", "guidance", "helped", "hurt")
    assert [row[name] for name in names] == [
        "増収・減益",
        "1200000000000",
        "-28.9",
        "cut",
        "円安の進行",
        "原材料高",
    ]


def test_a_workbook_has_numbers_dates_and_its_cautions():
    _, sheets = workbook(season(), cautions=["a.pdf: the file is empty"])
    assert list(sheets) == ["documents", "facts", "themes", "causes", "forecasts", "cautions"]
    row = sheets["documents"][1]
    assert (row["sales"], row["operating_profit_change_percent"]) == (12 * 10**11, -28.9)
    assert (row["company"], row["published"]) == ("998A", datetime(2024, 5, 10))
    assert [(r["theme"], r["sign"], r["scope"]) for r in sheets["themes"][2:3]] == [
        ("weather", "hurt", "菓子事業")
    ]
    assert len(sheets["facts"]) == 12 and sheets["causes"][0]["cause"] == "猛暑"


def test_users_text_stays_text_in_a_workbook():
    texts = ["=1+1", "{=A1}", "007", "mailto:a", "<r>a & b</r>", "1-2"]
    meta = {f"={n}": text for n, text in enumerate(texts)} | {"long": 10**17 + 1, "odd": "\ud800"}
    book, sheets = workbook([analysis(meta=meta)])
    assert [sheets["documents"][0][name] for name in meta] == [*texts, str(10**17 + 1), "?"]
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)


def test_rows_beyond_a_sheets_limit_go_on_to_another(monkeypatch):
    monkeypatch.setattr("finspacy.reports.workbook.MAX_ROWS", 6)
    _, sheets = workbook(season())
    assert {name: len(rows) for name, rows in sheets.items() if "facts" in name} == {"facts": 6, "facts 2": 6}


def test_another_packages_results_appear_in_every_format():
    lines = [filing("999A", "青葉", 9, 1.0, custom={"esg": 0.75}), season()[1]]
    lines[0]["sentences"][1]["custom"] = {"climate": True}
    tree, text, (_, sheets) = page(lines, "analysis"), written(lines, "analysis", "text"), workbook(lines)
    assert [cells(row)[-1] for row in tree.xpath("//*[@id='season']//tr")] == ["esg", "0.75", ""]
    assert "猛暑で客足" in tree.xpath("//dt[.='climate']/following-sibling::dd")[0].text_content()
    assert "esg          0.75" in text and "climate      ✓" in text
    assert table(lines, "analysis", rows="documents")[0]["esg"] == "0.75"
    assert sheets["documents"][0]["esg"] == 0.75 and sheets["sentences"][1]["climate"] is True


@pytest.mark.parametrize(
    "path", ["/home/sato/My Files/q1.pdf", r"C:\Users\sato\決算 資料\q1.pdf", r"\\sato\x\q1.pdf"]
)
def test_a_page_shows_no_absolute_path(path):
    cited = evidence(document=path, source=path, name=None, company=None)
    examples = {
        "analysis": [analysis(id=path, source=path, company=None), analysis(id=f"{path}:2")],
        "brief": [brief([cited, cited | {"document": "q1"}], id=path)],
        "chain": [link(1, None) | cited],
        "documents": [{"id": path, "source": path, "pairs": 1}],
    }
    for kind, records in examples.items():
        html = written(records, kind, "html", cautions=[f"{path}: on 01/02/2024, the same as {path}"])
        assert "sato" not in html and "q1.pdf: on 01/02/2024, the same as q1.pdf" in html


def test_a_chain_opens_with_the_companies_helped_and_hurt():
    figure = {"metric": "sales", "scope": "北米", "value": 412e8, "currency": "JPY", "change_percent": 28.4}
    links = [
        link(1, None, sign="helped", tone="good", offsets=False, **figure),
        link(2, 1, sign="hurt", company="997A"),
        link(3, None, sign="hurt", tone="bad", company="998A", name=None, metric=None, offsets=False),
    ]
    tree = page(links, "chain")
    assert cells(tree.xpath("//*[@id='helped']//li")) == [
        "999A 青葉 北米 売上高 412億円 +28.4% 円安で輸出が伸びた"
    ]
    assert [item.get("data-company") for item in tree.xpath("//*[@id='hurt']//li")] == ["998A"]
    lines = written(links, "chain", "text").splitlines()
    assert lines[:2] == ["Companies helped: 1", "  999A 青葉 · [北米] 売上高 412億円 +28.4%"]


def test_a_brief_shows_the_call_whose_forecast_it_is_and_weak_evidence():
    text = "投資判断は買いを継続。目標株価を4,200円に引き上げる。営業利益を95億円に上方修正する。"
    ours = {"status": "forecast", "speaker": "analyst"}
    facts = [
        fact(text, "投資判断は買いを継続", "rating", revision="unchanged", **ours),
        fact(text, "目標株価を4,200円", "target_price", 4200, previous_value=3800, revision="raised", **ours),
        fact(
            text, "営業利益を95億円", "operating_profit", 95e8, previous_value=9e9, revision="raised", **ours
        ),
    ]
    passage = f"前の文。{FILING}次の文。"
    found = [evidence(context=quote(passage, passage, 96)), evidence(score=0.3)]
    forecast = {
        "forecast": quote(text, "営業利益を95億円に上方修正する"),
        "reason": quote(text, "買い"),
        "score": 1,
    }
    note = with_facts(text, facts, forecasts=[forecast | {"evidence": found}])
    tree = page([note], "brief")
    assert cells(tree.find_class("tile")) == [
        "投資判断 投資判断は買いを継続 据え置き",
        "目標株価 3,800円 → 4,200円 引き上げ",
    ]
    assert cells(tree.xpath("//*[@class='estimates']//tr")[0]) == [
        "営業利益",
        "90億円 → 95億円",
        "",
        "引き上げ アナリスト予想",
    ]
    assert cells(tree.find_class("neighbour")) == ["前の文。", "次の文。"]
    assert [box.get("class") for box in tree.find_class("evidence")] == ["evidence", "evidence weak"]
    assert (
        "  by         analyst" in (printed := written([note], "brief", "text")) and "Weak evidence" in printed
    )
    [row] = table([note], "brief")
    assert (row["speaker"], row["target_price"], row["evidence_is_weak"]) == ("analyst", "4200", "False")


def test_the_main_driver_is_the_whole_companys_and_no_balance_sheet_item():
    text = (
        "菓子は新製品のヒットで増益。\n増収効果と円安の進行で増益。\n借入金の返済が進んだため、負債は減少。"
    )
    words = [
        ("新製品のヒット", "helped", "pricing"),
        ("増収効果", "helped", "demand"),
        ("円安の進行", "helped", "fx"),
    ]
    drivers = [driver(text, *each) for each in (*words, ("借入金の返済が進んだ", "hurt"))]
    facts = [
        fact(text, "増益", "operating_profit", scope="菓子", drivers=drivers[:1]),
        fact(text, "円安の進行で増益", "operating_profit", drivers=drivers[1:3]),
        fact(text, "負債は減少", "balance_sheet"),
    ]
    [row] = table([with_facts(text, facts, drivers)], "analysis", rows="documents")
    assert (row["helped"], row["hurt"]) == ("円安の進行", "")
