"""The manual's examples, and the files that they name."""

import csv
import re
import shutil
from pathlib import Path

import openpyxl
import srsly
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas
from test_extending import esg_labels
from test_train import NOTES, labelled, news, write_lines, write_table

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "README.ja.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if not languages or language in languages]


def examples(page):
    """In order: each Python block, and each line of a shell block."""
    for language, code in blocks(page, "python", "sh"):
        parts = [code] if language == "python" else code.replace("\\\n", " ").splitlines()
        yield from ((language, part) for part in parts if part.strip())


def samples(lang, name):
    return [row["text"] for row in srsly.read_jsonl(ROOT / "samples" / lang / f"{name}.jsonl")]


def write_inputs(folder):
    filings, notes = samples("ja", "filings"), samples("ja", "notes")
    months = [f"2019-{month:02}-15" for month in range(1, 7)]
    english = list(zip(months, samples("en", "filings") + samples("en", "notes"), strict=True))
    english[0] = months[0], "Regulation has left the economy uncertain."
    for name in ("season/コマツ", "season/notes", "news"):
        (folder / name).mkdir(parents=True)
    shutil.copytree(ROOT / "samples", folder / "samples", dirs_exist_ok=True)
    texts = {
        "season/コマツ/qualitative.htm": "".join(f"<p>{line}</p>" for line in filings[0].splitlines()),
        "note.txt": notes[0],
        # The manual's own samples of these formats.
        "companies.csv": blocks("docs/inputs.md", "csv")[0][1],
        "terms.toml": blocks("docs/uncertainty-index.md", "toml")[0][1],
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    _write_pdf(folder / "season/notes/0514.pdf", filings[1])
    _write_pdf(folder / "report.pdf", filings[2])
    _write_sheet(
        folder / "notes.xlsx", ["証券コード", "日付", "本文"], [[6301, "2024/5/1", n] for n in notes]
    )
    _write_sheet(
        folder / "US_Policy_Uncertainty_Data.xlsx",
        ["Year", "Month", "Index"],
        [[2019, month, 100 + month] for month in range(1, 7)],
    )
    comments = [(month, "東海", text) for month, text in zip(months, filings + notes, strict=True)]
    write_table(folder / "comments.csv", comments, ("日付", "地域", "コメント"))
    with (folder / "news.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("date", "text"), *english])
    write_lines(folder / "news/2019.jsonl", ({"published": day, "text": text} for day, text in english))
    write_table(folder / "notes.csv", NOTES)
    write_table(folder / "today.csv", NOTES[:2])
    write_lines(folder / "labels.jsonl", labelled())
    write_lines(folder / "news.jsonl", news())
    write_lines(folder / "esg.jsonl", esg_labels())


def _write_sheet(path, header, rows):
    book = openpyxl.Workbook()
    for row in [header, *rows]:
        book.active.append(row)
    book.save(path)


def _write_pdf(path, text):
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    canvas = Canvas(str(path))
    canvas.setFont("HeiseiMin-W3", 10)
    for number, line in enumerate(re.findall(".{1,40}", text)):
        canvas.drawString(60, 780 - 15 * number, line)
    canvas.save()
