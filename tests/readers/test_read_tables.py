import json
import tracemalloc
from datetime import date

import pytest
from openpyxl import Workbook

from finspacy.readers import read, read_rows, sources

TABLE = '証券コード,日付,コメント,担当\n7203,2024/5/14,"円安により,増益。\n来期も堅調。",3\n130A,,減益。,\n'
EXPECTED = [
    ("7203", "2024-05-14", "円安により,増益。\n来期も堅調。", {"担当": "3"}),
    ("130A", None, "減益。", {"担当": ""}),
]


def contents(path, **options):
    return [(each.company, each.published, each.text, each.meta) for each in read(path, **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-8-sig", "utf-16"])
def test_the_shortest_table_in_each_encoding(write, encoding):
    path = write("a.csv", "銘柄,コメント\n7203,増益\n".encode(encoding))
    assert contents(path) == [("7203", None, "増益", {})]


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace("より;", "より,"),
        TABLE.replace(",", "\t").replace("より\t", "より,"),
        TABLE.replace("証券コード,日付,コメント", " Company ,DATE,Text"),
        TABLE.replace("2024/5/14", "令和6年5月14日"),
        f"決算メモ,,,\n日付,2024/6/1\n\n{TABLE},,,\n\n",
    ],
)
def test_the_same_table_saved_another_way(write, table):
    assert contents(write("a.csv", table)) == EXPECTED


def test_workbook(tmp_path):
    workbook = Workbook()
    workbook.active.append(["表紙"])
    for title in ("5月", "6月"):
        sheet = workbook.create_sheet(title)
        sheet["B2"] = "決算メモ"
        sheet.append([None, "証券コード", "日付", "コメント", "担当"])
        sheet.append([None, 7203, date(2024, 5, 14), EXPECTED[0][2], 3])
        sheet.append([None, "130A", None, "減益。"])
    workbook.save(path := tmp_path / "a.xlsx")
    assert contents(path) == EXPECTED * 2
    assert [each.id.removeprefix(str(path)) for each in read(path)] == [":4", ":5", ":6月:4", ":6月:5"]


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(tmp_path, refusal):
    workbook = Workbook()
    workbook.active["A1"], workbook.active["ZZ200000"] = "text", "x"
    workbook.save(path := tmp_path / "a.xlsx")
    assert "cells in a sheet" in refusal(path)


def test_named_columns(write, refusal):
    path = write("a.csv", "番号,所感\nn1,増益。\n")
    assert "no text column among 番号, 所感" in refusal(path)
    assert "no id column '連番'" in refusal(path, columns={"text": "所感", "id": "連番"})
    assert [each.id for each in read(path, columns={"text": "所感", "id": "番号"})] == ["n1"]
    assert list(read_rows(path)) == [(2, {"番号": "n1", "所感": "増益。"})]


def test_broken_rows_are_never_misread(write):
    errors = []
    path = write("a.csv", 'code,text\n7203,up, then down\n6301,fine\n9984,"never closed\nat all\n')
    assert [each.company for each in read(path, on_error=errors.append)] == ["6301"]
    assert "row 2: 3 cells" in str(errors[0]) and "row 4: a quotation mark" in str(errors[1])


def test_memory_does_not_grow_with_rows(write):
    def peak(rows):
        path = write("a.csv", "コメント\n" + f"{'円安により増益となった。' * 30}\n" * rows)
        tracemalloc.start()
        assert sum(1 for _ in read(path, encoding="utf-8")) == rows
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < peak(300) + 100_000


def saved(tmp_path, *rows, edit=lambda workbook: None):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    edit(workbook)
    workbook.save(path := tmp_path / "a.xlsx")
    return path


def outcome(path, **options):
    """The documents, and every message without the file's name."""
    messages = []
    documents = list(read(path, on_error=messages.append, on_left_out=messages.append, **options))
    return documents, [str(message).removeprefix(str(path)) for message in messages]


def test_every_sheet_is_read_or_named(tmp_path):
    def edit(workbook):
        workbook.active["Z1048576"].number_format = "0.0"
        workbook.create_sheet("5月")["A1"], workbook["5月"]["A2"] = "所感", "減益でした。"
        workbook.create_sheet("計算")["XFD2000"], workbook["計算"]["A1"] = 1, 1
        workbook["計算"].sheet_state = "hidden"

    documents, messages = outcome(saved(tmp_path, ["本文"], ["増益。"], edit=edit))
    assert [each.text for each in documents] == ["増益。"]
    assert messages[0] == ":計算: left out 1 sheet that the workbook hides"
    assert messages[1].startswith(":5月: no text column among 所感")


def test_merged_cells(tmp_path):
    def edit(workbook):
        for cells in ("B3:B4", "B5:B6", "C5:C6"):
            workbook.active.merge_cells(cells)

    rows = [
        [],
        [None, "コード", "本文"],
        [None, "999A", "増益。"],
        [None, None, "減益。"],
        [None, "998A", "増収。"],
    ]
    documents, _ = outcome(saved(tmp_path, *rows, edit=edit))
    assert [(each.row, each.company) for each in documents] == [(3, "999A"), (4, "999A"), (5, "998A")]


def test_the_fuller_of_two_text_columns_is_read_and_the_other_named(write):
    documents, messages = outcome(write("a.csv", "内容,コメント\n円安で増益。,\n原料高で減益。,確認済\n"))
    assert [each.text for each in documents] == ["円安で増益。", "原料高で減益。"]
    assert "(コメント), as the text is in 内容" in messages[0]


def test_an_empty_text_column_is_refused(write, refusal):
    assert "'本文' is empty" in refusal(write("a.csv", "日付,本文\n2024/5/1,\n"))


def test_total_and_unit_rows_are_counted(write):
    documents, messages = outcome(
        write("a.csv", "日付,本文,売上\n,,百万円\n2024/5/1,増益。,3\n合計,,3\n,合計,3\n")
    )
    assert (len(documents), messages) == (1, [", from row 2: left out 3 rows with no text"])


@pytest.mark.parametrize(
    ("dates", "options", "expected"),
    [
        (["2/5/2024", "1/25/2024"], {}, ["2024-02-05", "2024-01-25"]),
        (["2.5.2024 9:30", "25.1.2024"], {}, ["2024-05-02T09:30:00", "2024-01-25"]),
        (["2/5/24"], {"day_first": True}, ["2024-05-02"]),
        (["2/5/2024"], {"day_first": False}, ["2024-02-05"]),
        (["2/5/2024", "3/4/2024"], {}, []),
        (["2/5/2024", "1/25/2024", "25/1/2024"], {}, ["2024-01-25", "2024-01-25"]),
        ([2024.09, 2024.1], {}, ["2024-09-30", "2024-10-31"]),
        (["2024.1", "2024.10"], {}, ["2024-01-31", "2024-10-31"]),
        ([2024.1, 2024.11], {}, ["2024-11-30"]),
    ],
)
def test_a_column_settles_its_ambiguous_dates_or_they_are_refused(write, tmp_path, dates, options, expected):
    workbook = saved(tmp_path, ["date", "text"], *([day, "a"] for day in dates))
    array = write("a.json", json.dumps([{"published": day, "text": "a"} for day in dates], indent=1))
    for path in (workbook, array):
        documents, messages = outcome(path, **options)
        assert [each.published for each in documents] == expected
        assert ["ambiguous" in message for message in messages] == [True] * (len(dates) - len(expected))


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_stray_quotation_mark_swallows_no_row(write, separator):
    texts = ['"円安"で増益。', '"値上げが浸透。', "減益。", '画面は27"', '"未完。', "増収。"]
    rows = "".join(f"{number}{separator}{text}\n" for number, text in enumerate(texts))
    assert [each.text for each in read(write("a.csv", f"id{separator}本文\n{rows}"))] == texts


def test_a_quoted_cell_of_several_lines_with_commas_stays_one(write):
    text = "Sales rose, as planned.\nIn 2024, costs fell."
    assert [each.text for each in read(write("a.csv", f'id,text\n1,"{text}"\n'))] == [text]


@pytest.mark.parametrize(
    ("name", "rows"), [("a.csv", "text\n{}\nb\n"), ("a.jsonl", '{{"text": "a"}}\n{}\n{{"text": "b"}}')]
)
def test_rows_after_an_overlong_line_are_read(write, monkeypatch, name, rows):
    monkeypatch.setattr(sources, "MAX_LINE_CHARACTERS", 100)
    documents, messages = outcome(write(name, rows.format("x" * 350)))
    assert documents[-1].text == "b" and messages == [", row 2: past the limit of 100 characters in a line"]


def test_parquet(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    table = pytest.importorskip("pyarrow").table(
        {"本文": ["増益。"], "code": [7203], "date": [date(2024, 5, 14)]}
    )
    parquet.write_table(table, path := tmp_path / "a.parquet")
    assert contents(path) == [("7203", "2024-05-14", "増益。", {})]
