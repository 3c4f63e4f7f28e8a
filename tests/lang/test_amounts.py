from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finspacy.lang import rules_for
from finspacy.lang.figures import FigureReader

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
FULL_WIDTH = str.maketrans("0123456789,.%", "０１２３４５６７８９，．％")


def amounts(lang, text):
    return rules_for(lang).amounts.find(text, 0, len(text))


def figures(lang, text, roles, metric="operating_profit", item="", movement=None):
    """`roles` has a letter for each amount: its value, change or previous value."""
    found = dict(zip(roles, amounts(lang, text), strict=True))
    reader = FigureReader(text, rules_for(lang).amounts)
    return reader.read(item, metric, *map(found.get, "vcp"), movement)


@pytest.mark.parametrize(
    ("lang", "text", "number", "currency"),
    [
        ("ja", "1兆2,345億円", 1_234_500_000_000, "JPY"),
        ("ja", "１兆3,169億40百万円", 1_316_940_000_000, "JPY"),
        ("ja", "299億２千２百万円", 29_922_000_000, "JPY"),
        ("ja", "288,842 千円", 288_842_000, "JPY"),
        ("ja", "△3億円", -300_000_000, "JPY"),
        ("ja", "マイナス3,245百万円", -3_245_000_000, "JPY"),
        ("ja", "3万5000円", 35_000, "JPY"),
        ("ja", "12円50銭", "12.5", "JPY"),
        ("ja", "営業益520億に", 52_000_000_000, "JPY"),
        ("ja", "18.5億ドル", 1_850_000_000, "USD"),
        ("ja", "¥5.2bn", 5_200_000_000, "JPY"),
        ("en", "$1.2 billion", 1_200_000_000, "USD"),
        ("en", "$ 7.2\xa0million", 7_200_000, "USD"),
        ("en", "€450m", 450_000_000, "EUR"),
        ("en", "$(0.12)", "-0.12", "USD"),
        ("en", "45 cents", "0.45", "USD"),
        ("en", "3.1 trillion yen", 3_100_000_000_000, "JPY"),
    ],
)
def test_sums(lang, text, number, currency):
    [amount] = amounts(lang, text)
    assert (amount.number, amount.currency) == (Decimal(number), currency)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        *(
            ("ja", text)
            for text in ("100～120億円", "100億円～120億円", "1,23億円", "1.2.3億円", "100億円台")
        ),
        *(
            ("ja", text)
            for text in (
                "3億5兆円",
                "数百億円",
                "十数億円",
                "前期比12％）",
                "3割5分",
                "2兆円5億円",
                "2024年3月期",
            )
        ),
        *(("ja", text) for text in ("1,2\n34億円", "1,234,\n567百万円", "9" * 400 + "円")),
        *(
            ("en", text)
            for text in ("$4.10-$4.20", "$1.2 to $1.4 billion", "between $3 million and $4 million")
        ),
        *(("en", text) for text in ("3% to 5%", "$1,23 million", "more than doubled", "in 2023")),
    ],
)
def test_what_cannot_be_read_for_certain_has_no_number(lang, text):
    assert all(amount.number is None for amount in amounts(lang, text))


@pytest.mark.parametrize(
    ("change", "percent"),
    [
        ("（前期比71.1％）", -28.9),
        ("（前期比112.5％）", 12.5),
        ("（前期比112.5％増）", 112.5),
        ("（同2.1倍）", 110),
        ("（YoY▲12%）", -12),
        ("（前年同期比＋８％）", 8),
        ("、前期比5.2％の減益", -5.2),
        ("と2割増", 20),
        ("と半減", -50),
    ],
)
def test_japanese_changes(change, percent):
    assert figures("ja", "営業利益は42億円" + change, "vc").change_percent == percent


@pytest.mark.parametrize(
    ("lang", "item", "text", "roles", "expected"),
    [
        ("ja", "営業利益", "は520億円→430億円", "pv", (43e9, 52e9, -1)),
        ("ja", "OP", "520→430億円", "pv", (43e9, 52e9, -1)),
        ("ja", "営業損失", "は3億円（前期は5億円）", "vp", (-3e8, -5e8, 1)),
        ("ja", "営業損失", "は3億円（前期は営業利益5億円）", "vp", (-3e8, 5e8, -1)),
        ("ja", "営業損益", "は3億円の黒字（前期は5億円の赤字）", "vp", (3e8, -5e8, 1)),
        ("ja", "営業利益", "は3億円（前期△5億円）", "vp", (3e8, -5e8, 1)),
        ("ja", "営業利益", "は△3億円（前期は5億円）", "vp", (-3e8, 5e8, -1)),
        ("ja", "営業損失", "は3億円（前期比20％増）", "vc", (-3e8, None, -1)),
        ("en", "operating loss", " narrowed to $3 million from $5 million", "vp", (-3e6, -5e6, 1)),
        ("en", "net income", " of $3 million, against a loss of $5 million", "vp", (3e6, -5e6, 1)),
        ("en", "profit", " rose from $1.2 to $1.4 billion", "pv", (1.4e9, 1.2e9, 1)),
        ("en", "profit", " fell $3 million to $5 million", "cv", (5e6, None, -1)),
    ],
)
def test_losses_turnarounds_and_comparisons(lang, item, text, roles, expected):
    read = figures(lang, item + text, roles, item=item)
    assert (read.value, read.previous_value, read.movement) == expected


def test_a_bare_sum_under_a_note_of_scale_is_null():
    assert figures("en", "(in millions) Revenue was $9,152.", "v", "sales").value is None
    assert figures("en", "(in millions) EPS was $2.70.", "v", "eps").value == 2.7


@st.composite
def written_yen(draw):
    millions = draw(st.integers(1, 10**9))
    separator, space = draw(st.sampled_from([",", ""])), draw(st.sampled_from(["", " "]))
    groups = draw(
        st.sampled_from(
            [
                [(millions, "百万")],
                [(millions * 1000, "千")],
                [(millions // 10**6, "兆"), (millions % 10**6 // 100, "億"), (millions % 100, "百万")],
                [(millions // 100, "億"), (millions % 100 * 100, "万")],
                [(millions // 100, "億"), (millions % 100 // 10, "千"), (millions % 10, "百"), ("", "万")],
                [(Decimal(millions) / 100, "億")],
            ]
        )
    )
    if groups[-1][0] == "" and millions % 100 == 0:
        groups = groups[:1]
    parts = (scale if n == "" else f"{n:{separator}}{space}{scale}" for n, scale in groups if n != 0)
    sign = draw(st.sampled_from(["", "△", "▲", "－"]))
    text = sign + "".join(parts) + "円"
    return text.translate(FULL_WIDTH) if draw(st.booleans()) else text, millions * 10**6 * (-1 if sign else 1)


@seeded
@given(
    written_yen(),
    st.sampled_from(["売上高は", "2024年3月期：", ""]),
    st.sampled_from(["となった。", "（予想）", ""]),
)
def test_yen_are_read_back_however_they_are_written(written, before, after):
    text, number = written
    [amount] = amounts("ja", before + text + after)
    assert (amount.start, amount.end, amount.number) == (len(before), len(before + text), number)


@seeded
@given(
    st.decimals("0.01", "9999", places=2),
    st.sampled_from([("", 1), (" million", 10**6), ("bn", 10**9), (" Billion", 10**9)]),
    st.sampled_from([("${:,}", 1), ("US${}", 1), ("$({:,})", -1), ("-${}", -1)]),
)
def test_dollars_are_read_back_however_they_are_written(number, scale, style):
    [amount] = amounts("en", f"Sales in 2023 were {style[0].format(number)}{scale[0]}, a record.")
    assert amount.number == number * scale[1] * style[1]


@seeded
@given(st.decimals("50", "999", places=1))
def test_a_ratio_and_its_change_agree(ratio):
    change = f"{abs(ratio - 100)}％{'増' if ratio > 100 else '減'}"
    read = (
        figures("ja", f"42億円（前期比{written}）", "vc").change_percent for written in (f"{ratio}％", change)
    )
    assert set(read) == {float(ratio - 100)}


@seeded
@given(
    st.sampled_from(["ja", "en"]),
    st.lists(
        st.sampled_from([*"019,.兆億百万千円％%倍△-～→()$ \n", "前期比", " to ", "from ", " million", "半減"])
    ).map("".join),
)
def test_any_text_gives_ordered_amounts(lang, text):
    edges = [edge for amount in amounts(lang, text) for edge in (amount.start, amount.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
