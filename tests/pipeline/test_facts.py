import json

import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

import finspacy
from finspacy.annotations import set_labels

TEXT = (
    "当期の売上高は1兆2,345億円（前期比3.0％増）、営業損失は3億円（前期は5億円の損失）となりました。\n\n"
    "（精密機器事業）\n\n"
    "原材料高の影響はあったものの、値上げの浸透により、セグメント利益は42億円（前期比112.5％）となりました。\n\n"
    "（今後の見通し）\n\n"
    "通期の営業利益予想を520億円から430億円に下方修正します。"
)


def at(quote):
    return quote and [TEXT.index(quote), TEXT.index(quote) + len(quote)]


def fact(item, end, metric, value, change=None, previous=None, scope=None, **labels):
    start = at(item)[0]
    quotes = {"item": item, "value": value, "change": change, "previous": previous, "scope": scope}
    usual = {"status": "actual", "speaker": "company", "direction": "up", "revision": None}
    span = [start, TEXT.index(end, start) + len(end)]
    return (
        {key: at(quote) for key, quote in quotes.items()} | {"span": span, "metric": metric} | usual | labels
    )


LABELS = {
    "facts": [
        fact("売上高", "）", "sales", "1兆2,345億円", "3.0％増"),
        fact("営業損失", "ました", "operating_profit", "3億円", previous="5億円の損失"),
        fact("セグメント利益", "ました", "operating_profit", "42億円", "112.5％", scope="精密機器事業"),
        fact("営業利益", "します", "operating_profit", "430億円", previous="520億円")
        | {"status": "forecast", "direction": "down", "revision": "cut"},
    ],
    "scopes": [at("精密機器事業")],
    "drivers": [
        {
            "span": at("原材料高の影響"),
            "theme": "input_costs",
            "sign": "hurt",
            "status": "actual",
            "facts": [2],
        },
        {"span": at("値上げの浸透"), "theme": "pricing", "sign": "helped", "status": "actual", "facts": [2]},
    ],
}


def example(nlp, labels):
    return Example(nlp.make_doc(TEXT), set_labels(nlp.make_doc(TEXT), labels))


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A pipeline that knows TEXT by heart, so that these tests do not depend on the shipped weights."""
    fix_random_seed(0)
    nlp = spacy.blank("ja")
    model = {"width": 32, "tok2vec": {"width": 32, "depth": 1, "rate": 1.0}}
    nlp.add_pipe("fin_facts", config={"pretrained": None, "model": model})
    examples = [example(nlp, LABELS)]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.01)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder := tmp_path_factory.mktemp("facts"))
    nlp.folder = folder
    return nlp


def test_a_fact_has_its_scope_figures_and_drivers(taught):
    line = json.loads(json.dumps(taught(TEXT)._.fin.to_dict()))
    segment = line["facts"][2]
    assert segment["span"]["text"] == "セグメント利益は42億円（前期比112.5％）となりました"
    expected = {
        "metric": "operating_profit",
        "scope": "精密機器事業",
        "status": "actual",
        "speaker": "company",
    }
    expected |= {"direction": "up", "value": 42 * 10**8, "currency": "JPY", "change_percent": 12.5}
    assert segment.items() >= expected.items()
    assert [(d["span"]["text"], d["theme"], d["sign"]) for d in segment["drivers"]] == [
        ("原材料高の影響", "input_costs", "hurt"),
        ("値上げの浸透", "pricing", "helped"),
    ]
    assert list(finspacy.to_frame([line], "facts")["value"]) == [12_345e8, -3e8, 42e8, 430e8]


def test_the_summary_is_of_the_whole_company_and_the_period_reported(taught):
    assert taught(TEXT)._.fin.summary == {
        "sales": {"value": 12_345e8, "direction": "up", "change_percent": 3.0, "source": "text"},
        "operating_profit": {"value": -3e8, "direction": "up", "change_percent": None, "source": "text"},
        "ordinary_profit": None,
        "net_profit": None,
        "guidance": "cut",
        "themes": {"input_costs": "hurt", "pricing": "helped"},
    }


def test_stated_figures_win_key_by_key(taught):
    sales = {"value": 90, "previous_value": 100, "change_percent": -10.0, "currency": "JPY", "source": "xbrl"}
    document = finspacy.Document(
        TEXT, stated={"sales": sales, "operating_profit": None, "guidance": "raised"}
    )
    summary = taught(finspacy.make_doc(taught, document))._.fin.summary
    assert summary["sales"] == {"value": 90, "direction": "down", "change_percent": -10.0, "source": "xbrl"}
    assert (summary["operating_profit"]["source"], summary["guidance"]) == ("text", "raised")


def test_a_forecast_carries_its_line_item(taught):
    nlp = spacy.load(taught.folder)
    nlp.add_pipe("fin_forecast")
    [forecast] = nlp(finspacy.make_doc(nlp, TEXT, forecasts=["430億円に下方修正します"]))._.fin.forecasts
    assert (forecast.item.text, forecast.metric, forecast.direction) == (
        "営業利益",
        "operating_profit",
        "down",
    )


def test_a_text_gives_the_same_facts_in_a_batch(taught):
    docs = list(taught.pipe(["（食品事業）", TEXT, "", TEXT]))
    assert docs[1]._.fin.to_dict() == docs[3]._.fin.to_dict() == taught(TEXT)._.fin.to_dict()
    assert not docs[2]._.fin.facts and not any(docs[2]._.fin.summary.values())


def test_users_add_themes(taught):
    def load(themes):
        return spacy.load(taught.folder, config={"components": {"fin_facts": {"themes": themes}}})

    assert load({"materials": ["原材料"]})(TEXT)._.fin.summary["themes"] == {
        "materials": "hurt",
        "pricing": "helped",
    }
    with pytest.raises(finspacy.FinspacyError, match="needs a list of words"):
        load({"materials": [""]})


def test_scores_count_a_wrong_scope_as_a_miss(taught):
    assert taught.evaluate([example(taught, LABELS)])["fact_f1"] == 1
    facts = [row | {"scope": None} for row in LABELS["facts"]]
    scores = taught.evaluate([example(taught, {"facts": facts})])
    assert (scores["fact_precision"], scores["fact_recall"], scores["driver_f1"]) == (0.75, 0.75, None)


def test_partial_labels_teach_only_what_they_say(taught):
    def loss(labels):
        return taught.update([example(taught, labels)], sgd=False)["fin_facts"]

    some = [{"item": at("セグメント利益"), "scope": "part"}]
    assert loss({"facts": some, "incomplete": ["facts"]}) < 1 < loss({"facts": some})
    with pytest.raises(finspacy.FinspacyError, match="'revenue' is no metric"):
        loss({"facts": [{"item": at("売上高"), "metric": "revenue"}]})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "（精密機器事業）原材料高の影響はあったものの、値上げの浸透により、"
            "セグメント利益は42億円（前期比112.5％）となりました。",
            [("operating_profit", "精密機器事業", "up", 42e8, 12.5)],
        ),
        ("鉱山機械の売上が伸び悩んだ。", [("sales", "鉱山機械", "down", None, None)]),
        (
            "タイヤは67%減益、スポーツは13%増益。",
            [
                ("operating_profit", "タイヤ", "down", None, -67),
                ("operating_profit", "スポーツ", "up", None, 13),
            ],
        ),
    ],
)
def test_the_shipped_weights(nlp, text, expected):
    assert [
        (f.metric, f.scope, f.direction, f.value, f.change_percent) for f in nlp(text)._.fin.facts
    ] == expected
