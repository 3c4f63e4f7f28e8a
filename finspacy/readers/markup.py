"""From HTML to blocks, as a browser would show it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from lxml import etree

from finspacy.errors import InputError
from finspacy.readers.blocks import FIGURES, PAGE_BREAK, Block, Grid
from finspacy.readers.joining import unwrap
from finspacy.readers.tables_in_prose import SMALL_TABLE_ROWS, is_worth_a_grid, table_blocks
from finspacy.readers.wording import JAPANESE, has_sentence, is_marked, raised, tidy

BLOCK_TAGS = {
    "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "ul", "ol", "dl", "dt", "dd", "br", "hr", "pre",
    "blockquote", "section", "article", "header", "main", "figcaption", "table", "td", "th", "body", "center",
    "aside", "caption", "address", "details", "summary", "page",
}  # fmt: skip
UNREAD_TAGS = (
    "head",
    "script",
    "style",
    "noscript",
    "template",
    "nav",
    "footer",
    "svg",
    "rt",
    "rp",
    "ix:header",
)
STRUCK_TAGS = ("s", "strike", "del")
HIDING = r"display:\s*none|visibility:\s*hidden|mso-hide:\s*all|line-through"
STYLES = re.compile(
    rf"(?P<hidden>{HIDING})|(?P<inline>display:\s*inline)"
    r"|(?P<raised>vertical-align:\s*super|position:\s*relative;\s*top:\s*-)"
    r"|break-(?:(?P<before>before)|(?P<after>after))\s*:\s*(?:always|page)"
)
TAG_STYLES = {"sup": "raised", "page": "before"} | dict.fromkeys(STRUCK_TAGS, "hidden")
# Between Japanese letters, a line break in the source is no space, even around a figure.
SOURCE_LINE_BREAK = re.compile(rf"\n(?:(?<=[{JAPANESE}]\n)\s*|\s*(?=[{JAPANESE}]))")
WORDED_TABLE = re.compile(r"[。｡•●▪◦]|[ぁ-ん]．|[訂修]正前|[a-z]{2}[%)]?\.|[a-z] [a-z]+ [a-z]+ \S+ \S+ \S+\.")
CELL_OF_FIGURES = re.compile(r"\d[,.]?\d\d|[－―—]")
MAX_NESTED_TABLES = 20
# Of a long statement's rows, only the header and those that may be results are looked at cell by cell.
LONG_TABLE_ROWS, HEADER_ROWS = 16, 5
RESULT_ROW = re.compile(r"売上(?!原価|総)|収益|収入|(?:営業|経常|純|期|間|包括)[利損]|親会社|当社|円|【")
MAX_SPANNED = 40


def parse(markup: str) -> etree._Element:
    # The HTML parser knows no DTD: it expands no declared entity and fetches nothing.
    parser = etree.HTMLParser(
        encoding="utf-8", collect_ids=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    # XHTML may close these in one tag, which HTML takes for an opening that swallows the rest.
    content = re.sub(
        rb"<(?:title|script|style|textarea|iframe)\b[^<>]*/>", b"", markup.encode(errors="replace")
    )
    root = etree.fromstring(content, parser)
    if root is None:
        raise InputError("no prose: the page is empty")
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError("past the limit of 2,048 nested elements")
    return root


def all_text(element: etree._Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


class Page:
    """`blocks` is what a reader sees, and `hidden` counts the passages that are hidden or struck out."""

    def __init__(self, root: etree._Element):
        """Takes the head and the XBRL header out of the tree, so read those first."""
        self.hidden = 0
        self._hiding_classes = _hiding_classes(root)
        etree.strip_elements(root, *UNREAD_TAGS, with_tail=False)
        self.blocks = list(self._blocks(root))

    def _blocks(self, root: etree._Element) -> Iterator[Block]:
        pieces: list[str] = []
        bullet = ""
        open_elements: list[tuple[bool, bool]] = []  # whether each ends a line, and a page
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                tag, style = element.tag, self._style(element)
                ends_line = tag in BLOCK_TAGS and "inline" not in style and "hidden" not in style
                open_elements.append((ends_line, "after" in style))
                ends_page = "before" in style
            else:
                ends_line, ends_page = open_elements.pop()
            if pieces and ends_line:
                if not (text := "".join(pieces)).isspace() and (text := _line(text)):
                    yield Block(text if not bullet or is_marked(text) else bullet + text)
                    bullet = ""
                pieces = []
            if ends_page:
                yield PAGE_BREAK
            if event == "end":
                if bullet and element.tag == "li":
                    bullet = ""
                if (tail := element.tail) and element is not root:
                    pieces.append(tail)
            elif "hidden" in style or (tag == "li" and _is_menu_item(element)):
                walk.skip_subtree()
                self.hidden += "hidden" in style and _is_worth_counting(element)
            elif "raised" in style:
                walk.skip_subtree()
                pieces.append(raised(all_text(element), "".join(pieces[-2:])))
            elif tag == "table":
                walk.skip_subtree()
                yield from self._table(element)
            elif tag == "pre":
                walk.skip_subtree()
                for page in element.iter("page"):  # EDGAR's page break
                    page.text = "\u2029" + (page.text or "")  # a tree cannot hold a form feed
                yield from unwrap(all_text(element).replace("\u2029", "\f"))
            else:
                bullet = "• " if tag == "li" else bullet
                if pieces == ["o"] and "inline" in style:  # Word's hollow bullet, in a box of its own
                    pieces = ["• "]
                if text := element.text:
                    pieces.append(text)

    def _style(self, element: etree._Element) -> frozenset[str | None]:
        style = _style_names(element.get("style", ""))
        if element.tag in TAG_STYLES:
            return style | {TAG_STYLES[element.tag]}
        classes = self._hiding_classes
        if element.get("hidden") is not None or (classes and classes & set(element.get("class", "").split())):
            return frozenset({"hidden"})
        return style

    def _table(self, table: etree._Element) -> Iterator[Block]:
        text = all_text(table)
        rows = table.xpath("tr|*/tr")
        # Statements are most of a filing's markup: they are skipped without reading each cell.
        is_statement = len(rows) > SMALL_TABLE_ROWS and _is_numeric(text) and not WORDED_TABLE.search(text)
        has_results = is_worth_a_grid(text)
        if has_results or not is_statement:
            rows = [row for row in rows if "hidden" not in self._style(row)]
        for caption in table.iterchildren("caption"):
            yield from self._blocks(caption)
        if is_statement:
            yield Block("", grid=_grid(rows)) if has_results else FIGURES
        elif sum(1 for _ in table.iterancestors("table")) > MAX_NESTED_TABLES:
            yield Block(tidy(text)) if has_sentence(text) else FIGURES
        else:
            cells = [[self._cell(cell) for cell in row.iterchildren("td", "th")] for row in rows]
            for block in table_blocks(cells):
                if has_results and block.grid:
                    block, has_results = Block("", grid=_grid(rows)), False
                yield block

    def _cell(self, cell: etree._Element) -> list[Block]:
        return list(self._blocks(cell)) if len(cell) or cell.text else []


@lru_cache(maxsize=8192)
def _style_names(style: str) -> frozenset[str | None]:
    """The groups of STYLES that apply."""
    style = style.lower()
    if not any(word in style for word in ("display", "hid", "through", "super", "relative", "break-")):
        return frozenset()
    return frozenset(match.lastgroup for match in STYLES.finditer(style))


def _line(text: str) -> str:
    return tidy(SOURCE_LINE_BREAK.sub("", text) if "\n" in text and not text.isascii() else text)


def _is_numeric(text: str) -> bool:
    return next(islice(CELL_OF_FIGURES.finditer(text), 2, None), None) is not None


def _is_menu_item(item: etree._Element) -> bool:
    """Whether the element holds only a short link."""
    is_link = len(item) == 1 and item[0].tag == "a" and not (item.text or "").strip()
    return is_link and not (item[0].tail or "").strip() and not has_sentence(all_text(item).strip())


def _is_worth_counting(element: etree._Element) -> bool:
    """Whether a hidden element has real text. Filings also hide XBRL headers and empty cells."""
    text = all_text(element).strip()
    return bool(text) and "xbrli:" not in text and (element.tag in STRUCK_TAGS or has_sentence(text))


def _hiding_classes(root: etree._Element) -> set[str]:
    """The classes that the page's own style sheet hides on every screen."""
    sheet = "".join(style.text or "" for style in root.iter("style"))
    if not re.search(HIDING, sheet):
        return set()
    sheet = re.sub(r"@media[^{]*+\{(?:[^{}]*+\{[^{}]*+\})*+\s*\}", "", sheet)
    rules = (rule.partition("{") for rule in sheet.split("}"))
    selectors = (each for names, _, body in rules if re.search(HIDING, body) for each in names.split(","))
    return {match[1] for each in selectors if (match := re.fullmatch(r"\s*\w*\.([\w-]+)\s*", each))}


def _grid(rows: list[etree._Element]) -> Grid:
    if len(rows) > LONG_TABLE_ROWS and not rows[HEADER_ROWS].xpath("following-sibling::tr/*[@rowspan > 1]"):
        rows = rows[: HEADER_ROWS + 1] + [
            row for row in rows[HEADER_ROWS + 1 :] if RESULT_ROW.search(all_text(row))
        ]
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in grid[number]:
                column += 1
            width, text = _span(cell.get("colspan")), " ".join(all_text(cell).split())
            for spanned in grid[number : number + _span(cell.get("rowspan"))]:
                for place in range(column, column + width):
                    spanned[place] = text
            column += width
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(written: str | None) -> int:
    return max(1, min(int(written[:3]), MAX_SPANNED)) if written and written.isdecimal() else 1
