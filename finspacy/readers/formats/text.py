"""Plain text: one document, unchanged, with the company and date of its header lines."""

import re

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.filings.cover import COVER_CHARACTERS, cover_details
from finspacy.readers.sources import HIDDEN_TEXT, LeftOut, Results, Source

EDGAR_SUBMISSION = re.compile(
    r"\s*(?:-----BEGIN PRIVACY(?s:.{0,1000}?))?<(?:SEC-DOCUMENT|SEC-HEADER|DOCUMENT)>"
)
UNSHOWN_MARKDOWN = re.compile(r"~~(?=[^\s~])[^~\n]{1,2000}(?<!\s)~~|<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->")


def read(source: Source) -> Results:
    text = source.text()
    if EDGAR_SUBMISSION.match(text):
        from finspacy.readers.filings.package import read_submission

        yield from read_submission(source, text)
        return
    if source.name.lower().endswith(".md"):
        text, hidden = UNSHOWN_MARKDOWN.subn("", text)
        if hidden:
            yield LeftOut(source.name, *HIDDEN_TEXT, hidden)
    if not text or text.isspace():
        raise InputError("the file is empty but for white space")
    details = cover_details(text[:COVER_CHARACTERS].splitlines(), text)
    yield Document(text, source=source.name, **details)
