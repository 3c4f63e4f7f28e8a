"""Results laid out for reading in a terminal."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from finspacy.reports.records import (
    MOST_CAUSES,
    MOST_FORECASTS,
    MOST_UNCERTAIN,
    Record,
    as_tree,
    citation,
    company_of,
    day_of,
    dotted,
    effect_of,
    key_sentences,
    most_salient,
    polarity_of,
    quoted,
    uncertain_sentences,
)
from finspacy.reports.terminal import Terminal

Line = tuple[str, str, str | None]  # label, text, style

TONE_MARKS = {"good": "[good] ", "bad": "[bad] "}


def write(records: Iterable[Record], kind: str, stream: BinaryIO) -> None:
    terminal = Terminal(stream)
    if kind == "chain":
        _chain(records, terminal)
    elif kind == "documents":
        _documents(records, terminal)
    else:
        lines = {"analysis": _analysis, "brief": _brief}.get(kind, _pair)
        for record in records:
            terminal.line("", _heading(record), "bold")
            for label, text, style in lines(record):
                terminal.line(f"  {label:<13}" if text else "", text, style)
            terminal.line("", "")
            terminal.flush()


def _heading(record: Record) -> str:
    place = citation(record) if "document" in record else record.get("id")
    return dotted(company_of(record), day_of(record), place) or "Document"


def _at_page(text: str, quote: Record) -> str:
    return f"{text} (p. {quote['page']})" if quote.get("page") else text


def _overview(record: Record) -> Iterator[Line]:
    if polarity := polarity_of(record):
        yield "Polarity", f"{polarity[0]} ({polarity[1]:.0%})", polarity[0]
    if "uncertainty" in record:
        yield "Uncertainty", f"{record['uncertainty']:.0%}", None


def _analysis(record: Record) -> Iterator[Line]:
    yield from _overview(record)
    for sentence in key_sentences(record):
        yield "Key sentence", _at_page(quoted(record, sentence), sentence), "bold"
    relations, forecasts = record.get("relations", []), record.get("forecasts", [])
    for relation in (shown := most_salient(record, relations, "effect", MOST_CAUSES)):
        yield "Cause", relation["cause"]["text"], "cause"
        yield "  → effect", _at_page(effect_of(relation), relation["effect"]), None
    yield from _rest(relations, shown, "cause")
    for forecast in (shown := most_salient(record, forecasts, "forecast", MOST_FORECASTS)):
        yield "Forecast", _at_page(forecast["forecast"]["text"], forecast["forecast"]), None
        if forecast["reason"]:
            yield "  ← reason", forecast["reason"]["text"], "cause"
    yield from _rest(forecasts, shown, "forecast")
    uncertain = uncertain_sentences(record)
    for sentence in (shown := most_salient(record, uncertain, "", MOST_UNCERTAIN)):
        yield "Uncertain", _at_page(quoted(record, sentence), sentence), "uncertain"
    yield from _rest(uncertain, shown, "uncertain sentence")


def _rest(results: list[Record], shown: list[Record], noun: str) -> Iterator[Line]:
    if count := len(results) - len(shown):
        yield "", f"and {count:,} more {noun}{'s' * (count > 1)}", "dim"


def _brief(record: Record) -> Iterator[Line]:
    yield from _overview(record)
    if not record.get("forecasts"):
        yield "Forecast", "none found", "dim"
    for forecast in record.get("forecasts", ()):
        yield "", "", None
        yield "Forecast", _at_page(forecast["forecast"]["text"], forecast["forecast"]), "bold"
        yield "Reason", quoted(record, forecast["reason"]) or "none given", None
        for evidence in forecast.get("evidence", ()):
            yield from _pair(evidence, _heading(evidence))
        if forecast["reason"] and not forecast.get("evidence"):
            yield "Evidence", ": ".join(filter(None, ["none", forecast.get("no_evidence")])), "dim"


def _pair(evidence: Record, source: str | None = None) -> Iterator[Line]:
    yield "Evidence", evidence["cause"]["text"], "cause"
    yield "  → effect", effect_of(evidence), None
    if source:
        yield "  source", source, None
    if evidence.get("heading"):
        yield "  heading", evidence["heading"]["text"], "dim"
    yield "  sentence", evidence["sentence"]["text"], "dim"
    scores = "{score:.2f} (similarity {similarity:.2f}, relatedness {relatedness:.2f})"
    yield "  score", scores.format_map(evidence), "dim"


def _chain(links: Iterable[Record], terminal: Terminal) -> None:
    for lasts, link in as_tree(links):
        stem = "".join("   " if last else "│  " for last in lasts)
        branch = stem[:-3] + ("└─ " if lasts[-1] else "├─ ")
        pair = f"{TONE_MARKS.get(link['tone'], '')}{link['cause']['text']} → {effect_of(link)}"
        terminal.line(branch, pair, link["tone"], stem)
        terminal.line(stem, dotted(_heading(link), f"score {link['score']:.2f}"), "dim")
        terminal.flush()


def _documents(documents: Iterable[Record], terminal: Terminal) -> None:
    for number, document in enumerate(documents):
        if not number:
            terminal.line("", f"{'Published':<12}{'Company':<9}{'Pairs':>6}  Document", "bold")
        columns = f"{day_of(document) or '-':<12}{document['company'] or '-':<9}{document['pairs']:>6}"
        terminal.line("", f"{columns}  {dotted(document['id'], document['name'], document['kind'])}")
        terminal.flush()
