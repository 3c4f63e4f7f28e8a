"""What the shipped English weights make of plain cases."""

import subprocess
import sys

import pytest
import spacy

import finspacy


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Sales fell because demand was weak.", [("demand was weak", "because", "Sales fell")]),
        ("Lower rates boosted home sales.", [("Lower rates", "boosted", "home sales")]),
        ("The firm has sold goods such as steel since 2019.", []),
    ],
)
def test_relations(nlp_en, text, expected):
    assert [(r.cause.text, r.clue.text, r.effect.text) for r in nlp_en(text)._.fin.relations] == expected


def test_uncertainty(nlp_en):
    doc = nlp_en("Orders dropped sharply. Nobody knows how long the downturn will last.")
    assert [sentence.uncertainty > 0.5 for sentence in doc._.fin.sentences] == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "Orders dropped sharply.",
        pytest.param(
            "Orders dropped sharply. Nobody knows how long the downturn will last.",
            marks=pytest.mark.xfail(reason="the shipped weights call this neutral; see docs/accuracy.md"),
        ),
    ],
)
def test_polarity(nlp_en, text):
    assert nlp_en(text)._.fin.polarity.label == "negative"


def test_a_host_pipeline_gives_the_same_result(nlp_en):
    host = spacy.blank("en")
    host.add_pipe("sentencizer")
    text = "Acme Inc. raised prices. We expect margins to widen because freight costs have fallen."
    line = finspacy.add_pipes(host)(text)._.fin.to_dict()
    assert line == nlp_en(text)._.fin.to_dict()
    assert line["forecasts"][0]["reason"]["text"] == "freight costs have fallen"


def test_evidence(nlp_en, tmp_path):
    filing = (
        "Pump sales decreased 12% due to weaker mining demand. Valve sales increased due to new contracts."
    )
    with finspacy.EvidenceStore(tmp_path / "store.db", create=True, lang="en") as store:
        store.add(nlp_en(filing))
        assert finspacy.why(store, "pump revenue is down")[0].cause.text == "weaker mining demand"


def test_japanese_text_is_refused(nlp_en):
    with pytest.raises(finspacy.FinspacyError, match="--lang ja"):
        nlp_en("円安により増益。")


def test_no_japanese_dictionary_is_loaded():
    script = (
        "import sys, finspacy; finspacy.load('en')('Sales rose.'); print('sudachidict_core' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
