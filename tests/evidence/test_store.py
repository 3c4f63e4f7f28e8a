"""The evidence store's file."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy
from finspacy.cli import main

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1.sqlite"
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
        other = nlp(finspacy.make_doc(nlp, "本社は東京です。", id="a", company=7203))
        with pytest.raises(finspacy.FinspacyError, match="'a' is stored with another text.*--replace"):
            store.add(other)
        assert store.add(other, replace=True) == "replaced"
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


def test_the_rest_are_stored_when_one_is_refused(line, empty):
    empty.add(line | {"id": "a", "company": "999A"})
    with pytest.raises(finspacy.FinspacyError, match="the company 999A, not 998A"):
        empty.add_many(line | {"id": id_, "company": "998A"} for id_ in "ab")
    assert [document["company"] for document in empty.documents()] == ["999A", "998A"]


ADDITIONS = st.fixed_dictionaries(
    {
        "id": st.sampled_from("abc"),
        "text": st.sampled_from(["売上が増えた。", "売上が 増えた。", "利益が減った。"]),
        "company": st.sampled_from([None, "999A", "998A"]),
        "published": st.sampled_from([None, "2024-05-10", "2024-05-13"]),
        "kind": st.sampled_from([None, "news"]),
    }
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(ADDITIONS, min_size=1, max_size=3), max_size=6))
def test_no_sequence_of_additions_loses_a_text_company_or_date(tmp_path_factory, batches):
    known = {}
    with finspacy.EvidenceStore(tmp_path_factory.mktemp("store") / "s.db", create=True) as store:
        for batch in batches:
            with suppress(finspacy.FinspacyError):
                store.add_many(row | {"sentences": [], "relations": []} for row in batch)
            for row in batch:
                known.setdefault(row["id"], {key: value for key, value in row.items() if value})
            listed = {row["id"]: row for row in store.documents()}
            for id_, before in known.items():
                assert store.holds(finspacy.Document(before["text"], id_))
                for key in ("company", "published", "kind"):
                    assert listed[id_][key] == before.get(key, listed[id_][key])
                    before |= {key: listed[id_][key]} if listed[id_][key] else {}


def test_first_additions_at_once_wait_for_each_other(tmp_path):
    def add(path, id_):
        with finspacy.EvidenceStore(path, create=True) as store:
            return store.add({"id": id_, "text": "売上が増えた。", "sentences": [], "relations": []})

    with ThreadPoolExecutor(4) as pool:
        for n in range(25):
            assert list(pool.map(add, [tmp_path / f"{n}.db"] * 4, "abcd")) == ["added"] * 4


def test_a_store_of_format_1_opens_whole_and_can_be_added_to(line, tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    with closing(sqlite3.connect(path)) as old:
        before = old.execute("SELECT id, company, published FROM documents").fetchall()
    [found] = finspacy.why(path, "営業減益", company="999A", as_of="2024-06-01")
    assert (found.document, found.cause.text) == ("sample", "円高")
    with finspacy.EvidenceStore(path) as store:
        assert [(d["id"], d["company"], d["published"]) for d in store.documents()] == before
        assert store.add(line | {"id": "new"}) == "added"


def test_a_store_keeps_facts_and_an_old_one_can_gain_them(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    with finspacy.EvidenceStore(path) as store:
        listed, [link] = list(store.documents()), finspacy.chain(store, "円高")
        assert store.facts("sample") is None and link.sign == "hurt"
        with pytest.raises(SystemExit, match="^0$"):
            main(["reanalyze", path])
        assert [(fact["metric"], fact["direction"]) for fact in store.facts("sample")["facts"]] == [
            ("operating_profit", "down")
        ]
        assert list(store.documents()) == listed and finspacy.chain(store, "円高")[0].sign == "hurt"


def test_a_migrated_store_has_the_tables_of_a_new_one(empty, tmp_path):
    def layout(path):
        finspacy.EvidenceStore(path).close()
        with closing(sqlite3.connect(path)) as connection:
            names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master")]
            return {name: connection.execute(f"PRAGMA table_info({name})").fetchall() for name in names}

    assert layout(shutil.copy(FORMAT_1, tmp_path)) == layout(empty.path)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_store_in_a_read_only_folder_is_read_and_left_alone(line, tmp_path, monkeypatch, is_old):
    path = tmp_path / "store #1.db"
    if is_old:
        shutil.copy(FORMAT_1, path)
    else:
        with finspacy.EvidenceStore(path, create=True) as store:
            store.add(line)
    before = path.read_bytes()
    # Permissions do not bind root, who often runs the tests.
    access = os.access
    monkeypatch.setattr(os, "access", lambda place, mode: place != tmp_path and access(place, mode))
    with finspacy.EvidenceStore(path) as store:
        assert finspacy.why(store, "営業減益")[0].cause.text == "円高"
        assert list(tmp_path.iterdir()) == [path]
        with pytest.raises(finspacy.FinspacyError, match="read-only"):
            store.add(line)
    assert path.read_bytes() == before
