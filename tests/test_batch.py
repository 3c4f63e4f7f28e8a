import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import count, islice

import pytest

import finspacy
from finspacy import Document, FinspacyError
from finspacy.batch import analyser, chunks
from finspacy.cli import main

YEN = "円安によって利益が増えた。"
ENGLISH = "Sales rose because of strong demand in Europe."
SPLIT = ["fin_sentencizer"]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def analysed(monkeypatch):
    """The texts that reach a pipeline in this process."""
    texts, call = [], analyser.Analyser.__call__

    def recording(self, documents):
        texts.extend(document.text for document in documents)
        return call(self, documents)

    monkeypatch.setattr(analyser.Analyser, "__call__", recording)
    return texts


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 2)


def test_a_line_is_what_the_pipeline_gives(nlp):
    document = Document(YEN, id="a", company="7203", published="2024-05-14")
    assert list(finspacy.analyze(document)) == [nlp(finspacy.make_doc(nlp, document))._.fin.to_dict()]


def test_an_endless_input_streams_in_order(small_chunks):
    endless = (Document("増収。", id=str(number)) for number in count())
    assert [line["id"] for line in islice(finspacy.analyze(endless, only=SPLIT, processes=1), 5)] == [
        *"01234"
    ]


def test_bad_files_rows_and_texts_are_named_and_skipped(tmp_path):
    rows = write_lines(tmp_path / "rows.jsonl", [{"text": YEN}, {"body": 1}, {"text": ENGLISH}, {"text": ""}])
    errors = []
    lines = list(finspacy.analyze([tmp_path / "gone.txt", rows], only=SPLIT, on_error=errors.append))
    assert [line["row"] for line in lines] == [1, 4]
    places = [str(error).removeprefix(f"{tmp_path}/").split(": ")[0] for error in errors]
    assert places == ["gone.txt", "rows.jsonl, row 2", "rows.jsonl, row 3"]
    with pytest.raises(FinspacyError, match="not Japanese"):
        list(finspacy.analyze(Document(ENGLISH), only=SPLIT))


@pytest.mark.parametrize("options", [{"model": "nowhere"}, {"only": ["fin_casual"]}, {"processes": 0}])
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(FinspacyError):
        finspacy.analyze([], **options)


def test_the_vocabulary_is_bounded(monkeypatch, small_chunks):
    monkeypatch.setattr(analyser, "MAX_NEW_STRINGS", 150)
    pipelines, load = [], analyser.load
    monkeypatch.setattr(analyser, "load", lambda *a, **k: pipelines.append(load(*a, **k)) or pipelines[-1])
    texts = ["".join(f"売上は{1000 * i + j}円。" for j in range(50)) for i in range(4)]
    lines = list(finspacy.analyze(map(Document, texts), only=SPLIT, processes=1))
    assert [len(line["sentences"]) for line in lines] == [50] * 4
    assert "49" in pipelines[0].vocab.strings
    assert "49" not in pipelines[-1].vocab.strings


def test_a_journal_serves_only_the_same_documents_and_options(tmp_path, analysed, small_chunks):
    def run(texts, **options):
        analysed.clear()
        settings = {"only": SPLIT, "journal": tmp_path / "journal", "on_error": errors.append} | options
        return list(finspacy.analyze(map(Document, texts), **settings))

    errors = []
    first = run(["一。", ENGLISH, "三。"])
    assert (run(["一。", ENGLISH, "三。"]), analysed, len(errors)) == (first, [], 2)
    assert (run(["一。", ENGLISH, "四。"])[-1]["text"], analysed) == ("四。", ["四。"])
    assert "uncertainty" in run(["三。"], only=["fin_uncertainty"])[0]


def test_earlier_results_are_reused_only_where_they_still_hold(tmp_path, analysed):
    pages = Document(YEN, id="a", name="甲社", source="a.pdf", page_starts=(0, 6), meta={"担当": "佐藤"})
    [line] = finspacy.analyze(pages)
    edited = line | {"id": "b", "text": "原料高で利益が減った。"}
    partial = {key: value for key, value in line.items() if key != "relations"} | {"id": "c"}
    earlier = write_lines(tmp_path / "earlier.jsonl", [line, edited, partial])
    analysed.clear()
    lines = list(finspacy.analyze(earlier, reuse=True, company="7203"))
    assert lines[0] == line | {"company": "7203"}
    assert analysed == [edited["text"], YEN]
    assert [line["meta"] for line in lines] == [{"担当": "佐藤"}] * 3


def test_a_users_source_column_outlives_reuse(tmp_path):
    lines = list(finspacy.analyze(Document(YEN, source="news.csv", meta={"source": "甲新聞"}), only=SPLIT))
    [line] = finspacy.analyze(write_lines(tmp_path / "earlier.jsonl", lines), only=SPLIT, reuse=True)
    assert line["meta"] == {"source": "甲新聞"}


def test_a_saved_pipeline_is_used(tmp_path):
    finspacy.load("ja", only=["fin_sentencizer", "fin_uncertainty"]).to_disk(tmp_path)
    [line] = finspacy.analyze(Document(YEN), tmp_path)
    assert ("uncertainty" in line, "relations" in line) == (True, False)


def test_parquet_is_read_like_a_table(tmp_path):
    parquet, arrow = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("pyarrow")
    parquet.write_table(
        arrow.table({"本文": [YEN], "Code": [72030], "担当": ["佐藤"]}), tmp_path / "a.parquet"
    )
    parquet.write_table(arrow.table({"価格": [1]}), tmp_path / "b.parquet")
    (tmp_path / "c.parquet").write_text("not Parquet")
    errors = []
    [line] = finspacy.analyze(tmp_path, only=SPLIT, on_error=errors.append, published="2024/5/14")
    assert (line["company"], line["published"], line["meta"]) == ("7203", "2024-05-14", {"担当": "佐藤"})
    assert "b.parquet: no text column among 価格" in str(errors[0])
    assert "c.parquet: the file is damaged" in str(errors[1])


def finished_chunks(journal):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{journal}?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM chunks").fetchone()[0]
    return 0


def test_a_killed_run_of_two_processes_resumes_to_the_output_of_one(tmp_path, analysed):
    # Padding fills the chunks and costs the model nothing.
    rows = [{"text": f"円安によって利益が{number}割増えた。".ljust(3_000, "\n")} for number in range(40)]
    source, out = write_lines(tmp_path / "rows.jsonl", rows), tmp_path / "out.jsonl"
    arguments = ["analyze", str(source), "-o", str(out), "--processes"]
    command = [sys.executable, "-m", "finspacy", *arguments, "2"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    while process.poll() is None and not finished_chunks(tmp_path / ".out.jsonl.partial" / "journal"):
        time.sleep(0.005)
    process.kill()
    process.communicate(timeout=30)  # returns only when the workers have let go of the pipe
    assert not out.exists()
    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "1"])
    assert len(analysed) < len(rows)
    assert sorted(tmp_path.iterdir()) == [out, source]
    assert list(map(json.loads, out.read_text().splitlines())) == list(finspacy.analyze(source, processes=1))
