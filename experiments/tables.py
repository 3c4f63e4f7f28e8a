"""Measured figures, as Markdown tables that replace their old selves in the docs."""

import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
Rows = Iterable[Sequence[object]]


def spread(values: Sequence[float], digits: int = 3) -> str:
    """The mean and standard deviation over folds or seeds."""
    mean = f"{statistics.mean(values):.{digits}f}"
    return f"{mean} ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else mean


def markdown(header: Sequence[str], rows: Rows) -> str:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    return "".join(f"| {' | '.join(map(cell, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def rewrite(page: Path, name: str, table: str, label_columns: int = 0) -> None:
    """Replace the table that follows the line `<!-- table: NAME -->`.

    With `label_columns`, replace only the rows that start with the same labels as a row of `table`.
    """

    def labels(row: str) -> tuple[str, ...]:
        return tuple(row.split("|")[1 : 1 + label_columns])

    def replacement(match: re.Match) -> str:
        if not label_columns:
            return table
        old_rows, new_rows = match[0].splitlines(True), table.splitlines(True)
        return "".join({labels(row): row for row in old_rows + new_rows}.values())

    old = re.compile(rf"(?<=<!-- table: {re.escape(name)} -->\n)(?:\|.*\n)*")
    text, found = old.subn(replacement, page.read_text(encoding="utf-8"))
    if not found:
        raise SystemExit(f"{page} has no line <!-- table: {name} -->")
    page.write_text(text, encoding="utf-8")
