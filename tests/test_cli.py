import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import lxml.html
import openpyxl
import pytest

import finspacy
from finspacy.batch import analyser, chunks
from finspacy.cli import main
from finspacy.cli.output import workspace

YEN = "円安によって利益が増えた。"
FILING = "売上高は、円高の影響により減少しました。"
NOTE = "円高で売上高が減少したため、通期は減益になると予想する。"
DETAILS = ("--company", "6301", "--published", "2024-04-26")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs a command in a folder that holds yen.txt and filing.txt."""
    monkeypatch.chdir(tmp_path)
    write("yen.txt", YEN)
    write("filing.txt", FILING)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return Result(stop.value.code, *(stream.decode() for stream in capsysbinary.readouterr()))

    return run


@pytest.fixture
def store(cli):
    assert cli("add", "s.db", "filing.txt", *DETAILS).status == 0
    return "s.db"


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def write_rows(name, *rows):
    write(name, "".join(json.dumps(row) + "\n" for row in rows))


def listed(cli):
    return {row["id"]: row for row in cli("list", "s.db", "--format", "jsonl").records}


def test_brief_leaves_no_log_beside_the_store(store):
    write_rows("notes.jsonl", {"text": NOTE, "company": "6301"})
    command = [sys.executable, "-m", "finspacy", "brief", store, "notes.jsonl"]
    assert "filing.txt" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [path.name for path in Path().glob("s.db*")] == [store]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--help"], "analyze"),
        (["list", "s.db"], "6301"),
        (["remove", "s.db", "filing.txt"], "1 document removed"),
        (["add", "s.db", "filing.txt", *DETAILS], "1 already there"),
    ],
)
def test_commands_with_nothing_to_analyse_import_neither_spacy_nor_torch(store, arguments, said):
    command = [sys.executable, "-X", "importtime", "-m", "finspacy", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert said in result.stdout + result.stderr
    assert "typer" in imported
    assert not imported & {"spacy", "torch"}


def test_analyze_prints_text_by_default_and_reads_standard_input(cli):
    result = cli("analyze", "-", stdin=YEN)
    assert (result.status, result.err) == (0, "")
    assert "円安" in result.out
    assert not result.out.startswith("{")


def test_reading_options_reach_the_reader(cli):
    Path("t.dat").write_bytes(f"所感,社\n{YEN},72030\n".encode("cp932"))
    columns = ("--text-column", "所感", "--company-column", "社", "--input-format", "csv")
    options = ("--encoding", "cp932", "--id", "memo", "--published", "令和6年5月14日", "--kind", "note")
    [line] = cli("analyze", "t.dat", *columns, *options, "--format", "jsonl").records
    assert [line[key] for key in ("id", "company", "published", "kind")] == [
        "memo:2",
        "7203",
        "2024-05-14",
        "note",
    ]


def test_the_outputs_ending_chooses_the_format(cli):
    cli("analyze", "yen.txt", "filing.txt", "-o", "out.csv", "--rows", "documents")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [row["id"] for row in rows] == ["yen.txt", "filing.txt"]
    cli("analyze", "yen.txt", "-o", "out.csv", "--format", "jsonl")
    assert json.loads(Path("out.csv").read_bytes())["text"] == YEN


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "gone.txt"], "gone.txt: no such file"),
        (["analyze", "empty.txt", "-o", "filing.txt"], "empty.txt: the file is empty"),
        (["analyze", "binary.txt"], "binary.txt: binary data"),
        (["analyze", "yen.txt", "--published", "soon"], "cannot read the date"),
        (["analyze", "yen.txt", "--model", "nowhere"], "nor a saved pipeline"),
        (["analyze", "yen.txt", "-o", "out.xls"], "use .xlsx"),
        (["analyze", "yen.txt", "-o", "nowhere/out.txt"], "there is no folder"),
        (["analyze", "yen.txt", "-o", "./yen.txt"], "one of the inputs"),
        (["analyze", ".", "-o", "yen.txt"], "one of the inputs"),
        (["analyze", "yen.txt", "--sidecar", "filing.txt", "-o", "filing.txt"], "one of the inputs"),
        (["analyze", "yen.txt", "filing.txt", "--id", "a"], "--id stands for one input"),
        (["add", "s.db", "gone.txt"], "gone.txt: no such file"),
        (["add", "yen.txt", "filing.txt"], "yen.txt"),
        (["why", "s.db", "円安"], "s.db"),
        (["brief", "s.db", "yen.txt"], "s.db"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(cli, arguments, message):
    write("empty.txt", "")
    Path("binary.txt").write_bytes(bytes(range(256)))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(*arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (1, "", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bad_input_is_skipped_with_a_summary(cli):
    write("en.txt", "Sales rose because of strong demand in Europe.")
    result = cli("analyze", "en.txt", "gone.txt", "yen.txt", "-o", "out.jsonl")
    assert result.status == 1
    assert "en.txt: the text is not Japanese" in result.err
    assert "1 document done; 2 inputs skipped" in result.err
    assert json.loads(Path("out.jsonl").read_bytes())["id"] == "yen.txt"


def test_a_terminal_shows_progress(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "1 documents" in cli("analyze", "yen.txt", "filing.txt", "-o", "out.txt").err


def test_two_runs_cannot_write_one_output(cli):
    with workspace(Path("out.txt")):
        assert "another run is writing it" in cli("analyze", "yen.txt", "-o", "out.txt").err


def test_output_is_utf8_and_a_closed_pipe_is_quiet(cli):
    cli("add", "s.db", "yen.txt", "--id", "短信")
    command = [sys.executable, "-m", "finspacy", "list", "s.db"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "短信" in subprocess.run(command, capture_output=True, env=ascii_only).stdout.decode()
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


def test_add_reports_missing_details_and_replacements(cli):
    first = cli("add", "s.db", ".")
    assert first.status == 0
    assert "2 documents added" in first.err
    assert "2 documents have no company" in first.err
    assert "2 documents have no date" in first.err
    write("yen.txt", "原料高により利益が減った。")
    refused = cli("add", "s.db", ".")  # the store lies in this folder now
    assert refused.status == 1 and "the id 'yen.txt' is stored with another text" in refused.err
    second = cli("add", "s.db", ".", "--replace")
    assert second.status == 0
    assert "yen.txt: replaced a document" in second.err
    assert "0 documents added, 1 replaced, 1 already there" in second.err


def test_adding_again_keeps_the_details_and_takes_a_stored_name(cli):
    write("rows.csv", f"証券コード,会社名,本文\n6301,架空工業株式会社,{YEN}\n")
    cli("add", "s.db", "rows.csv")
    cli("add", "s.db", "filing.txt", "--company", "（株）架空工業", "--published", "2024-04-26")
    assert cli("add", "s.db", "filing.txt", "--again").err.endswith("1 already there.\n")
    assert [listed(cli)["filing.txt"][key] for key in ("company", "published")] == ["6301", "2024-04-26"]


def test_a_document_of_unknown_company_is_cited_only_once_it_is_declared_general(cli):
    write("note.txt", NOTE)
    assert "--general" in cli("add", "s.db", "filing.txt", *DETAILS[2:]).err
    before = cli("brief", "s.db", "note.txt", *DETAILS)
    assert "filing.txt" not in before.out and "1 stored document has no company" in before.err
    assert cli("add", "s.db", "filing.txt", "--general").err.endswith("1 updated.\n")
    assert "filing.txt" in cli("brief", "s.db", "note.txt", *DETAILS).out


def test_add_applies_a_changed_option_to_what_it_holds(cli, store):
    assert "replaced a document" not in cli("add", store, "filing.txt", *DETAILS, "--kind", "tanshin").err
    assert listed(cli)["filing.txt"]["kind"] == "tanshin"


def test_add_refuses_a_different_document_with_a_taken_id(cli):
    write_rows("rows.jsonl", *({"id": "a", "text": text} for text in (YEN, YEN, FILING)))
    result = cli("add", "s.db", "rows.jsonl")
    assert result.status == 1
    assert "row 3: the id 'a' is taken by a different document, rows.jsonl, row 1" in result.err


def test_documents_from_standard_input_do_not_replace_each_other(cli):
    for text in (YEN, FILING, YEN):
        cli("add", "s.db", "-", stdin=text)
    assert len(listed(cli)) == 2


def test_an_interrupted_add_resumes(cli, monkeypatch):
    write_rows("rows.jsonl", *({"id": number, "text": YEN} for number in range(3)))
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 1)
    monkeypatch.setattr("finspacy.evidence.store.CHARACTERS_PER_COMMIT", 1)
    seen, call = [], analyser.Analyser.__call__

    def interrupted_once(self, documents):
        seen.append(documents[0].id)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return call(self, documents)

    monkeypatch.setattr(analyser.Analyser, "__call__", interrupted_once)
    assert cli("add", "s.db", "rows.jsonl").status == 130
    assert cli("add", "s.db", "rows.jsonl").status == 0
    assert (seen, sorted(listed(cli))) == ([*"0122"], [*"012"])


def test_analysed_lines_feed_add_without_a_pipeline(cli, monkeypatch):
    lines = cli("analyze", "filing.txt", "--format", "jsonl").out
    monkeypatch.setattr(analyser, "Analyser", lambda recipe: pytest.fail("analysed again"))
    assert cli("add", "s.db", "-", *DETAILS, stdin=lines).status == 0
    row = listed(cli)["filing.txt"]
    assert (row["company"], row["source"], row["pairs"]) == ("6301", "filing.txt", 1)


def test_a_store_keeps_its_language_and_is_never_an_output(cli, store):
    assert "holds Japanese documents" in cli("add", store, "yen.txt", "--lang", "en").err
    assert "is a store" in cli("why", store, "円高", "-o", store).err
    assert list(listed(cli)) == ["filing.txt"]


def test_why_prints_evidence_or_the_cause_of_none(cli, store):
    ask = ("why", store, "円高で売上高が減少した", "--company", "6301", "--format", "jsonl")
    assert [record["document"] for record in cli(*ask).records] == ["filing.txt"]
    for as_of in ("2024-04-25", "2025-04-26"):
        result = cli(*ask, "--as-of", as_of)
        assert (result.status, result.out) == (0, "")
        assert result.err.startswith("No evidence: ")
    assert len(cli(*ask, "--as-of", "2025-04-26", "--days", "0").records) == 1


def test_chain_goes_forwards_and_backwards(cli, store):
    for query in (["円高"], ["売上高の減少", "--backwards", "--steps", "1"]):
        [link] = cli("chain", store, *query, "--format", "jsonl").records
        assert (link["document"], link["step"]) == ("filing.txt", 1)


def test_brief_explains_the_forecast_that_is_asked(cli, store):
    write("note.txt", NOTE)
    options = ("--company", "6301", "--published", "2024-05-01", "--format", "jsonl")
    [line] = cli("brief", store, "note.txt", *options, "--forecast", "通期は減益になると予想する").records
    [forecast] = line["forecasts"]
    assert forecast["forecast"]["text"] == "通期は減益になると予想する"
    assert [evidence["document"] for evidence in forecast["evidence"]] == ["filing.txt"]
    assert "note.txt: the forecast '増配' is not" in cli("brief", store, "note.txt", "--forecast", "増配").err


def test_why_cautions_on_standard_error_unless_the_company_is_given(cli, store):
    assert cli("why", store, "売上高が減少した").err.startswith("Caution: no company was given")
    assert cli("why", store, "売上高が減少した", "--company", "6301").err == ""


def test_brief_says_what_the_notes_lack(cli, store):
    write("note.txt", NOTE)
    result = cli("brief", store, "note.txt")
    assert "none: the note has no company" in result.out
    assert "1 note has no company" in result.err and "1 note has no date" in result.err
    assert cli("brief", store, "note.txt", *DETAILS).err == ""


def test_a_missing_column_is_answered_with_its_option(cli):
    write("t.csv", f"取材日,取材メモ\n2024-05-01,{YEN}\n")
    assert "--text-column" in cli("analyze", "t.csv").err
    assert "--published-column" in cli("index", "t.csv", "--text-column", "取材メモ").err


def test_remove_takes_out_only_known_documents(cli, store):
    assert cli("remove", store, "filing.txt", "gone").status == 1
    assert cli("remove", store, "filing.txt").err == "1 document removed.\n"
    with finspacy.EvidenceStore(store) as opened:
        assert list(opened.documents()) == []


def test_a_page_and_a_workbook_carry_what_the_terminal_says(cli, store):
    write("note.txt", NOTE)
    inputs = [str(Path(name).absolute()) for name in ("note.txt", "gone.txt")]
    said = cli("brief", store, *inputs, "-o", "out.xlsx").err.splitlines()
    carried = [row[0] for row in openpyxl.load_workbook("out.xlsx")["cautions"].values][1:]
    assert sorted(carried) == sorted(said) and len(said) == 4
    cli("brief", store, *inputs, "-o", "out.html")
    page = lxml.html.fromstring(html := Path("out.html").read_text("utf-8"))
    cautions = page.xpath("//*[@class='cautions']//li/text()")
    assert len(cautions) == 4 and all(caution.endswith("。") for caution in cautions)
    assert str(Path.cwd()) not in html
