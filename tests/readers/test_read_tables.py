import tracemalloc
from datetime import date

import pytest
from openpyxl import Workbook

from finspacy.readers import read, read_rows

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
