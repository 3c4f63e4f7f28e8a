"""The evidence store's file."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import finspacy

WRITER = """
import itertools, json, sys, finspacy
line = json.loads(sys.argv[2])
with finspacy.EvidenceStore(sys.argv[1], create=True) as store:
    for id_, _ in store.add_each(line | {"id": str(n)} for n in itertools.count()):
        if id_ == "0":
            print(flush=True)
"""


@pytest.fixture(scope="module")
def line(nlp):
    return nlp(
        "円高により、営業利益が減少しました。天候不順により、客数が減少しました。" * 10
    )._.fin.to_dict()


def test_documents_are_replaced_listed_and_removed(nlp, line, tmp_path):
    with finspacy.EvidenceStore(tmp_path / "store.db", create=True) as store:
        assert [store.add(line | {"id": id_}) for id_ in "aab"] == ["added", "unchanged", "added"]
        assert store.add(nlp(finspacy.make_doc(nlp, "本社は東京です。", id="a", company=7203))) == "replaced"
        assert [(d["id"], d["company"], d["pairs"]) for d in store.documents()] == [
            ("a", "7203", 0),
            ("b", None, 20),
        ]
        with pytest.raises(finspacy.FinspacyError, match="nothing was removed"):
            store.remove(["b", "missing"])
        assert store.remove("b") == 1
        assert not finspacy.why(store, "営業減益")
    assert [path.name for path in tmp_path.iterdir()] == ["store.db"]


def test_readers_work_during_a_write_and_a_kill_leaves_whole_documents(line, tmp_path):
    path = tmp_path / "store.db"
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, path, json.dumps(line)], stdout=subprocess.PIPE
    ) as writer:
        try:
            writer.stdout.readline()
            assert finspacy.why(path, "営業減益")[0].cause.text == "円高"
        finally:
            writer.kill()
    with finspacy.EvidenceStore(path) as store:
        assert {document["pairs"] for document in store.documents()} == {20}


@pytest.mark.parametrize("kind", ["text", "database", "newer"])
def test_other_files_are_refused_and_left_untouched(kind, tmp_path):
    path = tmp_path / "other.db"
    if kind == "text":
        path.write_text("my notes, not a store")
    else:
        if kind == "newer":
            finspacy.EvidenceStore(path, create=True).close()
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("CREATE TABLE mine (x); PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(finspacy.FinspacyError, match="other.db: (not a finspacy|format 99)"):
        finspacy.EvidenceStore(path, create=True)
    assert path.read_bytes() == before


def test_reading_never_makes_a_store(tmp_path):
    with pytest.raises(finspacy.FinspacyError, match="no such store"):
        finspacy.why(tmp_path / "typo.db", "減益")
    assert not list(tmp_path.iterdir())


def test_a_store_of_format_1_opens(tmp_path):
    path = shutil.copy(Path(__file__).parent / "fixtures" / "format-1.sqlite", tmp_path)
    [found] = finspacy.why(path, "営業減益", company="999A", as_of="2024-06-01")
    assert (found.document, found.cause.text) == ("sample", "円高")
