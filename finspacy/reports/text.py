"""Results laid out for reading in a terminal."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from finspacy.reports.drivers import SIGNS
from finspacy.reports.overview import Overview
from finspacy.reports.records import (
    MAX_CAUSES,
    MAX_FORECASTS,
    MAX_UNCERTAIN,
    Record,
    as_tree,
    citation,
    companies_by_sign,
    company_of,
    custom_sentences,
    day_of,
    dotted,
    effect_of,
    is_weak,
    key_sentences,
    most_salient,
    names_line_item,
    polarity_of,
    quoted,
    shown,
    uncertain_sentences,
)
from finspacy.reports.terminal import Terminal
from finspacy.reports.wording import language_of, wording_for

Line = tuple[str, str, str | None]  # label, text, style

TONE_MARKS = {"good": "[good] ", "bad": "[bad] "}
STYLES = {"up": "good", "helped": "good", "down": "bad", "hurt": "bad"}
SEASON_COLUMNS = {
    "Company": 22,
    "Date": 10,
    "Sales": -22,
    "Profit": -22,
    "Guidance": 9,
    "Helped": 30,
    "Hurt": 30,
}


def write(records: Iterable[Record], kind: str, stream: BinaryIO) -> None:
    terminal = Terminal(stream)
    if kind == "chain":
        _chain(list(records), terminal)
    elif kind == "documents":
        _documents(records, terminal)
    elif kind == "evidence":
        for evidence in records:
            _block(evidence, _pair(evidence), terminal)
    else:
        season = []
        for record in records:
            overview = Overview(record)
            _block(record, (_analysis if kind == "analysis" else _brief)(overview), terminal)
            if kind == "analysis" and (overview.results or overview.guidance):
                season.append((_season_row(overview), STYLES.get(overview.direction or "")))
        if len(season) > 1:  # last, so that it is what stays on the screen
            terminal.table(SEASON_COLUMNS, season)
    terminal.flush()


def _block(record: Record, lines: Iterable[Line], terminal: Terminal) -> None:
    terminal.line("", _heading(record), "bold")
    for label, text, style in lines:
        terminal.line(f"  {label:<12} " if text else "", text, style)
    terminal.line("", "")
    terminal.flush()


def _season_row(overview: Overview) -> list[str]:
    record, drivers = overview.record, map(overview.main_driver, SIGNS)
    profit = overview.profit
    other_profit = profit and {"ordinary_profit": "ord. ", "net_profit": "net "}.get(profit["metric"])
    return [
        company_of(record) or str(record.get("id") or ""),
        day_of(record),
        _figure(overview.sales, overview.lang),
        (other_profit or "") + _figure(profit, overview.lang),
        overview.summary.get("guidance") or "",
        *(_scoped(driver["scope"], driver["span"]["text"]) if driver else "" for driver in drivers),
    ]


def _figure(fact: Record | None, lang: str) -> str:
    wording = wording_for(lang)
    return f"{wording.figure(fact)} {wording.change(fact)}".strip() if fact else ""


def _item(fact: Record, lang: str) -> str:
    """Such as "[Food] operating profit $19m −22.0%"."""
    return _scoped(
        fact.get("scope"), f"{wording_for(lang).name(fact['metric'])} {_figure(fact, lang)}".strip()
    )


def _scoped(scope: str | None, text: str) -> str:
    return f"[{scope}] {text}" if scope and not text.startswith(scope) else text


def _heading(record: Record) -> str:
    place = citation(record) if "document" in record else record.get("id")
    return dotted(company_of(record), day_of(record), place) or "Document"


def _at_page(text: str, quote: Record) -> str:
    return f"{text} (p. {quote['page']})" if quote.get("page") else text


def _located(overview: Overview, quote: Record, text: str | None = None) -> str:
    return _at_page(_scoped(overview.places.scope_of(quote), text or quoted(overview.record, quote)), quote)


def _tone(record: Record) -> Iterator[Line]:
    if "not_analysed" in record:
        yield "Not analysed", record["not_analysed"], "dim"
    if polarity := polarity_of(record):
        yield "Tone", f"{polarity[0]} ({polarity[1]:.0%})", polarity[0]
    if "uncertainty" in record:
        yield "Uncertainty", f"{record['uncertainty']:.0%}", None
    for name, value in record.get("custom", {}).items():
        yield name, shown(value), None
    for name, sentences in custom_sentences(record).items():
        yield from ((name, f"{shown(value)}  {quoted(record, s)}", None) for s, value in sentences)


def _results(overview: Overview) -> Iterator[Line]:
    lang = overview.lang
    if overview.results:
        figures = dotted(*(_item(figure, lang) for figure in overview.results.values()))
        yield "Result", figures, STYLES.get(overview.direction or "")
    if overview.guidance:
        yield "Guidance", overview.guidance["revision"], "bold"
    for driver in overview.main_drivers:
        text = _scoped(driver["scope"], driver["span"]["text"])
        yield driver["sign"].capitalize(), _at_page(text, driver["span"]), STYLES[driver["sign"]]
    for segment in overview.segments:
        items = (_item(fact | {"scope": None}, lang) for fact in (segment.sales, segment.profit) if fact)
        yield "Segment", dotted(segment.name, *items), None


def _analysis(overview: Overview) -> Iterator[Line]:
    record = overview.record
    yield from _results(overview)
    yield from _tone(record)
    for sentence in key_sentences(record):
        yield "Key sentence", _located(overview, sentence), "bold"
    relations, forecasts = record.get("relations", []), record.get("forecasts", [])
    for relation in (listed := most_salient(record, relations, "effect", MAX_CAUSES)):
        yield "Cause", relation["cause"]["text"], "cause"
        yield "  → effect", _located(overview, relation["effect"], effect_of(relation)), None
    yield from _rest(relations, listed, "cause")
    for forecast in (listed := most_salient(record, forecasts, "forecast", MAX_FORECASTS)):
        yield "Forecast", _located(overview, forecast["forecast"]), None
        if forecast["reason"]:
            yield "  ← reason", forecast["reason"]["text"], "cause"
    yield from _rest(forecasts, listed, "forecast")
    uncertain = uncertain_sentences(record)
    for sentence in (listed := most_salient(record, uncertain, "", MAX_UNCERTAIN)):
        yield "Uncertain", _located(overview, sentence), "uncertain"
    yield from _rest(uncertain, listed, "uncertain sentence")


def _rest(results: list[Record], listed: list[Record], noun: str) -> Iterator[Line]:
    if count := len(results) - len(listed):
        yield "", f"and {count:,} more {noun}{'s' * (count > 1)}", "dim"


def _brief(overview: Overview) -> Iterator[Line]:
    record, lang = overview.record, overview.lang
    if rating := overview.call("rating"):
        yield "Rating", dotted(rating["span"]["text"], rating["revision"]), "bold"
    if target := overview.call("target_price"):
        yield (
            "Target price",
            dotted(wording_for(lang).figure(target) or target["span"]["text"], target["revision"]),
            "bold",
        )
    for estimate in overview.estimates:
        yield "Estimate", dotted(_item(estimate, lang), estimate["revision"], estimate["speaker"]), None
    yield from _tone(record)
    if not record.get("forecasts"):
        yield "Forecast", "none found", "dim"
    for forecast in record.get("forecasts", ()):
        yield "", "", None
        yield "Forecast", _located(overview, forecast["forecast"]), "bold"
        if speaker := overview.speaker_of(forecast):
            yield "  by", speaker, None
        yield "Reason", quoted(record, forecast["reason"]) or "none given", None
        for evidence in forecast.get("evidence", ()):
            yield from _pair(evidence, _heading(evidence))
        if forecast["reason"] and not forecast.get("evidence"):
            yield "Evidence", ": ".join(filter(None, ["none", forecast.get("no_evidence")])), "dim"


def _pair(evidence: Record, source: str | None = None) -> Iterator[Line]:
    label, style = ("Weak evidence", "dim") if is_weak(evidence) else ("Evidence", "cause")
    yield label, evidence["cause"]["text"], style
    yield "  → effect", effect_of(evidence), None
    if source:
        yield "  source", source, None
    if evidence.get("heading"):
        yield "  heading", evidence["heading"]["text"], "dim"
    yield "  passage", (evidence.get("context") or evidence["sentence"])["text"], "dim"
    scores = "{score:.2f} (similarity {similarity:.2f}, relatedness {relatedness:.2f})"
    yield "  score", scores.format_map(evidence), "dim"


def _chain(links: list[Record], terminal: Terminal) -> None:
    if any((companies := companies_by_sign(links)).values()):
        for sign, best in companies.items():
            terminal.line("", f"Companies {sign}: {len(best):,}", "bold")
            for link in best:
                item = names_line_item(link) and _item(link, language_of(link["sentence"]["text"]))
                effect = item or f"{link['cause']['text']} → {effect_of(link)}"
                effect += " (in spite of it)" * link["offsets"]
                terminal.line("  ", dotted(company_of(link) or link["document"], effect), STYLES[sign])
            terminal.line("", "")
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
