"""An XBRL instance, whose text blocks hold the report's HTML."""

from finspacy.readers import html
from finspacy.readers.filings import FACT_NAMES, filing_document
from finspacy.readers.prose import Block
from finspacy.readers.sources import Results, Source
from finspacy.readers.wording import tidy
from finspacy.readers.xml import parse_xml


def read(source: Source) -> Results:
    facts: dict[str, str] = {}
    blocks: list[Block] = []
    outer = ""
    for element in parse_xml(source.content()).iterchildren("{*}*"):
        name, value = element.tag.rpartition("}")[2], (element.text or "").strip()
        if name in FACT_NAMES:
            facts.setdefault(name, tidy(value))
        # A block that was tagged inside another is given again after it.
        elif name.endswith("TextBlock") and value not in outer:
            outer = value
            blocks += html.blocks_of(html.parse(value))
    yield filing_document(source.name, blocks, facts)
