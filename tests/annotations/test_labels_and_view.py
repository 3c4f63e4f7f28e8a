"""Labels on a reference Doc, and the view of the results."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from finspacy.annotations import get_labels, set_labels, targets

TEXT = "円安により利益が増えました。受注が伸びているため、来期は増収を見込みます。先行きは不透明です。"
SPANS = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2, unique=True).map(sorted)
NUMBERS = st.lists(st.integers(0, 2), unique=True)
LABELS = st.fixed_dictionaries(
    {},
    optional={
        "relations": st.lists(
            st.fixed_dictionaries({"cause": SPANS, "effect": SPANS, "clue": st.none() | SPANS})
        ),
        "uncertain": NUMBERS,
        "forecast_scores": st.lists(st.floats(0, 1), min_size=3, max_size=3),
        "another_package": NUMBERS,
    },
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(LABELS)
def test_labels_come_back_from_a_default_docbin(nlp, labels):
    stored = DocBin(docs=[set_labels(nlp.make_doc(TEXT), labels)]).to_bytes()
    found = get_labels(next(DocBin().from_bytes(stored).get_docs(spacy.Vocab())))
    assert found == labels | {"sentences": [[0, 14], [14, 37], [37, 47]]}


def test_next_key_sentences_get_a_smaller_share():
    weights = targets.salience({"sentences": [[0, 1]] * 4, "key_sentence": 1, "next_key_sentences": [0, 3]})
    assert weights.sum() == pytest.approx(1)
    assert weights[1] > weights[0] == weights[3] > weights[2] == 0


def test_reading_results_never_changes_the_doc(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    before = doc.to_bytes()
    assert doc._.fin.sentences[1].span.text.startswith("受注")
    assert doc._.fin.key_sentences(2) and doc._.fin.clues and doc._.fin._repr_html_()
    line = doc._.fin.to_dict()
    line["sentences"].clear()
    line["summary"].clear()
    assert doc.to_bytes() == before
    stored = next(DocBin(docs=[doc]).get_docs(nlp.vocab))
    assert stored.spans["fin_sentences"][2].text == "先行きは不透明です。"


def test_a_notebook_shows_the_results_and_the_text_stays_text(nlp):
    fin = nlp("円安により<script>利益</script>が増えました。")._.fin
    assert "1 sentence," in repr(fin) and "uncertainty 0." in repr(fin)
    assert "<script>" not in fin._repr_html_() and "&lt;script&gt;" in fin._repr_html_()
    assert "円安</td>" in fin._repr_html_()
