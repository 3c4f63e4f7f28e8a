"""Our configs and components under spaCy's own commands, and the training path that is built on them."""

import json
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.cli.package import package
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Config

import finspacy
from finspacy.annotations import get_labels
from finspacy.training.records import write_docbin
from finspacy.training.run import train_config

CONFIGS = Path(__file__).parents[2] / "configs"
TEXT = "円安をテコに輸出が伸びると予想する。先行きは不透明だ。"
SPANS = {"cause": [0, 2], "clue": [2, 6], "effect": [6, 17]}
RECORD = {
    "text": TEXT,
    "kind": "note",
    "stance": 1,
    "key_sentence": 0,
    "next_key_sentences": [1],
    "uncertain": [1],
    "topics": [[1, "currency"]],
    "relations": [SPANS],
    "forecasts": [{"forecast": [6, 17], "reason": [0, 2]}],
    "scopes": [[6, 8]],
    "facts": [
        {"item": [6, 8], "span": [6, 17], "metric": "sales", "status": "forecast", "speaker": "analyst"}
        | {"direction": "up"}
        | dict.fromkeys(["scope", "revision", "value", "change", "previous"])
    ],
    "drivers": [{"span": [0, 2], "sign": "helped", "theme": "fx", "status": "forecast", "facts": [0]}],
}


@pytest.fixture
def labels(tmp_path):
    srsly.write_jsonl(tmp_path / "labels.jsonl", [RECORD] * 4)
    return tmp_path / "labels.jsonl"


def gold_doc(nlp, **groups):
    doc = nlp.make_doc(TEXT)
    for key, roles in groups.items():
        doc.spans[key] = [doc.char_span(*bounds, role) for role, bounds in roles.items()]
    return doc


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.stem)
def test_debug_config_accepts_our_configs(config, capsys):
    debug_config(config)
    assert "Config is valid" in capsys.readouterr().out


def test_debug_data_reads_the_corpus_to_its_end(labels, capsys):
    srsly.write_jsonl(labels, [RECORD] * 100)
    debug_data(CONFIGS / "small_ja.cfg", config_overrides=paths(labels), silent=False)
    assert "100 evaluation docs" in capsys.readouterr().out


def paths(labels):
    return {"paths.train": str(labels), "paths.dev": str(labels)}


def test_labels_survive_a_default_docbin_and_evaluate_prints_our_scores(nlp, labels, tmp_path, capsys):
    write_docbin("ja", labels, tmp_path / "dev.spacy")
    stored = get_labels(next(DocBin().from_disk(tmp_path / "dev.spacy").get_docs(nlp.vocab)))
    assert json.loads(json.dumps(stored)) | {"text": TEXT} == RECORD | {"sentences": [[0, 18], [18, 27]]}
    nlp.to_disk(tmp_path / "pipeline")
    evaluate(str(tmp_path / "pipeline"), tmp_path / "dev.spacy", silent=False)
    shown = capsys.readouterr().out
    assert all(name in shown for name in ("polarity_accuracy", "pair_f1", "reason_f1", "uncertain_f1"))
    scores = nlp.evaluate([Example(nlp.make_doc(TEXT), gold_doc(nlp, fin_relations=SPANS))])
    assert {"pair_precision", "pair_recall", "pair_f1"} <= set(scores)


def test_spacy_train_learns_from_gold_spans_in_an_ordinary_docbin(nlp, tmp_path):
    forecast = {"forecast": [18, 26], "reason": [0, 2]}
    DocBin(docs=[gold_doc(nlp, fin_relations=SPANS, fin_forecasts=forecast)]).to_disk(tmp_path / "gold.spacy")
    assert "先行きは不透明だ" not in [f.forecast.text for f in nlp(TEXT)._.fin.forecasts]
    config = spacy.blank("ja")
    for name in ("fin_causal", "fin_forecast"):
        config.add_pipe(name)
    Config(config.config).to_disk(tmp_path / "config.cfg")
    steps = {"training.max_steps": 30, "training.eval_frequency": 30}
    train(tmp_path / "config.cfg", tmp_path / "run", overrides=paths(tmp_path / "gold.spacy") | steps)
    found = spacy.load(tmp_path / "run" / "model-last")(TEXT)._.fin
    assert [(r.cause.text, r.clue.text) for r in found.relations] == [("円安", "をテコに")]
    assert [(f.forecast.text, f.reason.text) for f in found.forecasts] == [("先行きは不透明だ", "円安")]


@pytest.mark.parametrize(
    ("roles", "message"),
    [({"cause": [0, 2]}, "labelled cause with no effect"), ({"reason": [0, 2]}, "'reason' in fin_relations")],
)
def test_a_reference_that_cannot_be_used_is_refused_by_name(nlp, roles, message):
    with pytest.raises(finspacy.FinspacyError, match=f"円安をテコに.*{message}"):
        nlp.get_pipe("fin_causal").update([Example(nlp.make_doc(TEXT), gold_doc(nlp, fin_relations=roles))])


def test_a_config_gives_a_pipeline_its_weights_and_a_package(labels, tmp_path):
    seen = []

    @spacy.registry.misc("test.Augmenter.v1")
    def make_augmenter():
        return lambda name, records: lambda record: seen.append(name) or record

    overrides = paths(labels) | {"corpora.train.augmenter": "test.Augmenter.v1"}
    train_config(CONFIGS / "small_ja.cfg", tmp_path / "out", overrides, steps=2, gpu_id=-1)
    assert set(seen) == {"labels"}
    trained, rebuilt = spacy.load(tmp_path / "out" / "pipeline"), spacy.blank("ja")
    assert trained.pipe_names[:2] == ["fin_sentencizer", "fin_salience"]
    assert str(tmp_path) not in trained.config.to_str()
    for name in trained.pipe_names[1:]:
        rebuilt.add_pipe(name, config={"pretrained": str(tmp_path / "out" / "weights")})
    assert rebuilt(trained.make_doc(TEXT))._.fin.to_dict() == trained(TEXT)._.fin.to_dict()
    package(tmp_path / "out" / "pipeline", tmp_path, create_sdist=False, silent=True)
    assert len(list(tmp_path.glob("ja_finspacy-*/ja_finspacy/*/fin_encoders/*"))) == 1


def test_a_head_that_met_no_labels_is_not_saved_as_trained(labels, tmp_path):
    srsly.write_jsonl(labels, [RECORD | {"forecasts": None}])
    overrides = paths(labels) | {"components.fin_forecast.pretrained": None}
    with pytest.raises(finspacy.FinspacyError, match="fin_forecast learnt nothing"):
        train_config(CONFIGS / "small_ja.cfg", tmp_path / "out", overrides, steps=1, gpu_id=-1)
    with pytest.raises(finspacy.FinspacyError, match="fin_forecast has no weights"):
        spacy.load(tmp_path / "out" / "checkpoints" / "model-last")(TEXT)
