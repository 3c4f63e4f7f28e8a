"""spaCy's DocBin: the text and details of each Doc, without its annotations."""

import zlib

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from finspacy.annotations import DOCUMENT
from finspacy.errors import InputError
from finspacy.readers.columns import USUAL_NAMES, row_document
from finspacy.readers.limits import MAX_UNPACKED_BYTES, check_limit
from finspacy.readers.sources import Results, Source


def read(source: Source) -> Results:
    content = source.content()
    unpacked = len(zlib.decompressobj().decompress(content, MAX_UNPACKED_BYTES + 1))
    check_limit(unpacked, MAX_UNPACKED_BYTES, "unpacked bytes in a DocBin")
    try:
        docs = DocBin(store_user_data=True).from_bytes(content)
    except (ValueError, KeyError, TypeError):
        raise InputError("not a spaCy DocBin") from None
    if not len(docs):
        raise InputError("the DocBin is empty")
    for number, doc in enumerate(docs.get_docs(Vocab()), 1):
        details = doc.user_data.get(DOCUMENT, {})
        known = {field: details.get(field) for field in USUAL_NAMES}
        values = {**details.get("meta", {}), **known, "text": doc.text}
        yield from row_document(source, number, values, {field: field for field in USUAL_NAMES})
