import pytest

from finspacy.annotations.summary import summarise


def fact(metric="sales", value=None, **fields):
    usual = dict.fromkeys(("scope", "direction", "change_percent", "previous_value", "revision"))
    usual |= {"status": "actual", "earlier_period": False, "speaker": "company", "score": 0.9, "span": [0, 9]}
    row = usual | {"metric": metric, "value": value, "currency": "JPY"} | fields
    return row | {"read_from": {"revision": row["revision"]}}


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
