"""A TDnet or EDINET package, zipped or unpacked, as one document."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.filings.cover import filing_document
from finspacy.readers.formats import html
from finspacy.readers.prose import Block
from finspacy.readers.registry import UNREADABLE, cause_of, read_source
from finspacy.readers.sources import Results, Source, open_bytes

AUDIT_REPORT = re.compile(r"AuditDoc/|jpaud-")


def read_folder(folder: Path) -> Results:
    package = Source(str(folder), 0, partial(open_bytes, folder))
    try:
        next(folder.iterdir(), None)  # rglob keeps quiet about a folder that may not be read
        members = {
            path.relative_to(folder).as_posix(): Source(
                str(path), path.stat().st_size, partial(open_bytes, path)
            )
            for path in sorted(folder.rglob("[!.]*"))
            if path.is_file()
        }
    except OSError as error:
        yield package.error(cause_of(error))
    else:
        yield from read_package(package, members)


def read_package(package: Source, members: Mapping[str, Source]) -> Results:
    """A package holds the same report several times over; the form that best keeps paragraphs is read."""
    report = {name: member for name, member in members.items() if not AUDIT_REPORT.search(name)}
    pages = {name: member for name, member in report.items() if name.endswith((".htm", ".html"))}
    others = [
        member for suffix in (".xbrl", ".csv") for name, member in report.items() if name.endswith(suffix)
    ]
    try:
        if pages:
            yield _from_pages(package.name, pages)
        elif others:
            for result in read_source(others[0]):
                yield replace(result, source=package.name) if isinstance(result, Document) else result
        else:
            raise InputError("the package has no report in it")
    except (InputError, *UNREADABLE) as error:
        yield package.error(cause_of(error))


def _from_pages(name: str, pages: Mapping[str, Source]) -> Document:
    summaries = [page for path, page in pages.items() if "Summary/" in path]
    narrative = [page for path, page in pages.items() if "qualitative" in path]
    # Beside a 決算短信's narrative, the summary adds only standard notices, and the statements only figures.
    texts = narrative or [*summaries, *(page for page in pages.values() if page not in summaries)]
    facts: dict[str, str] = {}
    blocks: list[Block] = []
    for page in [*summaries, *narrative] if narrative else texts:
        root = html.parse(page.text())
        facts = html.inline_facts(root) | facts
        if page in texts:
            blocks += html.blocks_of(root)
    return filing_document(name, blocks, facts)
