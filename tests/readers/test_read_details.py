"""A company and a date come from markup, a cover, a header line, a column or the user."""

import pytest

from finspacy.batch import read_inputs
from finspacy.metadata import normalise_company
from finspacy.readers import find_files, read

BODY = "円安により、営業利益は増加しました。"
COVER = """<div style="display:none"> E99999 999A0 甲製作所</div><h1>【表紙】</h1><table>
<tr><td>【提出書類】</td><td>有価証券報告書</td></tr><tr><td>【提出先】</td><td>関東財務局長</td></tr>
<tr><td>【提出日】</td><td>2024年６月27日</td></tr><tr><td>【会社名】</td><td>株式会社 甲製作所</td></tr>
<tr><td>【本店の所在の場所】</td><td>東京都（連絡は下記で行っております。）</td></tr></table>"""


def details(path, **options):
    return [(each.company, each.name, each.published) for each in read(path, **options)]


@pytest.fixture(params=["txt", "html", "docx"])
def note(request, write, word):
    def note(*lines):
        if request.param == "docx":
            return word("".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines))
        template = "<p>{}</p>" if request.param == "html" else "{}\n"
        return write(f"note.{request.param}", "".join(map(template.format, lines)))

    return note


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["甲製作所（999A）　2024年5月15日"], ("999A", "甲製作所", "2024-05-15")),
        (["2024/5/15 甲製作所 (999A.T)"], ("999A", "甲製作所", "2024-05-15")),
        (["999A 甲製作所", "令和6年5月15日（水）"], ("999A", "甲製作所", "2024-05-15")),
        (["【決算速報】甲製作所（999A、東証プライム）"], ("999A", "甲製作所", None)),
        (["取材メモ", "2024/5/15", "証券コード：999A"], ("999A", None, "2024-05-15")),
        (["取材メモ 2024.5.15", "銘柄：甲製作所（999A）"], ("999A", "甲製作所", "2024-05-15")),
        (["Norvik Inc. (NYSE: NRVK)", "15 May 2024"], ("NRVK", "Norvik Inc.", "2024-05-15")),
        (["Norvik (NRVK) | May 15, 2024"], ("NRVK", "Norvik", "2024-05-15")),
        (["Ticker: NRVK", "Date: May 15, 2024"], ("NRVK", None, "2024-05-15")),
    ],
)
def test_header_lines(note, header, expected):
    assert details(note(*header, BODY)) == [expected]


@pytest.mark.parametrize(
    "lines",
    [
        ["市況", "円安を受けて、甲製作所(999A.T)の株価が上昇した。"],
        ["業界メモ", "乙工業(998A.T)は値下げ", BODY],
        ["業界メモ", "・乙工業(998A.T) 値下げ", BODY],
        ["甲製作所(999A)", BODY, "乙食品(998A)", BODY],
        ["甲製作所(999A)、乙食品(998A)", BODY],
        ["業績見通し（2024）", BODY],
        ["2024年3月31日現在", BODY, "2024年5月15日"],
        ["競合の乙工業（証券コード：998A）は、2024年5月15日に値下げした。"],
        ["Shares of Norvik (NYSE: NRVK) fell on May 15, 2024."],
        [
            "Norvik (NYSE: NRVK) said that it would cut prices",
            "Three months ended March 31, 2024",
            "Sales fell as a result.",
        ],
        ["Earnings Per Share (EPS)", "Earnings fell as costs rose."],
    ],
)
def test_running_prose_and_sector_notes_give_no_company_or_date(note, lines):
    assert details(note(*lines)) == [(None, None, None)]


def test_an_edinet_cover_is_joined_to_its_body(write, zipped):
    pages = {"S1/0000000.html": COVER, "S1/0102010.html": f"<p>{BODY}</p>"}
    cover, body = (write(name, page) for name, page in pages.items())
    assert list(find_files(body.parent.parent)) == [body.parent]
    for inputs in ([body.parent], [cover, body], [write("a.zip", zipped(pages))]):
        [document] = read_inputs(inputs)
        assert (document.company, document.name, document.published, document.kind, document.text) == (
            "999A", "株式会社甲製作所", "2024-06-27", "有価証券報告書", BODY,
        )  # fmt: skip


def test_an_amendment_has_its_own_date_and_kind(write):
    facts = {
        "DocumentTitleCoverPage": "有価証券報告書（2024年９月２日付け訂正報告書の添付インラインXBRL）",
        "FilingDateCoverPage": "2024-06-27",
        "AnalysisTextBlock": BODY,
    }
    instance = "".join(f"<{name}>{value}</{name}>" for name, value in facts.items())
    [document] = read(write("a.xbrl", f"<xbrl>{instance}</xbrl>"))
    assert (document.published, document.kind) == ("2024-09-02", "訂正有価証券報告書")


def test_an_attachment_is_named_by_its_own_words_or_else_guessed_from_its_folder(write, tmp_path):
    write("乙食品/XBRLData/Attachment/qualitative.htm", f"<p>{BODY}</p>")
    write("甲製作所/qualitative.htm", f"<p>{BODY}</p>")
    write("誤記/qualitative.htm", "<p>（報告企業）</p><p>丙商事株式会社（以下、当社）は日本の会社です。</p>")
    assert [(each.company, each.name, each.name_is_guessed) for each in read(tmp_path)] == [
        (None, "乙食品", True),
        (None, "甲製作所", True),
        (None, "丙商事株式会社", False),
    ]


@pytest.mark.parametrize(
    "signature",
    [
        "thereunto duly authorized, on February&#160;21, 2024.",
        "thereunto duly authorized in Boston on the 21st day of February 2024.",
        "for the year ended December 31, 2023, duly authorized.</p><table><tr><td>/s/</td><td>Feb. 21, 2024",
    ],
)
def test_the_day_an_sec_report_was_signed(write, signature):
    cover = ["SECURITIES AND EXCHANGE COMMISSION", "FORM 10-K", "NORVIK INC.", "(Exact name of registrant)"]
    page = "".join(f"<p>{line}</p>" for line in [*cover, "Sales fell as dealers cut stock.", signature])
    assert details(write("a.htm", page)) == [(None, "NORVIK INC.", "2024-02-21")]


def test_an_edgar_submission(write):
    documents = [
        ("8-K", "Net sales fell 9% because\ndealers cut stock."),
        ("EX-99.1", "<html><p>We expect&#160;a recovery.</p></html>"),
        ("GRAPHIC", "begin 644 logo.jpg\nM_]C_X"),
    ]
    text = "<SEC-DOCUMENT>\nCONFORMED SUBMISSION TYPE:\t8-K\nFILED AS OF DATE:\t\t20240214\n"
    text += "".join(
        f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n{body}\n</TEXT>\n</DOCUMENT>" for kind, body in documents
    )
    left_out = []
    [document] = read(write("a.txt", text), on_left_out=left_out.append)
    assert document.text == "Net sales fell 9% because dealers cut stock.\n\nWe expect a recovery."
    assert (document.published, document.kind, left_out[0].count) == ("2024-02-14", "8-K", 1)


def test_sidecar_rows_with_an_id_match_only_that_document(write):
    rows = (
        '{"id": "a", "company": "999A", "text": "増益。"}\n{"id": "b", "company": "998A", "text": "減益。"}'
    )
    inputs = [write("filings.jsonl", rows), write("other.jsonl", '{"id": "a", "text": "横ばい。"}')]
    sidecar = write("one.csv", f"id,company,published,source\na,999A,2024-05-10,{inputs[0]}\nz,997A,,\n")
    left_out = []
    documents = read_inputs(inputs, sidecar=sidecar, on_left_out=left_out.append)
    assert [(each.company, each.published) for each in documents] == [
        ("999A", "2024-05-10"),
        ("998A", None),
        (None, None),
    ]
    assert [str(each) for each in left_out] == [
        f"{sidecar}, from row 3 (z): left out 1 sidecar row that matched no document"
    ]


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        (
            "998A",
            [
                "乙食品(998A)",
                "乙食品（998A.T）",
                "998A 乙食品",
                "998A乙食品",
                "乙食品 998A",
                "998a",
                "998A-T",
            ],
        ),
        ("NRVK", ["nrvk", "NYSE:NRVK", "NRVK US Equity", "$NRVK", "Norvik Inc. (NRVK)", "NRVK.N"]),
        (None, ["-", "－", "N/A", "n/a", "#N/A", "なし"]),
        ("Norvik (UK)", ["Norvik (UK)"]),
    ],
)
def test_spellings_of_a_company(code, spellings):
    assert [normalise_company(each) for each in spellings] == [code] * len(spellings)
