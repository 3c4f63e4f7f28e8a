"""The figures and the guidance that a filing states in XBRL or in tables."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import finspacy
from finspacy.readers import read

PROSE = "<p>当連結会計年度は、円安により増益となりました。</p>"
NET = "親会社株主に帰属する当期純利益"
HEADER = "（単位：百万円）|前連結会計年度|当連結会計年度|増減率（％）"
RESULTS = [HEADER, "売上高|1,000|1,100|10.0", "営業利益又は営業損失（△）|50|△20|－", f"{NET}|40|30|△25.0"]


def table(*rows):
    return (
        "<table>" + "".join(f"<tr><td>{row.replace('|', '</td><td>')}</td></tr>" for row in rows) + "</table>"
    )


def number(name, context, value, more='scale="6"'):
    attributes = f'name="x:{name}" contextRef="{context}" unitRef="JPY" {more}'
    return f"<ix:nonFraction {attributes}>{value}</ix:nonFraction>"


@pytest.fixture
def stated(write):
    def stated(markup):
        """In millions, as (value, previous value, change)."""
        found = next(read(write("a.htm", PROSE + markup))).stated or {}
        return {
            item: each
            if item == "guidance"
            else (
                each["value"] / 1e6,
                each["previous_value"] and each["previous_value"] / 1e6,
                each["change_percent"],
            )
            for item, each in found.items()
            if each
        }

    return stated


@pytest.mark.parametrize(
    "markup",
    [
        table(*RESULTS),
        table(
            "回次||第９期|第10期",
            "決算年月||2023年３月|2024年３月",
            "売上高|（百万円）|1,000|1,100",
            "営業利益|（百万円）|50|△20",
            f"{NET}|（百万円）|40|30",
            "営業活動によるキャッシュ・フロー|（百万円）|70|80",
        ),
        table(*RESULTS[:3], "経常外|1,000|1,000|0.0") + "<p>（続き）</p>" + table(*RESULTS[:2], RESULTS[3]),
        "<p>（単位：億円）</p>"
        + table(f"|売上収益|営業利益|{NET}", "2024年３月期|11|△0.2|0.3", "2023年３月期|10|0.5|0.4"),
        table(
            "|当期|前期",
            "売上高|11億円|10億円",
            "営業利益|△20百万円|50百万円",
            "当期利益|33百万円|44百万円",
            "親会社の所有者|30百万円|40百万円",
        ),
    ],
)
def test_results_tables(stated, markup):
    assert stated(markup) == {
        "sales": (1100, 1000, 10),
        "operating_profit": (-20, 50, None),
        "net_profit": (30, 40, -25),
    }


@pytest.mark.parametrize(
    "markup",
    [
        table(*RESULTS[:3]),
        "<p>（参考）個別業績</p>" + table(*RESULTS),
        table(RESULTS[0].replace("（単位：百万円）", ""), *RESULTS[1:]),
        "<p>中期経営計画</p>"
        + table("（単位：百万円）|2025年３月期|2026年３月期", "売上高|1,000|1,100", f"{NET}|40|30"),
        table(*RESULTS) + table(HEADER, "売上高|5,000|6,000|20.0", f"{NET}|400|300|△25.0"),
    ],
    ids=["segment", "parent alone", "no unit", "plan", "segments with net profit"],
)
def test_tables_that_are_not_surely_the_companys_results(stated, markup):
    assert stated(markup) == {}


@pytest.mark.parametrize(("profit", "guidance"), [("60", "raised"), ("△5", "cut"), ("50", "unchanged")])
def test_revised_forecast_table(stated, profit, guidance):
    rows = [
        f"（百万円）|売上高|営業利益|{NET}",
        "前回予想（Ａ）|1,000|50|30",
        f"今回修正予想（Ｂ）|900|{profit}|30",
    ]
    assert stated(table(*rows, "（ご参考）前期実績（2023年３月期）|800|40|20")) == {"guidance": guidance}


CELLS = [
    "",
    "売上高",
    "営業損失",
    NET,
    "親会社の所有者",
    "当期",
    "前期",
    "2024年",
    "前回予想",
    "今回予想",
    "単位：千円",
]
CELLS += ["1,200", "△3", "(4)", "5億6百万円", "1,", "7.5％", "増減率", "百万円", "増益。"]


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4).map("|".join), max_size=6))
def test_no_table_costs_the_prose(write, rows):
    [document] = read(write("a.htm", PROSE + table(*rows, f"{NET}|1,200|△3")))
    assert document.text.startswith("当連結会計年度は、円安により増益となりました。")


def test_a_unit_above_the_first_figure_holds_for_those_below(stated):
    rows = [f"|営業利益|{NET}", "前回予想|百万円 50|百万円 30", "今回予想|60|30"]
    assert stated(table(*rows)) == {"guidance": "raised"}


def test_tdnet_summary_prefers_consolidated_results(stated):
    markup = number("NetSales", "CurrentYearDuration_NonConsolidatedMember_ResultMember", "700")
    markup += number("NetSales", "CurrentYearDuration_ConsolidatedMember_ResultMember", "1,100")
    markup += number("NetSales", "PriorYearDuration_ConsolidatedMember_ResultMember", "1,000")
    markup += number(
        "OperatingIncome", "CurrentYearDuration_ConsolidatedMember_ResultMember", "20", 'scale="6" sign="-"'
    )
    markup += number("NetSales", "NextYearDuration_ConsolidatedMember_ForecastMember", "1,300")
    assert stated(markup) == {
        "sales": (1100, 1000, 10),
        "operating_profit": (-20, None, None),
        "guidance": "new",
    }


def test_tdnet_revision(stated):
    context = "CurrentYearDuration_ConsolidatedMember_{}Member_ForecastMember"
    markup = number("OperatingIncome", context.format("Previous"), "50") + number(
        "OperatingIncome", context.format("Current"), "45"
    )
    assert stated(markup) == {"guidance": "cut"}


def test_a_quarterly_sec_report_states_its_three_months_for_the_whole_company(write):
    periods = {"half": ("2024-01-01", "2024-06-30"), "segment": ("2024-04-01", "2024-06-30")}
    periods |= {"now": periods["segment"], "before": ("2023-04-01", "2023-06-30")}
    markup = '<ix:nonNumeric name="dei:DocumentType">10-Q</ix:nonNumeric><p>Sales rose as prices rose.</p>'
    markup += '<ix:header><xbrli:unit id="JPY"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    for name, (start, end) in periods.items():
        markup += f'<xbrli:context id="{name}">' + "<xbrli:segment></xbrli:segment>" * (name == "segment")
        markup += (
            f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate></xbrli:context>"
        )
    markup += "</ix:header>" + number("Revenues", "now", "1.2", 'scale="9"')
    markup += "".join(
        number("Revenues", *each) for each in zip(periods, (2300, 501, 1210, 1100), strict=True)
    )
    [document] = read(write("a.htm", markup))
    assert document.stated["sales"] == {
        "value": 1_210_000_000, "previous_value": 1_100_000_000, "change_percent": 10.0,
        "currency": "USD", "source": "xbrl",
    }  # fmt: skip


def test_stated_figures_reach_the_line_and_come_back_from_it(write, tmp_path):
    path = write("a.htm", PROSE + table(*RESULTS))
    [line] = finspacy.analyze(path, only=["fin_sentencizer"])
    assert line["stated"] == next(read(path)).stated
    write("lines.jsonl", json.dumps(line))
    [again] = finspacy.analyze(tmp_path / "lines.jsonl", only=["fin_sentencizer"])
    assert again["stated"] == line["stated"]


def test_a_column_of_ratios_gives_the_change(stated):
    rows = ["|当連結会計年度（百万円）|前期比（％）", "売上高|1,100|108.9", f"{NET}|30|71.1"]
    assert stated(table(*rows)) == {"sales": (1100, None, 8.9), "net_profit": (30, None, -28.9)}
