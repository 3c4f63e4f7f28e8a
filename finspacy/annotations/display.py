"""How `doc._.fin` shows itself at a prompt and in a notebook, from the line that `to_dict` gives."""

from collections.abc import Iterator
from html import escape
from typing import Any

Line = dict[str, Any]
TABLES = {
    "facts": ("span", "metric", "scope", "status", "direction", "value", "change_percent"),
    "relations": ("cause", "clue", "subject", "effect", "score"),
    "forecasts": ("forecast", "reason", "score"),
}
MAX_ROWS = 20
CELL = ' style="text-align:left"'


def _overview(line: Line) -> Iterator[str]:
    if "not_analysed" in line:
        yield f"not analysed: {line['not_analysed']}"
        return
    if polarity := line.get("polarity"):
        yield f"{max(polarity, key=polarity.get)} {max(polarity.values()):.2f}"
    if "uncertainty" in line:
        yield f"uncertainty {line['uncertainty']:.2f}"
    for name in ("sentences", *TABLES):
        if name in line:
            yield f"{len(line[name])} {name[:-1] if len(line[name]) == 1 else name}"
    yield from (f"{name} {value}" for name, value in line.get("custom", {}).items())


def as_text(line: Line) -> str:
    return f"<Fin: {', '.join(_overview(line)) or 'no results'}>"


def as_html(line: Line) -> str:
    parts = [f"<p>{escape(' · '.join(_overview(line)) or 'no results')}</p>"]
    if weighed := [sentence for sentence in line.get("sentences", ()) if sentence["salience"] is not None]:
        parts.append(f"<p><mark>{_cell(max(weighed, key=lambda sentence: sentence['salience']))}</mark></p>")
    for name, columns in TABLES.items():
        if rows := line.get(name):
            caption = name if len(rows) <= MAX_ROWS else f"the first {MAX_ROWS} of {len(rows):,} {name}"
            header = "".join(f"<th{CELL}>{column}</th>" for column in columns)
            body = "".join(
                "<tr>" + "".join(f"<td{CELL}>{_cell(row.get(column))}</td>" for column in columns) + "</tr>"
                for row in rows[:MAX_ROWS]
            )
            parts.append(f"<table><caption{CELL}>{caption}</caption><tr>{header}</tr>{body}</table>")
    # The classes stop Jupyter from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}"
    return escape(value["text"] if isinstance(value, dict) else value or "")
