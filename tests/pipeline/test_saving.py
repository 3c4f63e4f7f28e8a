"""Saved pipelines: today's, and those of earlier releases."""

import tarfile
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.training import Example

import finspacy

TEXT = "円安により利益が増えました。先行きは不透明です。"
PACKAGE = Path(finspacy.__file__).parent


def assert_same(old, new):
    """New keys may appear. Scores move a little with the processor's number format."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_same(value, new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_same(*pair)
    else:
        assert new == (pytest.approx(old, abs=0.02) if isinstance(old, float) else old)


def test_a_pipeline_of_release_0_2_gives_the_results_that_it_gave(tmp_path):
    """The fixture is a narrow pipeline that 0.2 trained and saved, with its results."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "pipeline-0.2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = spacy.load(tmp_path / "pipeline")
    # Its config names no thresholds, so these defaults are part of its results.
    assert [old.get_pipe(f"fin_{name}").threshold for name in ("clues", "causal", "forecast")] == [
        0.4,
        0.4,
        0.6,
    ]
    old.to_disk(tmp_path / "pipeline")
    for nlp in (old, spacy.load(tmp_path / "pipeline")):
        for line in srsly.read_jsonl(tmp_path / "results.jsonl"):
            assert line["relations"]
            assert_same(line, nlp(line["text"])._.fin.to_dict())


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_equal_encoders_are_saved_once_and_unused_ones_are_dropped(tmp_path):
    nlp = finspacy.load("ja")
    nlp.to_disk(tmp_path)
    assert size_of(tmp_path) < size_of(PACKAGE / "models" / "ja") + 1_000_000
    assert (
        spacy.load(tmp_path, exclude=["fin_salience"])(TEXT)._.fin.uncertainty == nlp(TEXT)._.fin.uncertainty
    )
    example = Example.from_dict(nlp.make_doc(TEXT), {"cats": {"fin_uncertainty": 0.0}})
    for _ in range(2):
        nlp.update([example], sgd=nlp.resume_training())
        nlp.to_disk(tmp_path)
    assert len(list((tmp_path / "fin_encoders").iterdir())) == 2
    assert spacy.load(tmp_path)(TEXT)._.fin.to_dict() == nlp(TEXT)._.fin.to_dict()


def test_an_encoder_reloads_though_its_weights_set_another_width(tmp_path):
    host = spacy.blank("en")
    host.add_pipe("tok2vec", config={"model": {"@architectures": "finspacy.SmallEncoder.v1", "width": 32}})
    vectors = host("Sales rose.").tensor
    host.to_disk(tmp_path)
    assert (spacy.load(tmp_path)("Sales rose.").tensor == vectors).all()


def test_a_component_that_is_saved_alone_is_whole(nlp, tmp_path):
    nlp.get_pipe("fin_uncertainty").to_disk(tmp_path / "one")
    assert [path.name for path in tmp_path.iterdir()] == ["one"]
    host = finspacy.load("ja", only=["fin_uncertainty"])
    host.replace_pipe("fin_uncertainty", "fin_uncertainty", config={"pretrained": None}).from_disk(
        tmp_path / "one"
    )
    assert host(TEXT)._.fin.uncertainty == nlp(TEXT)._.fin.uncertainty
