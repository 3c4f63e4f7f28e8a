"""Which reader takes a file. Each is imported when first needed, with its libraries."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import PurePath

import catalogue

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.metadata import normalise_company, normalise_date
from finspacy.readers.sources import LeftOut, Results, Source

Reader = Callable[[Source], Iterable[Document | InputError | LeftOut]]

# Readers from other packages, by file ending. Their entry points are in the group `finspacy_readers`.
file_readers = catalogue.create("finspacy", "readers", entry_points=True)

MODULES = {
    "formats.text": ("txt", "text", "md"),
    "formats.jsonl": ("jsonl", "ndjson", "json"),
    "formats.tables.delimited": ("csv", "tsv"),
    "formats.tables.spreadsheet": ("xlsx", "xlsm", "xls", "ods"),
    "formats.parquet": ("parquet",),
    "formats.html": ("html", "htm", "xhtml"),
    "formats.pdf": ("pdf",),
    "formats.word": ("docx",),
    "formats.archive": ("zip",),
    "formats.docbin": ("spacy",),
    "filings.xbrl": ("xbrl",),
}
BUILT_IN = {ending: f"finspacy.readers.{module}" for module, endings in MODULES.items() for ending in endings}
SIGNATURES = {
    "pdf": rb"%PDF-",
    "zip": rb"PK\x03\x04",
    "parquet": rb"PAR1\x15",
    "jsonl": rb'\s*(?:\[\s*)?\{\s*"',
    "txt": rb"\s*<SEC-DOCUMENT>",
    "xbrl": rb"(?s)\s*<.*<(?:xbrli:)?xbrl\b",
    "html": rb"(?is)\s*<.*\b(?:html|body|div|p)\b",
}
# What the system and the zip library raise for a file that cannot be opened or unpacked.
UNREADABLE = (
    OSError, EOFError, UnicodeError, NotImplementedError, RecursionError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def suffix_of(name: str) -> str:
    return PurePath(name).suffix[1:].lower()


def has_reader(ending: str) -> bool:
    return ending in BUILT_IN or is_registered(ending)


def is_registered(ending: str) -> bool:
    return catalogue.check_exists(*file_readers.namespace, ending) or _has_entry_point(ending)


@lru_cache(maxsize=256)
def _has_entry_point(ending: str) -> bool:
    """Looking through every package's entry points takes longer than reading a short file."""
    return file_readers.get_entry_point(ending) is not None


def format_of(source: Source, input_format: str | None = None) -> str:
    """The ending whose reader takes the source."""
    if source.size == 0:
        raise InputError("the file is empty")
    suffix = input_format or suffix_of(source.name)
    if has_reader(suffix):
        return suffix
    head = source.head(2048).removeprefix(b"\xef\xbb\xbf")
    for ending, signature in SIGNATURES.items():
        if re.match(signature, head):
            return ending
    if suffix.isalpha():
        raise InputError(f".{suffix} is not a format that finspacy reads; name the format if it is one")
    return "csv" if source.columns else "txt"


def read_source(source: Source, input_format: str | None = None) -> Results:
    """Readers raise only the cause of a refusal; the file's name is added here."""
    try:
        ending = format_of(source, input_format)
        if is_registered(ending):
            yield from _completed(file_readers.get(ending), source)
        else:
            yield from import_module(BUILT_IN[ending]).read(source)
    except (InputError, *UNREADABLE) as error:
        yield source.error(cause_of(error))


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "no such file or folder"
    if isinstance(error, RecursionError):
        return "nested too deeply to read"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"the file is damaged ({error})"


def _completed(reader: Reader, source: Source) -> Results:
    """Another package's documents, each with a place of its own and our spelling of codes and dates."""
    count = 0
    for result in reader(source):
        if isinstance(result, Document):
            count += 1
            result = replace(
                result,
                source=result.source or source.name,
                row=result.row or (count if count > 1 else None),
                company=normalise_company(result.company),
                published=normalise_date(result.published),
            )
        yield result
