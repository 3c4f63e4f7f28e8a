"""DataFrames in and out, and the names that spaCy and editors see."""

import ast
from pathlib import Path

import pandas as pd
import pytest
import spacy

import finspacy

TEXTS = [
    "円安により、売上高は120億円に増加しました。",
    "受注が伸びているため、来期は増収を見込みます。先行きは不透明です。",
]


def test_to_frame_has_a_row_for_each_result(nlp):
    docs = list(nlp.pipe([*TEXTS, "This text is in another language."]))
    for rows in ("sentences", "relations", "forecasts", "facts"):
        counts = [len(getattr(doc._.fin, rows)) for doc in docs]
        assert finspacy.to_frame(docs, rows).doc.tolist() == [
            i for i, n in enumerate(counts) for _ in range(n)
        ]
    assert finspacy.to_frame(docs[0], "relations").cause.tolist() == ["円安"]
    assert finspacy.to_frame(docs).not_analysed.notna().tolist() == [False, False, True]
    assert "cause" in finspacy.to_frame([], "relations").columns
    with pytest.raises(finspacy.FinspacyError, match="relations"):
        finspacy.to_frame(docs, "relation")


def test_a_frame_or_a_column_is_an_input():
    frame = pd.DataFrame(
        {
            "本文": [*TEXTS, None],
            "証券コード": [6301, None, 7203],
            "日付": pd.to_datetime(["2024-05-01", None, None]),
        },
        index=["a", "b", "c"],
    ).assign(desk="autos")
    found = finspacy.to_frame(finspacy.analyze(frame))
    assert found.id.tolist() == ["a", "b", "c"] and found.desk.tolist() == ["autos"] * 3
    assert (found.company[0], found.published[0][:10]) == ("6301", "2024-05-01")
    assert [line["text"] for line in finspacy.analyze(frame["本文"])] == [*TEXTS, ""]
    with pytest.raises(finspacy.FinspacyError, match="desk"):
        list(finspacy.analyze(frame[["desk", "日付"]], on_error=print))


def test_spacy_loads_the_package(nlp):
    assert spacy.load("finspacy")(TEXTS[0])._.fin.to_dict() == nlp(TEXTS[0])._.fin.to_dict()
    config = {"components.fin_causal.threshold": 0.3}
    changed = spacy.load("finspacy", exclude=["fin_facts"], disable=["fin_salience"], config=config)
    assert changed.disabled == ["fin_salience"] and "fin_facts" not in changed.component_names
    assert changed.get_pipe("fin_causal").threshold == 0.3


def test_editors_see_every_top_level_name():
    tree = ast.parse(Path(finspacy.__file__).read_text("utf-8"))
    imported = {
        name.asname for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for name in node.names
    }
    assert set(finspacy.__all__) == imported - {None} <= set(dir(finspacy))
    assert all(callable(getattr(finspacy, name)) for name in finspacy.__all__)
    assert finspacy.__version__.count(".") == 2
