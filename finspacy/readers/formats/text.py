"""Plain text: one document, unchanged."""

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.sources import Results, Source


def read(source: Source) -> Results:
    text = source.text()
    if not text.strip():
        raise InputError("the file is empty but for white space")
    yield Document(text, source=source.name)
