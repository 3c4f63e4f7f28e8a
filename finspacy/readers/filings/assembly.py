"""One Document from all that a reader found: its prose, and what its markup, cover and tables state."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from finspacy.documents import Document
from finspacy.readers.blocks import Block
from finspacy.readers.filings import tdnet
from finspacy.readers.filings.cover import COVER_LINES, cover_details
from finspacy.readers.filings.facts import Facts
from finspacy.readers.filings.result_tables import stated_in_tables
from finspacy.readers.filings.stated import merge_stated
from finspacy.readers.joining import rejoin
from finspacy.readers.pages import without_running_lines
from finspacy.readers.prose import compose
from finspacy.readers.sources import HIDDEN_TEXT, LeftOut, Results
from finspacy.readers.tables_in_prose import worded_rows

MAX_TABLES_PER_NOTE = 5


@dataclass
class Contents:
    blocks: list[Block] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    cover: list[str] = field(default_factory=list)  # where that is not simply the first blocks
    details: dict[str, Any] = field(default_factory=dict)  # fields that the markup states outside XBRL
    tables: list[Block] = field(default_factory=list)  # with their captions, where the blocks lack them
    hidden: int = 0  # passages that were left out
    labels: int = 0  # likewise, lines
    is_note: bool | None = None  # by default, whatever is not a filing and has few tables
    is_joined: bool = False  # whether the blocks are whole paragraphs already


def assemble(source: str, contents: Contents) -> Results:
    blocks = contents.blocks
    cover = contents.cover or list(islice(lines_of(blocks), 2 * COVER_LINES))
    stated = merge_stated(contents.facts.stated(), stated_in_tables(contents.tables or blocks))
    details = contents.facts.details() | contents.details
    is_attachment = tdnet.is_attachment(source)
    on_cover = cover_details(cover, "")
    is_filing = is_attachment or "kind" in details or "kind" in on_cover
    is_note = contents.is_note
    if is_note is None:
        is_note = not is_filing and sum(not block.text for block in blocks) <= MAX_TABLES_PER_NOTE
    blocks = without_running_lines(blocks)
    if is_note:
        blocks = [*chain.from_iterable(worded_rows(each) if each.grid else [each] for each in blocks)]
    prose = compose(blocks if contents.is_joined else rejoin(blocks), is_note)
    details = (on_cover if is_filing else cover_details(cover, prose.text)) | details
    if is_attachment:
        details = tdnet.attachment_details(Path(source), prose.text, details)
    if contents.hidden:
        yield LeftOut(source, *HIDDEN_TEXT, contents.hidden)
    if (labels := contents.labels + prose.labels) and not is_filing:
        yield LeftOut(source, "line", "of labels on tables, charts or side bars", labels)
    yield Document(prose.text, source=source, page_starts=prose.page_starts, stated=stated, **details)


def lines_of(blocks: list[Block]) -> Iterator[str]:
    """With a line for each row of a table."""
    for block in blocks:
        yield from (" ".join(dict.fromkeys(row)) for row in block.grid) if block.grid else [block.text]
