"""The contract that every trainable component keeps."""

import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

import finspacy

TEXT = "円安により利益が増えました。受注が伸びているため、来期は増収を見込みます。ただし先行きは不透明です。"
RESULTS = {
    "fin_sentencizer": lambda fin: [sentence.span.text for sentence in fin.sentences],
    "fin_salience": lambda fin: (fin.polarity.label, [span.text for span in fin.key_sentences(1)]),
    "fin_clues": lambda fin: [clue.text for clue in fin.clues],
    "fin_causal": lambda fin: [(r.cause.text, r.effect.text) for r in fin.relations],
    "fin_forecast": lambda fin: [(f.forecast.text, f.reason and f.reason.text) for f in fin.forecasts],
    "fin_uncertainty": lambda fin: (round(fin.uncertainty, 1), [s.uncertainty > 0.5 for s in fin.sentences]),
    "fin_facts": lambda fin: [(f.item.text, f.metric, f.status, f.direction) for f in fin.facts],
}
TRAINABLE = list(RESULTS)[1:]
each_component = pytest.mark.parametrize("name", RESULTS)


def alone(name, **config):
    nlp = spacy.blank("ja")
    nlp.add_pipe(name, config=config)
    return nlp


def result(name, doc):
    return RESULTS[name](doc._.fin)


@pytest.fixture(scope="module")
def ginza():
    pytest.importorskip("ja_ginza")
    return spacy.load("ja_ginza")


@each_component
def test_works_alone_and_survives_storage(nlp, name, tmp_path):
    host, expected = alone(name), result(name, nlp(TEXT))
    assert expected
    assert result(name, host(TEXT)) == expected
    stored = DocBin(docs=[host(TEXT)], store_user_data=True).to_bytes()
    assert result(name, next(DocBin().from_bytes(stored).get_docs(spacy.blank("ja").vocab))) == expected
    assert [result(name, doc) for doc in host.pipe([TEXT] * 3, n_process=2, batch_size=1)] == [expected] * 3
    host.initialize()
    host.to_disk(tmp_path)
    for copy in (host, spacy.load(tmp_path), pickle.loads(pickle.dumps(host))):
        assert result(name, copy(TEXT)) == expected


@each_component
def test_empty_docs_and_no_candidates(name):
    host = alone(name)
    docs = list(host.pipe(["", "\n", "12345", "本社", TEXT, ""]))
    assert result(name, docs[4]) == result(name, host(TEXT))
    for doc in (*docs[:3], host("")):
        line = doc._.fin.to_dict()
        assert not any(line.get(key) for key in ("sentences", "relations", "forecasts", "uncertainty"))


@each_component
def test_leaves_ginza_annotations_alone(nlp, ginza, name):
    def annotations(doc):
        columns = doc.to_array(["ORTH", "TAG", "POS", "HEAD", "DEP", "SENT_START", "ENT_TYPE"]).tolist()
        return columns, doc.tensor.tolist(), {key: v for key, v in doc.user_data.items() if "fin_" not in key}

    before = annotations(ginza(TEXT))
    ginza.add_pipe(name)
    doc = ginza(TEXT)
    ginza.remove_pipe(name)
    assert annotations(doc) == before
    assert result(name, doc) == result(name, nlp(TEXT))


@pytest.mark.parametrize("name", TRAINABLE)
def test_overfits_from_scratch_and_reloads(nlp, name, tmp_path):
    fix_random_seed(0)
    host = alone(name, pretrained=None, model={"tok2vec": {"width": 32, "depth": 1, "rate": 1.0}})
    examples = [
        Example(host.make_doc(text), nlp(text)) for text in (TEXT, "客足が落ちた。店は駅前にある。", "")
    ]
    host.initialize(lambda: examples)
    with pytest.raises(finspacy.FinspacyError, match="no weights"):
        host(TEXT)
    optimizer = Adam(0.005)
    for _ in range(80):
        host.update(examples, sgd=optimizer)
    host.to_disk(tmp_path)
    for copy in (host, spacy.load(tmp_path)):
        assert result(name, copy(TEXT)) == result(name, nlp(TEXT))


def test_retraining_one_head_leaves_the_others(tmp_path):
    nlp = finspacy.load("ja")
    before = nlp(TEXT)._.fin.to_dict()
    gold = nlp.make_doc(TEXT)
    gold.cats["fin_uncertainty"] = 0.0
    optimizer = nlp.resume_training()
    for _ in range(10):
        nlp.update([Example(nlp.make_doc(TEXT), gold)], sgd=optimizer)
    nlp.to_disk(tmp_path)
    after = finspacy.load(tmp_path)(TEXT)._.fin.to_dict()
    assert after["uncertainty"] < before["uncertainty"]
    assert all(after[key] == before[key] for key in ("polarity", "relations", "forecasts"))


def test_factories_are_found_without_importing_finspacy():
    script = """
import spacy
nlp = spacy.blank("ja")
nlp.add_pipe("fin_uncertainty")
print(nlp("先行きは不透明だ。")._.fin.uncertainty)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.5


def test_add_pipes_fills_the_gaps_in_order():
    assert finspacy.add_pipes(alone("fin_causal")).pipe_names == list(RESULTS)


def test_what_is_missing_is_named():
    with pytest.raises(finspacy.FinspacyError, match="fin_causal"):
        _ = alone("fin_sentencizer")(TEXT)._.fin.relations
    with pytest.raises(finspacy.FinspacyError, match="'fr'"):
        spacy.blank("fr").add_pipe("fin_causal")
    with pytest.raises(finspacy.FinspacyError, match="nowhere"):
        finspacy.load("nowhere")
    with pytest.raises(finspacy.FinspacyError, match="no component uncertainty"):
        finspacy.load("ja", only=["uncertainty"])


def test_results_follow_a_later_merge_of_tokens(nlp):
    doc = nlp(TEXT)
    before = doc._.fin.to_dict()
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc._.fin.relations[0].effect)
    assert doc._.fin.to_dict() == before
    assert result("fin_clues", doc) == result("fin_clues", nlp(TEXT))


def test_results_copied_from_another_text_are_refused(nlp):
    part = nlp(TEXT)._.fin.sentences[1].span.as_doc(copy_user_data=True)
    with pytest.raises(finspacy.FinspacyError, match="another text"):
        part._.fin.to_dict()
    assert result("fin_causal", nlp(part)) == result("fin_causal", nlp(part.text))


def test_a_changed_norm_is_read_afresh():
    nlp = finspacy.load("ja", only="fin_uncertainty")
    doc = nlp("先行きは不透明である。")
    before = doc._.fin.sentences[0].uncertainty
    for token in doc:
        token.norm_ = "好調"
    assert nlp.get_pipe("fin_uncertainty")(doc)._.fin.sentences[0].uncertainty != before
