"""Withdrawn text, and one filing in two files."""

import pytest

import finspacy

WRONG = "営業利益は、円安の進行により、前期比41.0％増の86億円となりました。"
RIGHT = "営業利益は、値上げの浸透により、前期比14.0％増の68億円となりました。"


def cited(store, **options):
    return [(e.document, e.cause.text) for e in finspacy.why(store, "営業増益", "999A", **options)]


@pytest.mark.parametrize(
    "layout",
    [
        "決算短信の一部訂正について\n\n（訂正前）\n\n{}\n\n（訂正後）\n\n{}",
        "【訂正前】{}\n【訂正後】{}",
        "1. 訂正前\n\n{}\n\n2. 訂正後\n\n{}",
        "誤：{}\n正：{}",
    ],
)
def test_withdrawn_text_is_not_cited_once_its_correction_is_out(empty, add, layout):
    add(layout.format(WRONG, RIGHT), id="correction", company="999A", published="2024-05-20")
    add(WRONG, id="original", company="999A", published="2024-05-10")
    add(WRONG, id="rival", company="998A", published="2024-05-10")
    assert cited(empty, as_of="2024-05-19") == [("original", "円安の進行")]
    assert cited(empty, as_of="2024-05-20") == cited(empty) == [("correction", "値上げの浸透")]
    assert "円安" not in finspacy.why(empty, "営業増益", "999A")[0].context.text
    assert [link.document for link in finspacy.chain(empty, "円安")] == ["rival"]
    empty.remove("correction")
    assert cited(empty) == [("original", "円安の進行")]


def test_an_amended_report_withdraws_the_figures_that_it_restates(empty, add):
    add(WRONG, id="original", company="999A", published="2024-05-10")
    amended = WRONG.replace("86", "68")
    add(amended, id="amended", company="999A", published="2024-05-20", kind="訂正有価証券報告書")
    assert cited(empty) == [("amended", "円安の進行")]


def test_prose_about_a_correction_withdraws_nothing(empty, add):
    add(f"訂正前の数値は用いていません。{WRONG}訂正後の数値で比較しています。", id="plain", company="999A")
    assert cited(empty) == [("plain", "円安の進行")]


@pytest.mark.parametrize("details", [{}, {"company": "999A"}, {"company": "999A", "published": "2024-05-10"}])
def test_one_filing_in_two_files_is_cited_once(empty, add, details):
    add(f"コード番号 999A\n\n{WRONG}", id="pdf", company="999A", published="2024-05-10")
    add(f"経営成績の概況\n\n{WRONG.replace('％', '%')}", id="zip", **details)
    assert len(finspacy.why(empty, "営業増益")) == len(finspacy.chain(empty, "円安")) == 1
