"""The lines of a PDF page, in the order they were drawn, with where they stand."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pypdfium2 as pdfium
from pypdfium2 import raw

from finspacy.readers.wording import HAS_JAPANESE, JAPANESE, raised, tidy

LINE = re.compile(r"\S(?:[^\r\n\ufffe]*\S)?")  # the library puts U+FFFE for a hyphen that ends a line
FIGURE_CELL = re.compile(
    r"(?<!\S)(?:[△▲$(（+-]?\d[\d,.]*[%％)）]?|[―－—-])(?!\S|\s[年月日兆億万千百円件社人名％%倍ポ])"
)
WORDING = re.compile(
    r"[ぁ-ん](?:[，．]|[^ぁ-ん、。]*+[、。])|"
    r"[a-z](?<!\w.)[a-z]*+,? (?:\S+ )?(?:[a-z]+,? (?:\S+ )?){4}"
)
REPEATED = re.compile(r"(?<=([^\s…・.]))\1")
# The library puts a space wherever the font changes, as it does around figures and Latin words.
FONT_CHANGE = re.compile(rf"(?<=[{JAPANESE}]) (?=[!-~])|(?<=[!-~]) (?=[{JAPANESE}])")
GAP = re.compile(" +")
READING = re.compile(r"[ぁ-んァ-ー ]{1,60}")
MARK_END = re.compile(r"\d(?![\d)）]|[,.]\d)|(?<=[\d注a-e])[)）\]]|[*※†‡](?!\d)")
LETTER_FOR_BULLET = re.compile(r"[a-z§-ÿ](?![a-z])")  # what a symbol font's bullet comes out as
SMALL = 0.8  # of a line's height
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
    pieces: list[Line] = []
    for start, end in _spans(text_page, text):
        left, bottom, _, top = text_page.get_charbox(start, loose=True)
        _, last_bottom, right, last_top = text_page.get_charbox(end - 1, loose=True)
        size = max(top - bottom, last_top - last_bottom, 1)
        if top - bottom < SMALL * size:
            bottom = last_bottom
        is_worded = bool(WORDING.search(text[start:end]))
        marks = _footnote_marks(text_page, text, start, end, bottom, size) if is_worded else []
        bounds = [start, *marks, end]
        parts = zip(bounds[::2], bounds[1::2], strict=True)
        written = "".join(_without_overprint(text_page, text, *part) for part in parts).replace("\ufffe", "-")
        if LETTER_FOR_BULLET.match(written) and _is_symbol_font(text_page, start):
            written = f"• {written[1:]}"
        written = tidy(FONT_CHANGE.sub("", written) if is_worded else written)
        height = (bottom - box[1]) / ((box[3] - box[1]) or 1)
        is_row = not is_worded and _is_table_row(written, (right - left) / size)
        if written:
            pieces.append(
                Line(written, page, left, right, bottom, size, not MARGIN < height < 1 - MARGIN, is_row)
            )
    return _whole_lines(pieces)


def _whole_lines(pieces: list[Line]) -> list[Line]:
    """The library ends a line at a reading above it (ruby) and at a footnote's mark. Both are left out."""
    lines: list[Line] = []
    for piece in pieces:
        if READING.fullmatch(piece.text) and any(_is_reading_of(piece, other) for other in pieces):
            continue
        if not lines:
            lines.append(piece)
            continue
        before = lines[-1]
        gap, rise = (piece.left - before.right) / before.size, (piece.bottom - before.bottom) / before.size
        is_raised = piece.size < SMALL * before.size and 0.15 < rise < 1 and abs(gap) < 0.5
        if is_raised and not raised(piece.text, before.text):
            lines[-1] = replace(before, right=piece.right)
        elif abs(rise) < 0.5 and before.text == "•" and 0 <= gap < 4:
            lines[-1] = replace(piece, text=f"• {piece.text}", left=before.left)
        elif (abs(rise) < 0.5 or is_raised) and abs(gap) < 0.5:
            space = " " if gap > 0.15 and not HAS_JAPANESE.search(before.text + piece.text) else ""
            is_row = before.is_table_row and not WORDING.search(piece.text)
            lines[-1] = replace(
                before, text=before.text + space + piece.text, right=piece.right, is_table_row=is_row
            )
        else:
            lines.append(piece)
    return lines


def _is_reading_of(small: Line, line: Line) -> bool:
    is_above = 0.5 < (small.bottom - line.bottom) / line.size < 1.4
    return is_above and small.size < 0.7 * line.size and small.left < line.right and line.left < small.right


def _footnote_marks(
    text_page: pdfium.PdfTextPage, text: str, start: int, end: int, bottom: float, size: float
) -> list[int]:
    """The start and the end of each small raised mark, in one list."""

    def is_raised(index: int) -> bool:
        _, low, _, high = text_page.get_charbox(index, loose=True)
        return high - low < SMALL * size and low > bottom + 0.15 * size

    bounds: list[int] = []
    for last in MARK_END.finditer(text, start + 1, end):
        first = last.end()
        while first > max([start + 1, *bounds[-1:]]) and is_raised(first - 1):
            first -= 1
        if first < last.end() and not raised(text[first : last.end()], text[start:first]):
            bounds += [first, last.end()]
    return bounds


def _is_symbol_font(text_page: pdfium.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return bool(re.search(rb"(?i)dingbat|w(?:ing|eb)ding|symbol", name.value))


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of the library's indices."""
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) == count:
        return str(text)
    codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(count))
    return "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)


def _spans(text_page: pdfium.PdfTextPage, text: str) -> Iterator[tuple[int, int]]:
    """Each line, cut where it leaps to another column, or to another cell of a row with sentences in it."""
    column_starts: set[int] = set()
    for line in LINE.finditer(text):
        start = line.start()
        is_worded = " " in line[0] and bool(WORDING.search(line[0]))
        may_leap = is_worded or (column_starts and " " in line[0] and re.search("[a-zぁ-ん]{2}", line[0]))
        # Most lines are drawn in one piece, and need no look at each space.
        if may_leap and (not line[0].isascii() or text_page.count_rects(start, len(line[0])) > 1):
            for space in GAP.finditer(text, start + 1, line.end()):
                _, bottom, right, top = text_page.get_charbox(space.start() - 1, loose=True)
                left, next_bottom, _, _ = text_page.get_charbox(space.end(), loose=True)
                is_column = round(left) in column_starts
                is_leap = left - right > (1 if is_column else 1.3) * (top - bottom)
                if bottom - next_bottom > top - bottom and left < right:  # a missed line break
                    yield start, space.start()
                    start = space.end()
                elif is_leap and (is_column or (is_worded and space.start() - start > 3)):
                    yield start, space.start()
                    start = space.end()
                    column_starts.add(round(left))
        yield start, line.end()


def _without_overprint(text_page: pdfium.PdfTextPage, text: str, start: int, end: int) -> str:
    """Bold is often faked by printing each character again, a hair to the side."""

    def unless_overprinted(repeat: re.Match[str]) -> str:
        left, _, right, _ = text_page.get_charbox(start + repeat.start(), loose=True)
        shift = left - text_page.get_charbox(start + repeat.start() - 1, loose=True)[0]
        # The two letters of a ligature such as ff also share one place.
        return "" if abs(shift) < (right - left) / 3 and repeat[0] not in "ft" else repeat[0]

    written = REPEATED.sub(unless_overprinted, text[start:end])
    # Characters outside the basic plane come as surrogate pairs.
    return written.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _is_table_row(text: str, width_in_ems: float) -> bool:
    ems_of_text = (len(text) + len(text.encode())) / 4
    figures = len(FIGURE_CELL.findall(text, 3))
    return " " in text and (width_in_ems > 1.15 * ems_of_text + 2.5 or figures > max(1, text.count(" ") / 3))
