import io
import json
import os
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers import file_readers, find_files, read, read_rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16", "euc_jp"])
@pytest.mark.parametrize(
    "text", ["増収。\r\n\r\n　減益。", "円安によって利益が増えた。\n" * 30000], ids=["short", "long"]
)
def test_text_is_unchanged(write, text, encoding):
    path = write("note.txt", text.encode(encoding))
    [document] = read(path)
    assert (document.text == text, document.id) == (True, str(path))


@pytest.mark.parametrize(
    "text", ["㈱" * 14000, "売上高" * 5000, "12345", "売上⾼は成⻑した", "Nestlé’s up €5"], ids=len
)
def test_odd_text_is_still_text(write, text):
    assert next(read(write("note.txt", text))).text == text


def test_json_lines(write):
    first = {
        "id": 5,
        "text": " 増益。\n",
        "company": 72030,
        "published": "2024/5/14",
        "date": "x",
        "n": float("nan"),
    }
    path = write("notes.jsonl", json.dumps(first) + '\n\n{"text": ""}\n')
    one, two = read(path)
    assert (one.id, one.text, one.company, one.published) == ("5", " 増益。\n", "7203", "2024-05-14")
    assert one.meta == {"date": "x", "n": None}
    assert (two.id, two.text, two.row) == (f"{path}:3", "", 3)
    assert [number for number, _ in read_rows(path)] == [1, 3]


def test_bad_rows_are_reported_and_the_rest_read(write):
    bad = [
        '{"text"',
        "[1]",
        '{"body": "a"}',
        '{"text": 1}',
        '{"text": "a", "published": "01/02/2024"}',
        '{"text": "\\ud800"}',
    ]
    path = write("notes.jsonl", "\n".join([*bad, '{"text": "増益。"}']))
    errors = []
    assert [document.row for document in read(path, on_error=errors.append)] == [7]
    causes = [
        "not valid JSON",
        "not a JSON object",
        "no 'text' key",
        "must be a string",
        "ambiguous",
        "not text",
    ]
    for row, (error, cause) in enumerate(zip(errors, causes, strict=True), 1):
        assert str(error).startswith(f"{path}, row {row}: ") and cause in str(error)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 9, "binary"),
        ("a.txt", b"a " * 500_001, "past the limit"),
        ("a.pptx", b"slides", "not a format"),
        ("a.zip", b"text", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 ", "encrypted"),
        ("a.xlsx", b"text", "not a workbook"),
        ("a.pdf", b"text", "not a PDF"),
        ("a.json", b'[{"text": "a"}', "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(write, refusal, name, content, cause):
    assert cause in refusal(write(name, content))


def test_missing_and_empty_places(tmp_path, refusal):
    assert "no such file" in refusal(tmp_path / "absent.txt")
    assert "no files" in refusal(tmp_path)


@pytest.mark.parametrize(
    "option", [{"encoding": "x"}, {"input_format": "x"}, {"columns": {"x": "a"}}, {"published": "x"}]
)
def test_bad_options_always_raise(write, option):
    with pytest.raises(InputError, match="'x'"):
        list(read(write("a.txt", "増益。"), on_error=print, **option))


def test_folder_gives_what_its_files_give(write, tmp_path):
    for name in ["b/note.txt", "a/note.txt", ".hidden/note.txt", "~$note.docx", "logo.png"]:
        write(name, "増益。")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    documents = list(read(tmp_path))
    assert [document.id for document in documents] == [f"{tmp_path}/a/note.txt", f"{tmp_path}/b/note.txt"]
    assert documents == [document for path in find_files(tmp_path) for document in read(path)]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("増益。", {}),
        ('{"text": "増益。"}', {}),
        ("<p>増益。</p>", {}),
        ("本文\n増益。", {"input_format": "csv"}),
    ],
)
def test_standard_input(monkeypatch, content, options):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    [document] = read("-", id="n1", **options)
    assert document.text == "増益。" and document.id.startswith("n1")


def test_options_win_over_the_sidecar_and_it_over_the_file(write, tmp_path):
    write("甲社/note.txt", "増益。")
    write("乙社/note.txt", "減益。")
    write("丙.jsonl", '{"id": "n1", "text": "横ばい。", "company": "1111", "kind": "memo"}')
    rows = "path,id,証券コード,日付\n甲社,,72030,2024/5/14\n乙社\\note.txt,,6301,\n,n1,130A,\n"
    sidecar = write("companies.csv", rows)
    found = {document.text: document for document in read(tmp_path, sidecar=sidecar)}
    assert {text: (each.company, each.published, each.kind) for text, each in found.items()} == {
        "増益。": ("7203", "2024-05-14", None),
        "減益。": ("6301", None, None),
        "横ばい。": ("130A", None, "memo"),
    }
    assert {document.company for document in read(tmp_path, sidecar=sidecar, company="9984.T")} == {"9984"}


def test_docbin(write):
    import spacy
    from spacy.tokens import Doc, DocBin

    doc = Doc(spacy.vocab.Vocab(), ["増益", "。"], [False, False])
    doc.user_data["fin_document"] = {"id": "n1", "company": "7203", "meta": {"desk": "auto"}}
    [document] = read(write("a.spacy", DocBin(docs=[doc], store_user_data=True).to_bytes()))
    assert (document.text, document.id, document.company, document.meta) == (
        "増益。",
        "n1",
        "7203",
        {"desk": "auto"},
    )


def test_only_the_format_in_hand_is_imported(write):
    heavy = "{'spacy', 'torch', 'lxml', 'pypdfium2', 'python_calamine'}"
    code = "import sys; from finspacy.readers import read; list(read(sys.argv[1]))"
    code += f"; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, write("a.txt", "増益。")], check=True)


def test_a_registered_reader_takes_its_ending_in_folders_and_zips(write, zipped, tmp_path):
    @file_readers.register("wire")
    def read_wire(source):
        for line in source.text().splitlines():
            code, day, text = line.split("|")
            yield Document(text, company=code, published=day)

    wire = "999A.T|2024/5/14|増益。\n998A|2024/5/15|減益。"
    write("a.wire", wire)
    write("b.zip", zipped({"c.wire": wire}))
    assert [
        (each.id.removeprefix(f"{tmp_path}/"), each.company, each.published) for each in read(tmp_path)
    ] == [
        ("a.wire", "999A", "2024-05-14"),
        ("a.wire:2", "998A", "2024-05-15"),
        ("b.zip:c.wire", "999A", "2024-05-14"),
        ("b.zip:c.wire:2", "998A", "2024-05-15"),
    ]


@pytest.mark.parametrize("lang", ["en", None])
def test_curly_quotes_in_cp1252_are_no_kanji(write, lang):
    text = "One firm’s sales rose, and another firm’s orders fell. " * 20
    assert next(read(write("a.txt", text.encode("cp1252")), lang=lang)).text == text


@pytest.mark.parametrize(
    ("charset", "text"), [("iso-8859-1", "The firm’s sales rose."), ("Shift_JIS", "㈱甲は増益。")]
)
def test_a_pages_own_charset_counts(write, charset, text):
    page = f'<meta charset="{charset}"><p>{text}</p>'.encode("cp932" if "JIS" in charset else "cp1252")
    assert next(read(write("a.html", page), lang="en" if "JIS" in charset else "ja")).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_unflagged_names_in_a_zip(write, zipped, monkeypatch, encoding, separator):
    name = "業績予想.txt".encode(encoding)
    path = write("a.zip", zipped({"x" * len(name): "増益。"}).replace(b"x" * len(name), name))
    monkeypatch.setattr(zipfile, "os", SimpleNamespace(**vars(os) | {"sep": separator}))
    assert [each.id for each in read(path)] == [f"{path}:業績予想.txt"]


def test_a_presentation_is_refused_in_one_line(write, zipped):
    errors = []
    parts = {"[Content_Types].xml": "<a/>", "ppt/a.bin": "a", "ppt/b.rels": "b"}
    assert not list(read(write("a.pptx", zipped(parts)), on_error=errors.append))
    assert len(errors) == 1 and "presentation" in str(errors[0])
