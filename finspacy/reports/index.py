"""An uncertainty index in each format."""

from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO

from finspacy.reports import FORMATS, csv, jsonl
from finspacy.reports.choices import check_choice
from finspacy.reports.records import Record, company_of, day_of, dotted
from finspacy.reports.terminal import Terminal

if TYPE_CHECKING:
    from finspacy.epu.result import Index, Series

TITLES = {"economic": "Economic uncertainty", "policy": "Economic policy uncertainty"}
LONGEST_BAR = 24


def write(index: "Index", format: str, stream: BinaryIO) -> None:
    check_choice("format", format, FORMATS)
    base = " to ".join(dict.fromkeys(index.base))
    title, subtitle = TITLES[index.scope], f"{index.method} method · by {index.period} · {base} = 100"
    if format == "jsonl":
        jsonl.write(index.rows, stream)
    elif format == "csv":
        csv.write_table(map(_flat, index.rows), (), stream)
    elif format == "html":
        from finspacy.reports.html import write_page

        published = index.compare and PurePath(index.compare).stem
        write_page("index", stream, index=index, title=title, subtitle=subtitle, published=published)
    else:
        terminal = Terminal(stream)
        for series in index.series:
            terminal.line("", dotted(series.group, title, subtitle), "bold")
            _table(series, terminal)
            _peaks(series, terminal)
            terminal.line("", "")
            terminal.flush()
    stream.flush()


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
