"""An XBRL instance, whose text blocks hold the report's HTML."""

from finspacy.readers.filings.cover import instance_document
from finspacy.readers.formats import html
from finspacy.readers.sources import Results, Source
from finspacy.readers.xml import parse_xml


def read(source: Source) -> Results:
    elements = parse_xml(source.content()).iterchildren("{*}*")
    values = ((element.tag.rpartition("}")[2], element.text or "") for element in elements)
    yield instance_document(source.name, values, lambda markup: html.blocks_of(html.parse(markup)))
