import pytest

from finspacy.annotations.summary import summarise
from finspacy.annotations.totals import free_totals


def fact(metric="sales", value=None, **fields):
    usual = dict.fromkeys(("scope", "direction", "change_percent", "previous_value", "revision"))
    usual |= {
        "status": "actual",
        "earlier_period": False,
        "speaker": "company",
        "score": 0.9,
        "span": [0, 9],
        "item": [0, 3],
        "drivers": [],
    }
    row = usual | {"metric": metric, "value": value, "currency": "JPY"} | fields
    return row | {
        "read_from": {"revision": row["revision"], "change": row["change_percent"], "previous": None}
    }


def driver(theme, sign, score=0.9, status="actual"):
    return {"span": [0, 1], "theme": theme, "sign": sign, "status": status, "score": score}


@pytest.mark.parametrize(
    "fields", [{"scope": "食品事業"}, {"status": "forecast"}, {"earlier_period": True}, {"score": 0.1}]
)
def test_only_the_companys_own_result_counts(fields):
    assert summarise([fact(value=100, **fields)], [], None)["sales"] is None


def test_mentions_of_one_figure_complete_each_other():
    facts = [
        fact(value=1000),
        fact(value=1004, direction="down", change_percent=-2.0, score=0.6),
        fact(value=30),
    ]
    assert summarise(facts, [], None)["sales"] == {
        "value": 1004,
        "direction": "down",
        "change_percent": -2.0,
        "source": "text",
    }


def test_words_alone_give_a_direction_unless_they_disagree():
    assert summarise([fact(direction="up")], [], None)["sales"]["direction"] == "up"
    assert summarise([fact(direction="up"), fact(direction="down")], [], None)["sales"] is None


def test_guidance_follows_the_companys_operating_profit():
    facts = [
        fact("sales", status="forecast", revision="raised"),
        fact("operating_profit", status="forecast", revision="raised", speaker="analyst"),
        fact("operating_profit", status="forecast", revision="raised", scope="音楽"),
        fact("operating_profit", status="forecast", revision="cut", score=0.6),
    ]
    assert summarise(facts, [], None)["guidance"] == "cut"
    assert summarise(facts[1:3], [], None)["guidance"] is None


def test_themes_are_of_results_only():
    drivers = [driver("fx", "helped"), driver("fx", "hurt"), driver("china", "hurt", status="forecast")]
    assert summarise([], [*drivers, driver(None, "hurt"), driver("labour", "hurt", 0.2)], None)["themes"] == {
        "fx": "both"
    }


def at(start, length=3):
    return {"span": [start, start + 20], "item": [start, start + length]}


def test_a_part_is_not_taken_for_the_whole_where_a_larger_figure_is_given():
    change = {"direction": "up", "change_percent": 5.0}
    facts = [
        fact(value=300, score=0.99, **at(5000), **change),
        fact("operating_profit", 20, score=0.99, **at(5025)),
        fact(value=1000, score=0.7, **at(6000), **change),
        fact("operating_profit", 90, score=0.7, **at(6025)),
    ]
    summary = summarise(facts, [], None)
    assert (summary["sales"]["value"], summary["operating_profit"]["value"]) == (1000, 90)


def test_net_profit_is_the_owners_share():
    facts = [fact("net_profit", 100, **at(0, 4)), fact("net_profit", 92, score=0.8, **at(30, 16))]
    assert summarise(facts, [], None)["net_profit"]["value"] == 92


def test_the_prose_gives_the_direction_that_a_table_lacks():
    stated = {"sales": {"value": 1003, "previous_value": None, "change_percent": None, "source": "table"}}
    sales = summarise([fact(value=1000, direction="down", change_percent=-4.0)], [], stated)["sales"]
    assert sales == {"value": 1003, "direction": "down", "change_percent": -4.0, "source": "table"}


def test_a_total_after_the_segments_loses_the_last_ones_scope():
    rows = [
        ("sales", 700, "食品"),
        ("sales", 300, "物流"),
        ("sales", 990, "物流"),
        ("operating_profit", 9, "物流"),
    ]
    facts = [fact(metric, value, scope=scope, **at(25 * i)) for i, (metric, value, scope) in enumerate(rows)]
    free_totals(facts)
    assert [row["scope"] for row in facts] == ["食品", "物流", None, None]
