from recipes.corpora.facts_figures import Known, figure_passages


def test_a_tables_figures_are_found_in_the_prose():
    paragraphs = [
        "売上高は前期比200億円増の1,200億円（前期比20.0％増）となりました。",
        "（食品事業）",
        "売上高は300億円（前期比5.0％減）となりました。",
        "次期は売上高1,300億円を見込んでおります。",
    ]
    [record] = figure_passages(paragraphs, [Known("sales", 120_045e6, 100_038e6)], "ja")

    def quoted(fact, key):
        return fact.get(key) and record["text"][slice(*fact[key])]

    assert [
        (f["status"], *(quoted(f, key) for key in ("scope", "value", "change"))) for f in record["facts"]
    ] == [
        ("actual", None, "1,200億円", "20.0％"),
        ("actual", "食品事業", "300億円", "5.0％"),
        ("forecast", None, "1,300億円", None),
    ]
    assert record["incomplete"] == ["facts"]
