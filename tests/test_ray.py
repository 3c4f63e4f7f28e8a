import json
import os
import subprocess
import sys

import pytest

import finspacy
from finspacy.cli import main

pytest.importorskip("ray.data")

STAGE = """
import sys
import ray
from finspacy import ray_data

ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=80_000_000)
assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
rows = ray.data.read_parquet(sys.argv[1], override_num_blocks=1)
ray_data.analyze(rows, workers=1).write_parquet(sys.argv[2])
ray.shutdown()
"""
ROWS = {
    "本文": [
        "円安によって利益が増えた。",
        "Sales rose because of strong demand in Europe.",
        None,
        "増収でした。",
    ],
    "証券コード": ["72030", "6301", "6301", "6301"],
    "日付": ["2024/5/14", "2024/5/14", "2024/5/14", "someday"],
    "担当": ["佐藤", "鈴木", "高橋", "田中"],
}


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """The stage's output, from a Ray instance that never leaves the loopback interface."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder = tmp_path_factory.mktemp("ray")
    pq.write_table(pa.table(ROWS), folder / "in.parquet")
    # Without this file Ray asks the clouds' metadata addresses where it runs, even with statistics off.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    settings = {
        "HOME": str(folder),
        "USERPROFILE": str(folder),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: loopback, and no search for an address
    }
    command = [sys.executable, "-c", STAGE, folder / "in.parquet", folder / "out"]
    subprocess.run(command, env=os.environ | settings, check=True, timeout=240)
    return folder / "out", {row["担当"]: row for row in pq.read_table(folder / "out").to_pylist()}


def test_the_stage_adds_the_pipelines_results_to_each_row(analysed, nlp):
    row = analysed[1]["佐藤"]
    line, doc = json.loads(row["fin_analysis"]), nlp(ROWS["本文"][0])
    assert (row["証券コード"], row["fin_error"], row["fin_polarity"]) == (
        "72030",
        None,
        doc._.fin.polarity.label,
    )
    assert (line["company"], line["published"], line["meta"]) == ("7203", "2024-05-14", {"担当": "佐藤"})
    assert [relation["cause"]["text"] for relation in line["relations"]] == ["円安"]


def test_a_bad_row_keeps_its_place_with_the_cause(analysed):
    rows = analysed[1]
    assert "not Japanese" in rows["鈴木"]["fin_error"]
    assert "cannot read the date" in rows["田中"]["fin_error"]
    assert json.loads(rows["高橋"]["fin_analysis"])["sentences"] == []


def test_the_output_feeds_add_without_a_pipeline(analysed, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("finspacy.batch.analyser.Analyser", lambda recipe: pytest.fail("analysed again"))
    with pytest.raises(SystemExit, match="1"):
        main(["add", str(tmp_path / "s.db"), str(analysed[0])])
    assert "2 documents done; 2 inputs skipped" in capsys.readouterr().err
    with finspacy.EvidenceStore(tmp_path / "s.db") as store:
        assert [(row["published"], row["pairs"]) for row in store.documents("7203")] == [("2024-05-14", 1)]
