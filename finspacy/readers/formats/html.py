"""HTML and inline XBRL, as TDnet, EDINET and the SEC publish them, and web pages."""

from finspacy.readers.filings.package import read_page
from finspacy.readers.sources import Results, Source


def read(source: Source) -> Results:
    """Any page may turn out to be a filing, or a part of one."""
    return read_page(source, source.text())
