from html import escape

import docx
import pytest

from finspacy.readers import find_files, read

FIGURES = "<table>" + "<tr><td>売上高</td><td>1,200</td><td>1,300</td></tr>" * 4 + "</table>"
NARRATIVE = f"""<html><head><title/><style>p {{}}</style></head><body>
<p>○添付資料の目次</p><p>１．経営成績 ………………………… 2</p>
<p>１．経営成績</p>
<p>当期は、海外向けの受注が堅調に推移したことに加え、円安の効果もあり増収とな</p><p>りました。</p>
<table><tr><td>＜機械事業＞</td></tr></table><p>（単位：百万円）</p>{FIGURES}
<p>販売が<b>伸び</b>
ました。<script>alert("増益。")</script></p>
<table><tr><td>部品事業</td><td>120</td><td>原料高により減益でした。</td></tr></table>
<p>（１）連結貸借対照表</p>{FIGURES}<p>- 3 -</p>
<p>（２）注記</p><p>該当事項はありません。</p><p>（３）連結損益計算書</p>{FIGURES}</body></html>"""
PROSE = [
    "１．経営成績",
    "当期は、海外向けの受注が堅調に推移したことに加え、円安の効果もあり増収となりました。",
    "＜機械事業＞",
    "販売が伸びました。",
    "部品事業",
    "原料高により減益でした。",
    "（２）注記",
    "該当事項はありません。",
]


def inline(prefix, **facts):
    tags = (f'<ix:nonNumeric name="{prefix}:{name}">{value}</ix:nonNumeric>' for name, value in facts.items())
    return f'<div style="display:none">{"".join(tags)}</div>'


def details(document):
    return document.company, document.name, document.published, document.kind


SUMMARY = inline(
    "tse-ed-t",
    SecuritiesCode="130A0",
    CompanyName="架空工業",
    FilingDate="2024年５月14日",
    DocumentName="決算短信〔日本基準〕",
)
TDNET = {"XBRLData/Summary/tse-ixbrl.htm": SUMMARY, "XBRLData/Attachment/qualitative.htm": NARRATIVE}


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_html_gives_prose_under_its_headings(write, encoding):
    [document] = read(write("a.htm", NARRATIVE.encode(encoding)))
    assert document.text.split("\n\n") == PROSE


def test_a_long_heading_is_not_joined_to_its_paragraph(write):
    blocks = [
        "２ 報告セグメントごとの売上高、利益又は損失その他の項目の金額の算定方法",
        "会計処理は、連結と同じです。",
    ]
    [document] = read(write("a.htm", "".join(f"<p>{block}</p>" for block in blocks)))
    assert document.text.split("\n\n") == blocks


def test_sec_report(write):
    page = inline("dei", TradingSymbol="EXMP", EntityRegistrantName="Example Inc.", DocumentType="10-K")
    page += """<div>Item 7. Management’s Discussion</div>
    <div>Sales rose in every region during the year because of</div>
    <div>Example Inc. | 2024 Form 10-K | 21</div><hr/><div>higher prices.</div>
    <table><tr><td>•</td><td>Costs fell as freight eased.</td></tr></table>
    <table><tr><td>Date: November&#160;1, 2024</td><td>By:</td><td>/s/</td></tr></table>"""
    [document] = read(write("a.html", page))
    assert details(document) == ("EXMP", "Example Inc.", "2024-11-01", "10-K")
    assert document.text.split("\n\n")[1:] == [
        "Sales rose in every region during the year because of higher prices.",
        "• Costs fell as freight eased.",
    ]


def test_a_page_of_figures_has_no_prose(write, refusal):
    assert "no prose" in refusal(write("a.htm", f"<p>貸借対照表</p>{FIGURES}"))


def test_a_package_is_one_document_zipped_or_not(write, zipped):
    archive = write("a.zip", zipped(TDNET))
    folder = [write(f"filing/{name}", page) for name, page in TDNET.items()][0].parents[2]
    assert list(find_files(folder.parent)) == [archive, folder]
    for path in (archive, folder):
        [document] = read(path)
        assert (document.id, document.text.split("\n\n")) == (str(path), PROSE)
        assert details(document) == ("130A", "架空工業", "2024-05-14", "決算短信")


def test_a_zip_of_anything(write, zipped):
    members = {f"S1/{name}": page for name, page in TDNET.items()}
    path = write("a.zip", zipped({"b.zip": zipped(TDNET), "empty.txt": "", "メモ.txt": "増益。", **members}))
    errors = []
    ids = [document.id for document in read(path, on_error=errors.append)]
    assert ids == [f"{path}:b.zip", f"{path}:メモ.txt", f"{path}:S1"]
    assert [str(error) for error in errors] == [f"{path}:empty.txt: the file is empty"]


def test_zip_limits(write, zipped, refusal):
    assert "zips inside" in refusal(write("a.zip", zipped({"b.zip": zipped({"c.zip": zipped(TDNET)})})))
    content = bytearray(zipped({"a.txt": "a"}))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (600_000_000).to_bytes(4, "little")
    assert "unpacked bytes" in refusal(write("big.zip", bytes(content)))


def test_xbrl_instance(write):
    facts = "<j:SecurityCodeDEI>72030</j:SecurityCodeDEI>"
    facts += "<j:FilingDateCoverPage>2024-06-28</j:FilingDateCoverPage>"
    block = f"<j:AnalysisTextBlock>{escape(NARRATIVE)}</j:AnalysisTextBlock>"
    [document] = read(write("a.xbrl", f'<xbrl xmlns:j="urn:j">{facts}{block}</xbrl>'))
    assert (document.company, document.published, document.text.split("\n\n")) == (
        "7203",
        "2024-06-28",
        PROSE,
    )


def test_entities_are_not_expanded(write, refusal):
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{write("other.txt", "秘密").as_uri()}">]>'
    assert "entities" in refusal(write("a.xbrl", f"{doctype}<xbrl><ATextBlock>&e;です。</ATextBlock></xbrl>"))
    assert "秘密" not in next(read(write("a.htm", f"{doctype}<p>&e;です。</p>"))).text


def test_edinet_csv(write):
    block = "４【分析】（１）概況当期は増収でした。内訳は次のとおりです。"
    block += "機械1,200部品3,400その他5,600合計10,200利益は、減少しました。"
    rows = f"要素ID\tコンテキストID\t値\nj:SecurityCodeDEI\tc\t72030\nj:AnalysisTextBlock\tc\t{block}\n"
    [document] = read(write("a.csv", rows.encode("utf-16")))
    assert document.company == "7203"
    assert document.text.split("\n\n") == [
        "４【分析】",
        "（１）概況",
        "当期は増収でした。内訳は次のとおりです。",
        "利益は、減少しました。",
    ]


def test_word(tmp_path):
    note = docx.Document()
    note.sections[0].header.paragraphs[0].text = "社外秘です。"
    note.add_heading("架空工業 (7203.T)")
    note.add_paragraph("2024年5月14日")
    note.add_paragraph("円安により").add_run("増益。").bold = True
    note.add_paragraph("受注減", style="List Bullet")
    for row, cells in zip(
        note.add_table(2, 2).rows, [("売上高", "1,200"), ("部品", "減益でした。")], strict=True
    ):
        row.cells[0].text, row.cells[1].text = cells
    note.save(path := tmp_path / "a.docx")
    [document] = read(path)
    assert (document.company, document.published) == ("7203", "2024-05-14")
    assert document.text.split("\n\n")[2:] == ["円安により増益。", "• 受注減", "部品", "減益でした。"]
