"""An uncertainty index in each format."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO

from finspacy.reports import FORMATS, csv, jsonl
from finspacy.reports.choices import check_choice
from finspacy.reports.records import Record, company_of, day_of, dotted
from finspacy.reports.terminal import Terminal
from finspacy.reports.wording import wording_for

if TYPE_CHECKING:
    from finspacy.epu.result import Index, Series

TITLES = {"economic": "Economic uncertainty", "policy": "Economic policy uncertainty"}
LONGEST_BAR = 24


def write(index: "Index", format: str, stream: BinaryIO, cautions: Iterable[str]) -> None:
    check_choice("format", format, FORMATS)
    if format == "jsonl":
        jsonl.write(index.rows, stream)
    elif format == "csv":
        csv.write(map(_flat, index.rows), (), stream)
    elif format == "xlsx":
        from finspacy.reports import workbook

        rows = (("index", _flat(row)) for row in index.rows)
        workbook.write(rows, {"index": ()}, stream, [*cautions, *index.notes])
    elif format == "html":
        from finspacy.reports.html import write_page

        title, subtitle = _titles(index, index.lang)
        page = {
            "title": title,
            "subtitle": subtitle,
            "published": index.compare and PurePath(index.compare).stem,
        }
        write_page("index", stream, index.lang, [*cautions, *index.notes], index=index, **page)
    else:
        terminal = Terminal(stream)
        for series in index.series:
            terminal.line("", dotted(series.group, *_titles(index, "en")), "bold")
            _table(series, terminal)
            _peaks(series, terminal)
            terminal.line("", "")
            terminal.flush()
    stream.flush()


def _titles(index: "Index", lang: str) -> tuple[str, str]:
    wording, (first, last) = wording_for(lang), index.base
    base = first if first == last else wording("{} to {}", first, last)
    method, period = wording(f"{index.method} index"), wording(f"by {index.period}")
    return wording(TITLES[index.scope]), dotted(method, period, f"{base} = 100")


def _flat(row: Record) -> Record:
    documents = row.pop("peak") or ()
    causes = dict.fromkeys(pair["cause"] for document in documents for pair in document["causes"])
    ids = (str(document["id"]) for document in documents if document["id"])
    return row | {"peak_documents": " | ".join(ids), "peak_causes": " | ".join(causes)}


def _table(series: "Series", terminal: Terminal) -> None:
    layout = "{:<10}{:>8}{:>14}{:>11}{:>11}" + "{:>11}" * ("published" in series.rows[0])
    terminal.line(
        "", layout.format("Period", "Index", "95% band", "Documents", "Uncertain", "Published"), "dim"
    )
    highest = max(row["index"] or 0 for row in series.rows) or 1
    for row in series.rows:
        value, published = ("-" if x is None else f"{x:.1f}" for x in (row["index"], row.get("published")))
        band = "-" if row["index"] is None else f"{row['low']:.0f} to {row['high']:.0f}"
        cells = layout.format(
            row["period"], value, band, f"{row['documents']:,}", f"{row['uncertain']:,}", published
        )
        terminal.line("", f"{cells}  {'■' * round(LONGEST_BAR * (row['index'] or 0) / highest)}".rstrip())


def _peaks(series: "Series", terminal: Terminal) -> None:
    for peak in series.peaks:
        terminal.line("", "")
        terminal.line("", f"Peak in {peak.period}: {peak.index:.1f}", "bold")
        for document in peak.documents:
            terminal.line("  - ", document["sentence"])
            for pair in document["causes"]:
                terminal.line("    Cause  ", pair["cause"], "cause")
            terminal.line("    ", dotted(company_of(document), day_of(document), document["id"]), "dim")
