"""Lines for a person: coloured and wrapped on a terminal, plain anywhere else."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

from rich.cells import cell_len, set_cell_size

STYLES = {
    "bold": 1, "dim": 2, "cause": 36, "uncertain": 35,
    "positive": 32, "good": 32, "negative": 31, "bad": 31,
}  # fmt: skip
# Escapes would drive the terminal, and direction marks would reorder what it shows.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
# A Latin word or one wide character, with the marks that may not start a line.
UNBREAKABLE = re.compile(r"(?:[!-~]{1,30}|.)[、。，．）」』％]? ?")
WIDEST = 120
NARROWEST_COLUMN = 12


class Terminal:
    def __init__(self, stream: BinaryIO):
        self._stream = stream
        self._live = stream.isatty()
        self._colour = self._live and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._width = min(shutil.get_terminal_size().columns, WIDEST)
        self._lines: list[str] = []

    def line(self, margin: str, text: str, style: str | None = None, hanging: str | None = None) -> None:
        """`hanging` takes the place of `margin` where the text wraps."""
        text = CONTROLS.sub(" ", text)
        if not self._live:
            self._lines.append(f"{margin}{text}\n")
            return
        for part in _wrapped(text, max(self._width - cell_len(margin), 30)):
            self._lines.append(f"{self._styled(margin, 'dim')}{self._styled(part, style)}\n")
            margin = hanging or " " * cell_len(margin)

    def table(self, widths: Mapping[str, int], rows: Iterable[tuple[list[str], str | None]]) -> None:
        """Each row has its style. A negative width aligns right. On a screen, the last two shrink."""
        sizes = list(widths.values())
        if self._live:
            room = shutil.get_terminal_size().columns - sum(abs(size) + 2 for size in sizes[:-2])
            sizes[-2:] = [room // 2 - 2] * 2 if room >= 2 * NARROWEST_COLUMN else []
        for cells, style in [(list(widths), "bold"), *rows]:
            line = "  ".join(map(_fitted, (CONTROLS.sub(" ", cell) for cell in cells), sizes)).rstrip()
            self._lines.append(f"{self._styled(line, style)}\n")

    def flush(self) -> None:
        self._stream.write("".join(self._lines).encode(errors="replace"))
        self._lines.clear()
        if self._live:
            self._stream.flush()

    def _styled(self, text: str, style: str | None) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if self._colour and text and style in STYLES else text


def _fitted(text: str, width: int) -> str:
    if width < 0:  # a figure is never cut
        return " " * (-width - cell_len(text)) + text
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def _wrapped(text: str, width: int) -> Iterator[str]:
    line, used = "", 0
    for piece in UNBREAKABLE.findall(text):
        if used + cell_len(piece) > width:
            yield line
            line, used = "", 0
        line, used = line + piece, used + cell_len(piece)
    yield line
