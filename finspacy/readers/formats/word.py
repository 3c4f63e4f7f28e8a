"""Word documents, with tracked changes accepted and without headers, footers and comments."""

from collections.abc import Iterator

from lxml import etree

from finspacy.errors import InputError
from finspacy.readers.filings.cover import filing_document
from finspacy.readers.prose import Block, rejoin
from finspacy.readers.sources import Results, Source
from finspacy.readers.tables_in_prose import table_blocks
from finspacy.readers.wording import tidy
from finspacy.readers.xml import parse_xml
from finspacy.readers.zips import open_zip

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
UNREAD_TAGS = ("{*}del", "{*}moveFrom", "{*}rt", "{*}Fallback", "{*}tabs")
CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(source: Source) -> Results:
    if source.head(4) == OLE_SIGNATURE:
        raise InputError("encrypted, or in the old .doc format; save it as .docx without a password")
    with open_zip(source) as (_, members):
        parts = [member for name, member in members.items() if name.startswith("word/document")]
        if not parts:
            raise InputError("a zip, but not a Word document")
        root = parse_xml(parts[0].content())
    etree.strip_elements(root, *UNREAD_TAGS)
    yield filing_document(source.name, list(rejoin(_blocks(root))), {})


def _blocks(parent: etree._Element) -> Iterator[Block]:
    for element in parent.iterchildren("{*}*"):
        if _name(element) == "p":
            yield from _paragraph(element)
        elif _name(element) == "tbl":
            rows = element.iterchildren("{*}tr")
            yield from table_blocks(
                [[list(_blocks(cell)) for cell in row.iterchildren("{*}tc")] for row in rows]
            )
        else:
            yield from _blocks(element)


def _paragraph(paragraph: etree._Element) -> Iterator[Block]:
    style = paragraph.find("{*}pPr/{*}pStyle")
    style_name = "" if style is None else "".join(style.values()).lower()
    if style_name.startswith("toc"):
        return
    boxes = [block for box in paragraph.iter("{*}txbxContent") for block in _blocks(box)]
    etree.strip_elements(paragraph, "{*}txbxContent")
    pieces = paragraph.iter("{*}t", *(f"{{*}}{name}" for name in CHARACTERS))
    text = "".join(CHARACTERS.get(_name(piece), piece.text or "") for piece in pieces)
    is_item = style_name.startswith("list") or paragraph.find("{*}pPr/{*}numPr") is not None
    bullet = "• " if is_item and text.strip() and not style_name.startswith("heading") else ""
    yield from (Block(line) for line in map(tidy, (bullet + text).split("\n")) if line)
    yield from boxes


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
