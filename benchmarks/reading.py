"""Reading speed and memory for each format, on a generated input and on one ten times as large.

python benchmarks/reading.py            # generated inputs; needs the dev extra
python benchmarks/reading.py PATH...    # your own files and folders
"""

import csv
import json
import subprocess
import sys
import time
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

from finspacy.readers import read

COMMENT = (
    "第{}期は、海外向けの受注が堅調に推移したことに加え、為替が円安に振れたことから、増収増益となりました。"
)
ROWS, PARAGRAPHS = 20_000, 1_000
TABLES = ("csv", "jsonl", "xlsx")
DOCUMENTS = ("txt", "html", "xbrl", "docx", "pdf")


def write_table(path: Path, texts: list[str]) -> None:
    header = ["text", "company", "published", "desk"]
    rows = [
        [text, 1000 + i % 4000, f"2024/{i % 12 + 1}/{i % 28 + 1}", "auto"] for i, text in enumerate(texts)
    ]
    if path.suffix == ".xlsx":
        from openpyxl import Workbook

        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in [header, *rows]:
            sheet.append(row)
        workbook.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as stream:
        if path.suffix == ".csv":
            csv.writer(stream).writerows([header, *rows])
        else:
            stream.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def write_document(path: Path, texts: list[str]) -> None:
    page = "".join(f"<p>{text}</p>" for text in texts)
    if path.suffix == ".docx":
        import docx

        document = docx.Document()
        last = document.add_paragraph()
        for text in texts:
            last.insert_paragraph_before(text)
        document.save(path)
    elif path.suffix == ".pdf":
        write_pdf(path, [line for text in texts for line in wrap(text, 40)])
    else:
        instance = f"<xbrl><ATextBlock>{escape(page)}</ATextBlock></xbrl>"
        path.write_text({".txt": "\n".join(texts), ".html": page, ".xbrl": instance}[path.suffix], "utf-8")


def write_pdf(path: Path, lines: list[str]) -> None:
    from reportlab.pdfbase.cidfonts import UnicodeCIDFont
    from reportlab.pdfbase.pdfmetrics import registerFont
    from reportlab.pdfgen.canvas import Canvas

    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    canvas = Canvas(str(path), initialFontName="HeiseiMin-W3", initialFontSize=10)
    for start in range(0, len(lines), 40):
        for number, line in enumerate(lines[start : start + 40]):
            canvas.drawString(60, 730 - 15 * number, line)
        canvas.showPage()
    canvas.save()


def ignore(message: object) -> None:
    pass


def measure(path: str) -> None:
    """The best of three readings, so that imports are not counted, and the peak memory of the process."""
    timings = []
    for _ in range(3):
        start = time.process_time()
        characters = sum(len(document.text) for document in read(path, on_error=ignore, on_left_out=ignore))
        timings.append(time.process_time() - start)
    # Unlike ru_maxrss, this does not start from the parent's peak.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
    seconds = min(timings)
    print(f"| {Path(path).name} | {characters:,} | {seconds:.3f} | {characters / seconds:,.0f} | {peak} |")


def measure_apart(path: Path | str) -> None:
    subprocess.run([sys.executable, __file__, "--one", path], check=True)


def main(paths: list[str]) -> None:
    print("| Input | Characters | CPU seconds | Characters a second | Peak MB |", flush=True)
    for path in paths:
        measure_apart(path)
    with TemporaryDirectory() as folder:
        for suffix in () if paths else TABLES + DOCUMENTS:
            write, count = (write_table, ROWS) if suffix in TABLES else (write_document, PARAGRAPHS)
            for size in (count, 10 * count):
                sample = Path(folder, f"{size}.{suffix}")
                write(sample, [COMMENT.format(number) for number in range(size)])
                measure_apart(sample)


if __name__ == "__main__":
    measure(sys.argv[2]) if sys.argv[1:2] == ["--one"] else main(sys.argv[1:])
