"""Our components behave as spaCy's own do."""

import gc
import weakref

import numpy as np
import pytest
import spacy
from spacy.training import Example

import finspacy

TEXT = "円安により利益が増えました。受注が伸びているため、来期は増収を見込みます。"
ENGLISH = "Sales rose because the yen was weak."
ENCODER = {"@architectures": "finspacy.SmallEncoder.v1"}


def test_thresholds_are_settings_that_are_saved(nlp, tmp_path):
    assert nlp(TEXT)._.fin.relations
    strict = spacy.blank("ja")
    strict.add_pipe("fin_causal", config={"threshold": 1.0, "clue_threshold": 1.0, "implicit_threshold": 1.0})
    strict.to_disk(tmp_path)
    assert not spacy.load(tmp_path)(TEXT)._.fin.relations
    lower = {"threshold": 0.3, "clue_threshold": 0.3}
    assert spacy.load(tmp_path, config={"components": {"fin_causal": lower}})(TEXT)._.fin.relations
    with pytest.raises(finspacy.FinspacyError, match="threshold is a probability"):
        strict.add_pipe("fin_forecast", config={"threshold": 60})


def test_labels_and_what_is_assigned_are_declared(nlp):
    assert nlp.pipe_labels["fin_causal"] == ["cause", "effect", "clue", "subject"]
    for name in ("fin_salience", "fin_uncertainty"):
        assert "doc.cats" in nlp.get_pipe_meta(name).assigns
        assert set(nlp.pipe_labels[name]) <= set(nlp(TEXT).cats)
    assert not any(nlp.analyze_pipes()["problems"].values())


@pytest.mark.parametrize(("drop", "varies"), [(0.0, False), (0.5, True)])
def test_drop_is_honoured(drop, varies):
    host = spacy.blank("ja")
    pipe = host.add_pipe("fin_uncertainty")
    example = Example.from_dict(host.make_doc(TEXT), {"cats": {"fin_uncertainty": 1.0}})
    losses = {round(pipe.update([example], drop=drop)["fin_uncertainty"], 4) for _ in range(4)}
    assert (len(losses) > 1) == varies


def test_a_text_in_another_language_does_not_end_a_stream(nlp):
    first, foreign, last = (doc._.fin for doc in nlp.pipe([TEXT, ENGLISH, TEXT]))
    assert first.to_dict() == last.to_dict() and first.relations and first.not_analysed is None
    assert "not Japanese" in foreign.not_analysed and "not Japanese" in foreign.to_dict()["not_analysed"]
    assert (foreign.polarity, foreign.uncertainty, foreign.relations, foreign.facts) == (None, None, [], [])
    with pytest.raises(finspacy.FinspacyError, match="not Japanese"):
        nlp(ENGLISH)


def test_the_last_batch_is_not_kept_alive(nlp):
    doc = weakref.ref(nlp(TEXT))
    gc.collect()
    assert doc() is None


def test_textcat_listens_to_the_shipped_encoder(nlp):
    host = spacy.blank("ja")
    host.add_pipe("tok2vec", config={"model": ENCODER | {"rate": 0.0}})
    width = host(TEXT).tensor.shape[1]
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": width, "upstream": "*"}
    model = {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True, "tok2vec": listener}
    host.add_pipe("textcat", config={"model": model})
    texts = {
        "利益が大きく増えた。": 1.0,
        "受注が好調だ。": 1.0,
        "赤字に転落した。": 0.0,
        "客数が減っている。": 0.0,
    }
    examples = [
        Example.from_dict(host.make_doc(t), {"cats": {"up": y, "down": 1 - y}}) for t, y in texts.items()
    ]
    optimizer = host.initialize(lambda: examples)
    for _ in range(40):
        host.update(examples, sgd=optimizer)
    assert host("売上は順調に伸びた。").cats["up"] > 0.5 > host("売上は落ち込んだ。").cats["up"]
    shipped = nlp.get_pipe("fin_salience")
    shipped.load_pretrained()
    assert np.allclose(host(TEXT).tensor, shipped.model.predict([host.make_doc(TEXT)]))


def test_an_encoder_is_untrained_only_when_that_is_asked_for():
    def vectors(lang, **settings):
        host = spacy.blank(lang)
        host.add_pipe("tok2vec", config={"model": ENCODER | settings})
        return host("Sales rose.").tensor

    assert np.array_equal(vectors("en"), vectors("en"))
    assert not np.array_equal(vectors("en", weights="random"), vectors("en", weights="random"))
    with pytest.raises(finspacy.FinspacyError, match="no shipped weights of encoder for 'fr'"):
        vectors("fr")
