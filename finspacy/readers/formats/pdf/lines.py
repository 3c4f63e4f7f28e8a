"""The lines of a PDF page, in the order they were drawn, with where they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pypdfium2 as pdfium
from pypdfium2 import raw

from finspacy.readers.wording import JAPANESE, tidy

LINE = re.compile(r"\S(?:[^\r\n\ufffe]*\S)?")  # the library puts U+FFFE for a hyphen that ends a line
FIGURE_CELL = re.compile(
    r"(?<!\S)(?:[△▲$(（+-]?\d[\d,.]*[%％)）]?|[―－—-])(?!\S|\s[年月日兆億万千百円件社人名％%倍ポ])"
)
WORDING = re.compile(r"[ぁ-ん][、。，．]|[ぁ-ん].*[、。]|(?:\b[a-z]+,? (?:\S+ )?){5}")
REPEATED = re.compile(r"(?<=([^\s…・.]))\1")
# The library puts a space wherever the font changes, as it does around figures and Latin words.
FONT_CHANGE = re.compile(rf"(?<=[{JAPANESE}]) (?=[!-~])|(?<=[!-~]) (?=[{JAPANESE}])")
MARGIN = 0.12  # of the page's height, where running headers and page numbers stand


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool
    is_table_row: bool


def page_lines(
    text_page: pdfium.PdfTextPage, page: int, box: tuple[float, float, float, float]
) -> list[Line]:
    text = _characters(text_page)
    lines: list[Line] = []
    for start, end in _spans(text_page, text):
        left, bottom, _, top = text_page.get_charbox(start, loose=True)
        _, last_bottom, right, last_top = text_page.get_charbox(end - 1, loose=True)
        size = max(top - bottom, last_top - last_bottom, 1)
        written = _without_overprint(text_page, text, start, end).replace("\ufffe", "-")
        is_worded = bool(WORDING.search(written))
        if is_worded and last_top - last_bottom < 0.75 * size and last_bottom > bottom + 0.2 * size:
            written = written.rstrip("0123456789")  # a footnote's raised number
        written = tidy(FONT_CHANGE.sub("", written) if is_worded else written)
        height = (bottom - box[1]) / ((box[3] - box[1]) or 1)
        is_row = not is_worded and _is_table_row(written, (right - left) / size)
        line = Line(written, page, left, right, bottom, size, not MARGIN < height < 1 - MARGIN, is_row)
        if lines and abs(bottom - lines[-1].bottom) < size / 2 and abs(left - lines[-1].right) < size / 2:
            before = lines.pop()
            is_row = before.is_table_row and not is_worded
            line = replace(before, text=before.text + written, right=right, is_table_row=is_row)
        if line.text:
            lines.append(line)
    return lines


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of the library's indices."""
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) == count:
        return str(text)
    codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(count))
    return "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)


def _spans(text_page: pdfium.PdfTextPage, text: str) -> Iterator[tuple[int, int]]:
    """Each line, or each cell of a table row that has sentences in it."""
    for line in LINE.finditer(text):
        start = line.start()
        if " " in line[0] and WORDING.search(line[0]) and not line[0].isascii():
            for space in re.finditer(rf"(?<=[{JAPANESE}\d]) (?=[{JAPANESE}])", line[0]):
                index = line.start() + space.start()
                _, bottom, right, top = text_page.get_charbox(index - 1, loose=True)
                if index - start > 3 and text_page.get_charbox(index + 1, loose=True)[0] - right > 1.5 * (
                    top - bottom
                ):
                    yield start, index
                    start = index + 1
        yield start, line.end()


def _without_overprint(text_page: pdfium.PdfTextPage, text: str, start: int, end: int) -> str:
    """Bold is often faked by printing each character again, a hair to the side."""

    def unless_overprinted(repeat: re.Match[str]) -> str:
        left, _, right, _ = text_page.get_charbox(start + repeat.start(), loose=True)
        shift = left - text_page.get_charbox(start + repeat.start() - 1, loose=True)[0]
        # The two letters of a ligature such as ff also share one place.
        return "" if abs(shift) < (right - left) / 3 and repeat[0] not in "ft" else repeat[0]

    written = REPEATED.sub(unless_overprinted, text[start:end])
    # Characters outside the basic plane come as two halves.
    return written.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _is_table_row(text: str, width_in_ems: float) -> bool:
    ems_of_text = (len(text) + len(text.encode())) / 4
    figures = len(FIGURE_CELL.findall(text, 3))
    return " " in text and (width_in_ems > 1.15 * ems_of_text + 2.5 or figures > max(1, text.count(" ") / 3))
