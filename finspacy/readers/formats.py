"""Which reader takes a file. Each is imported when first needed, with its libraries."""

import re
import zipfile
import zlib
from importlib import import_module
from pathlib import PurePath

from finspacy.errors import InputError
from finspacy.readers.sources import Results, Source

READERS = {
    "txt": "text", "text": "text", "md": "text",
    "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl",
    "csv": "delimited", "tsv": "delimited",
    "xlsx": "spreadsheet", "xlsm": "spreadsheet", "xls": "spreadsheet", "ods": "spreadsheet",
    "html": "html", "htm": "html", "xhtml": "html",
    "pdf": "pdf", "docx": "docx", "xbrl": "xbrl", "zip": "archive", "spacy": "docbin",
}  # fmt: skip
SIGNATURES = {
    "pdf": rb"%PDF-",
    "zip": rb"PK\x03\x04",
    "jsonl": rb'\s*\{\s*"',
    "xbrl": rb"(?s)\s*<.*<(?:xbrli:)?xbrl\b",
    "html": rb"(?is)\s*<.*\b(?:html|body|div|p)\b",
}
# What the system and the zip library raise for a file that cannot be opened or unpacked.
UNREADABLE = (OSError, EOFError, UnicodeError, NotImplementedError, zipfile.BadZipFile, zlib.error)


def suffix_of(name: str) -> str:
    return PurePath(name).suffix[1:].lower()


def reader_name(source: Source, input_format: str | None = None) -> str:
    if source.size == 0:
        raise InputError("the file is empty")
    suffix = input_format or suffix_of(source.name)
    if suffix in READERS:
        return READERS[suffix]
    head = source.head(2048).removeprefix(b"\xef\xbb\xbf")
    for name, signature in SIGNATURES.items():
        if re.match(signature, head):
            return READERS[name]
    if suffix.isalpha():
        raise InputError(f".{suffix} is not a format that finspacy reads; name the format if it is one")
    return "delimited" if source.columns else "text"


def read_source(source: Source, input_format: str | None = None) -> Results:
    """Readers raise only the cause of a refusal; the file's name is added here."""
    try:
        yield from import_module(f"finspacy.readers.{reader_name(source, input_format)}").read(source)
    except (InputError, *UNREADABLE) as error:
        yield source.error(cause_of(error))


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "no such file or folder"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"the file is damaged ({error})"
