"""PDFs that have a text layer."""

import threading
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from finspacy.errors import InputError
from finspacy.readers.filings import tdnet
from finspacy.readers.filings.assembly import Contents, assemble
from finspacy.readers.filings.cover import COVER_LINES
from finspacy.readers.formats.pdf.layout import paragraphs
from finspacy.readers.formats.pdf.lines import Line, page_lines
from finspacy.readers.limits import MAX_PAGES, check_limit
from finspacy.readers.sources import LeftOut, Results, Source

PDFIUM_LOCK = threading.Lock()  # the library is not thread-safe, even across documents
MIN_CHARACTERS_PER_PAGE = 10  # a scan may still carry a stamped page number
SAMPLES_PER_PAGE = 20


def read(source: Source) -> Results:
    content = source.content()
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(content)) as pdf:
            pages, scans = _pages(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted; save a copy without a password") from None
        raise InputError("not a PDF, or a damaged one") from None
    if scans:
        yield LeftOut(source.name, "page", "with a picture and no text; run OCR to read them", scans)
    tables = tdnet.standard_tables([line.text for page in pages[:2] for line in page])
    blocks, labels = paragraphs(pages)
    contents = Contents(blocks, cover=_cover(pages), tables=tables, labels=labels, is_joined=True)
    yield from assemble(source.name, contents)


def _cover(pages: list[list[Line]]) -> list[str]:
    """The top of the first page, or of the form's own cover if that follows a title page."""
    covers = [page for page in pages[:6] if any("【提出日】" in line.text for line in page)]
    lines = sorted(next(filter(None, covers + pages), []), key=lambda line: -round(line.bottom))
    return [line.text for line in lines[:COVER_LINES]]


def _pages(pdf: pdfium.PdfDocument) -> tuple[list[list[Line]], int]:
    """The lines of each page, and how many pages are only pictures."""
    check_limit(len(pdf), MAX_PAGES, "pages in a PDF")
    pages = []
    unmapped: list[bool] = []
    scans = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            count = text.count_chars()
            sample = range(0, count, count // SAMPLES_PER_PAGE + 1)
            unmapped += [raw.FPDFText_HasUnicodeMapError(text, index) == 1 for index in sample]
            if count < MIN_CHARACTERS_PER_PAGE:
                scans += any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            pages.append(page_lines(text, number, page.get_mediabox()))
    if scans > len(pages) / 2 and sum(len(line.text) for page in pages for line in page) < 100 * len(pages):
        raise InputError("a scanned PDF, with pictures in place of text; run OCR on it first")
    if sum(unmapped) > len(unmapped) / 3:
        raise InputError(
            "the PDF's fonts are not mapped to Unicode, so its text is unreadable; run OCR on it"
        )
    if not unmapped:
        raise InputError("the PDF has no text: it is blank, or its letters are drawn as outlines")
    return pages, scans
