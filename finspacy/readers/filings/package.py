"""A filing in HTML, as one document: a single page, a TDnet or EDINET package, or an EDGAR submission."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.blocks import Block
from finspacy.readers.files import EDINET_COVER, EDINET_PAGE
from finspacy.readers.filings import edinet, sec, tdnet
from finspacy.readers.filings.assembly import Contents, assemble, lines_of
from finspacy.readers.filings.cover import COVER_LINES, normalised
from finspacy.readers.filings.xbrl import add_inline_facts
from finspacy.readers.markup import Page, parse
from finspacy.readers.registry import UNREADABLE, cause_of, read_source
from finspacy.readers.sources import LeftOut, Results, Source, open_bytes

AUDIT_REPORT = re.compile(r"AuditDoc/|jpaud-")


def read_page(source: Source, markup: str) -> Results:
    """One of EDINET's numbered pages takes its company and date from the cover that lies beside it."""
    contents = Contents()
    path = Path(source.name)
    if EDINET_PAGE.match(path.name) and path.is_file():
        pages = sorted(each for each in path.parent.glob("0*") if EDINET_PAGE.match(each.name))
        if EDINET_COVER.match(path.name) and len(pages) > 1:
            yield LeftOut(source.name, "cover", "whose company and date go to the pages beside it")
            return
        if pages and pages[0] != path and EDINET_COVER.match(pages[0].name):
            _add_cover(contents, _file(pages[0], source).text())
    contents.blocks = _read(contents, markup)
    yield from assemble(source.name, contents)


def read_submission(source: Source, text: str) -> Results:
    details, bodies, others = sec.submission_parts(text)
    contents = Contents(is_note=False)
    for body in bodies:
        contents.blocks += _read(contents, body)
    contents.details |= details
    if others:
        yield LeftOut(source.name, "attachment", "other than the report and its exhibits 13 and 99", others)
    yield from assemble(source.name, contents)


def read_folder(folder: Path, encoding: str | None) -> Results:
    package = Source(str(folder), 0, partial(open_bytes, folder), encoding)
    try:
        next(folder.iterdir(), None)  # rglob keeps quiet about a folder that may not be read
        files = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
        members = {path.relative_to(folder).as_posix(): _file(path, package) for path in files}
    except OSError as error:
        yield package.error(cause_of(error))
    else:
        yield from read_package(package, members)


def read_package(package: Source, members: Mapping[str, Source]) -> Results:
    """A package holds the same report several times over; the form that best keeps paragraphs is read."""
    report = {name: member for name, member in members.items() if not AUDIT_REPORT.search(name)}
    pages = {name: member for name, member in report.items() if name.lower().endswith((".htm", ".html"))}
    others = [
        member for suffix in (".xbrl", ".csv") for name, member in report.items() if name.endswith(suffix)
    ]
    try:
        if pages:
            results = _from_pages(pages)
        elif others:
            results = read_source(others[0])
        else:
            raise InputError("the package has no report in it")
        for result in results:
            yield replace(result, source=package.name) if isinstance(result, Document) else result
    except (InputError, *UNREADABLE) as error:
        yield package.error(cause_of(error))


def _from_pages(pages: Mapping[str, Source]) -> Results:
    summaries = [page for path, page in pages.items() if "Summary/" in path]
    narrative = [page for path, page in pages.items() if tdnet.is_attachment(path)]
    covers = [page for path, page in pages.items() if EDINET_COVER.match(PurePosixPath(path).name)]
    covers = covers if len(covers) < len(pages) else []
    # Beside a 決算短信's narrative, the summary adds only standard notices, and the statements only figures.
    texts = narrative or [*summaries, *(page for page in pages.values() if page not in summaries + covers)]
    contents = Contents(is_note=False)
    for page in covers:
        _add_cover(contents, page.text())
    for page in summaries if narrative else []:
        add_inline_facts(contents.facts, parse(page.text()))
    for page in texts:
        contents.blocks += _read(contents, page.text())
    return assemble(texts[0].name, contents)


def _add_cover(contents: Contents, markup: str) -> None:
    if code := edinet.company_in_header(markup):
        contents.details.setdefault("company", code)
    blocks = _read(contents, markup)
    contents.cover = contents.cover or list(lines_of(blocks))


def _read(contents: Contents, markup: str) -> list[Block]:
    """A page's blocks. What it states about the filing goes into `contents`."""
    root = parse(markup)
    add_inline_facts(contents.facts, root)
    for element in root.iter("meta"):
        if element.get("property") == "article:published_time":
            contents.details |= normalised({"published": element.get("content")})
    page = Page(root)
    contents.hidden += page.hidden
    cover = sec.cover_details([block.text for block in page.blocks[: 2 * COVER_LINES] if block.text])
    if cover or contents.facts.texts.keys() & {"EntityRegistrantName", "DocumentType"}:
        tagged = contents.facts.details()
        contents.details = cover | sec.signing_date(markup) | tagged | contents.details
    return page.blocks


def _file(path: Path, package: Source) -> Source:
    return replace(package, name=str(path), size=path.stat().st_size, open=partial(open_bytes, path))
