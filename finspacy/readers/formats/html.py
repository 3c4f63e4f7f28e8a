"""HTML and inline XBRL, as TDnet, EDINET and the SEC publish them."""

import re
from collections.abc import Iterator

from lxml import etree

from finspacy.errors import InputError
from finspacy.readers.filings.cover import FACT_NAMES, filing_document
from finspacy.readers.prose import FIGURES, Block, rejoin
from finspacy.readers.sources import Results, Source
from finspacy.readers.tables_in_prose import table_blocks
from finspacy.readers.wording import JAPANESE, has_sentence, tidy

BLOCK_TAGS = {
    "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "ul", "ol", "dl", "dt", "dd", "br", "hr", "pre",
    "blockquote", "section", "article", "header", "main", "figcaption", "table", "td", "th", "body", "center",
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
SIGNING_DATE = re.compile(r"Dated?:\s*([A-Z][a-z]+\s+\d{1,2},\s+\d{4})")
HIDDEN = re.compile(r"display:\s*none")
SOURCE_LINE_BREAK = re.compile(rf"(?<=[{JAPANESE}])[ \t]*\r?\n\s*(?=[{JAPANESE}])")


def read(source: Source) -> Results:
    root = parse(source.text())
    facts = inline_facts(root)
    yield filing_document(source.name, blocks_of(root), facts)


def parse(markup: str) -> etree._Element:
    # The HTML parser knows no DTD: it expands no declared entity and fetches nothing.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # XHTML may close these in one tag, which HTML takes for an opening that swallows the rest.
    markup = re.sub(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>", "", markup)
    root = etree.fromstring(markup.encode(errors="replace"), parser)
    if root is None:
        raise InputError("no prose: the page is empty")
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError("past the limit of 2,048 nested elements")
    return root


def inline_facts(root: etree._Element) -> dict[str, str]:
    """The first value of each inline XBRL fact that describes the filing."""
    facts: dict[str, str] = {}
    for element in root.iter("ix:nonnumeric"):
        name = element.get("name", "").rpartition(":")[2]
        if name in FACT_NAMES and not facts.get(name):
            facts[name] = tidy(_all_text(element))
    if "EntityRegistrantName" in facts and (signed := SIGNING_DATE.findall(_all_text(root))):
        facts["FilingDate"] = signed[-1]  # an SEC report does not tag the day it was filed
    for element in root.iter("meta"):
        if element.get("property") == "article:published_time":
            facts["FilingDate"] = element.get("content", "")
    return facts


def blocks_of(root: etree._Element) -> list[Block]:
    etree.strip_elements(root, *UNREAD_TAGS, with_tail=False)
    return list(rejoin(_blocks(root)))


def _blocks(root: etree._Element) -> Iterator[Block]:
    pieces: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if pieces and tag in BLOCK_TAGS:
            if text := tidy(SOURCE_LINE_BREAK.sub("", "".join(pieces))):
                yield Block(text)
            pieces = []
        if event == "end":
            if element.tail and element is not root:
                pieces.append(element.tail)
        elif HIDDEN.search(element.get("style", "")):
            walk.skip_subtree()
        elif tag == "table":
            walk.skip_subtree()
            yield from _table(element)
        elif tag == "li":
            pieces.append(f"• {element.text or ''}" if tidy(element.text or "") else element.text or "")
        elif element.text:
            pieces.append(element.text)


def _table(table: etree._Element) -> Iterator[Block]:
    text = _all_text(table)
    rows = table.xpath("tr|*/tr")
    # Statements are most of a filing's markup: they are dismissed without a visit to each cell.
    if len(rows) > 3 and not re.search(
        r"[。｡•]|[ぁ-ん]．|[a-z]{2}[%)]?\.|[a-z] [a-z]+ [a-z]+ \S+ \S+ \S+\.", text
    ):
        yield FIGURES
    elif sum(1 for _ in table.iterancestors("table")) > 20:
        yield Block(tidy(text)) if has_sentence(text) else FIGURES
    else:
        yield from table_blocks(
            [[list(_blocks(cell)) for cell in row.iterchildren("td", "th")] for row in rows]
        )


def _all_text(element: etree._Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False))
