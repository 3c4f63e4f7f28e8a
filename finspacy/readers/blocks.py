"""What a format's reader finds in a document, in order: lines of text, tables of figures and page breaks."""

from dataclasses import dataclass

Grid = list[list[str]]  # a table's cells by row; one that spans several places is in each of them


@dataclass(slots=True)
class Block:
    text: str  # empty for a table of figures
    page_starts: tuple[tuple[int, int], ...] = ()  # (page, offset in the text), for PDFs
    grid: Grid | None = None  # only of a table that may state results or the document's details


FIGURES = Block("")
PAGE_BREAK = Block("")  # equal to FIGURES, so compare with `is`
