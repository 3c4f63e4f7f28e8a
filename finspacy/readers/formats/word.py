"""Word documents as they print: changes accepted, footnotes last, and no hidden or struck-out text."""

from collections.abc import Iterator, Mapping

from lxml import etree

from finspacy.errors import InputError
from finspacy.readers.blocks import Block
from finspacy.readers.filings.assembly import Contents, assemble
from finspacy.readers.sources import Results, Source
from finspacy.readers.tables_in_prose import is_worth_a_grid, table_blocks
from finspacy.readers.wording import is_marked, raised, tidy
from finspacy.readers.xml import local_name, parse_xml
from finspacy.readers.zips import open_zip

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
UNREAD_TAGS = ("{*}del", "{*}moveFrom", "{*}rt", "{*}Fallback", "{*}tabs", "{*}rPrChange", "{*}pPrChange")
WRAPPER_TAGS = ("{*}sdt", "{*}sdtContent", "{*}customXml")  # content controls
HIDING_TAGS = ("{*}vanish", "{*}strike", "{*}dstrike")
CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
TEXT_TAGS = ("{*}t", *(f"{{*}}{name}" for name in CHARACTERS))


def read(source: Source) -> Results:
    if source.head(4) == OLE_SIGNATURE:
        raise InputError("encrypted, or in the old .doc format; save it as .docx without a password")
    with open_zip(source) as (_, members):
        parts = [member for name, member in members.items() if name.startswith("word/document")]
        if not parts:
            raise InputError("a zip, but not a Word document")
        body = parse_xml(parts[0].content())
        styles = _hiding_styles(members, body)
        hidden = _clean(body, styles)
        blocks = list(_blocks(body))
        for kind in ("footnote", "endnote"):
            # A note whose mark was deleted or hidden is not shown either.
            cited = {_value(mark, "id") for mark in body.iter(f"{{*}}{kind}Reference")}
            if cited and (part := members.get(f"word/{kind}s.xml")):
                notes = parse_xml(part.content())
                hidden += _clean(notes, styles)
                blocks += [block for note in notes if _value(note, "id") in cited for block in _blocks(note)]
    yield from assemble(source.name, Contents(blocks, hidden=hidden, is_note=True))


def _clean(root: etree._Element, hiding_styles: set[str]) -> int:
    """Takes out what is not shown, and counts the hidden and struck-out passages."""
    for mark in list(root.iter("{*}showingPlcHdr")):  # "Click here to enter text"
        if (control := mark.getparent().getparent()) is not None:
            etree.strip_elements(control, "{*}r")
    etree.strip_elements(root, *UNREAD_TAGS)
    etree.strip_tags(root, *WRAPPER_TAGS)
    for mark in list(root.iter("{*}vertAlign")):
        run = mark.getparent().getparent()
        if _value(mark) == "superscript" and local_name(run) == "r":
            before = run.getprevious()
            for piece in run.iter("{*}t"):
                piece.text = raised(piece.text or "", "" if before is None else "".join(before.itertext()))
    marks = [mark for mark in root.iter(*HIDING_TAGS) if _is_on(mark)]
    if hiding_styles:
        marks += [mark for mark in root.iter("{*}rStyle", "{*}pStyle") if _value(mark) in hiding_styles]
    hidden = 0
    for mark in marks:
        owner = mark.getparent().getparent()
        runs = list(owner.iter("{*}r")) if owner is not None and local_name(owner) in ("r", "p") else []
        for run in runs:
            is_shown_anyway = not all(map(_is_on, run.iter(*HIDING_TAGS)))  # a run can undo its style
            if not (is_shown_anyway and local_name(mark).endswith("Style")):
                hidden += run.find("{*}t") is not None
                run.clear()
    return hidden


def _hiding_styles(members: Mapping[str, Source], body: etree._Element) -> set[str]:
    part = members.get("word/styles.xml")
    if not part or next(body.iter("{*}rStyle", "{*}pStyle"), None) is None:
        return set()
    content = part.content()
    if b"vanish" not in content and b"strike" not in content:
        return set()
    styles = parse_xml(content).findall("{*}style")
    found = {_value(style, "styleId") for style in styles if any(map(_is_on, style.iter(*HIDING_TAGS)))}
    parents = {_value(s, "styleId"): _value(base) for s in styles for base in s.iter("{*}basedOn")}
    while heirs := {style for style, parent in parents.items() if parent in found} - found:
        found |= heirs
    return found


def _blocks(parent: etree._Element) -> Iterator[Block]:
    for element in parent.iterchildren("{*}*"):
        name = local_name(element)
        if name == "p":
            yield from _paragraph(element)
        elif name == "tbl":
            yield from _table(element)
        else:
            yield from _blocks(element)


def _table(table: etree._Element) -> Iterator[Block]:
    rows = [
        [list(_blocks(cell)) for cell in row.iterchildren("{*}tc")] for row in table.iterchildren("{*}tr")
    ]
    grid = [[" ".join(block.text for block in cell) for cell in row] for row in rows]
    has_results = is_worth_a_grid(" ".join(map(" ".join, grid)))
    for block in table_blocks(rows):
        if has_results and block.grid and len({len(row) for row in grid}) == 1:
            block, has_results = Block("", grid=grid), False
        yield block


def _paragraph(paragraph: etree._Element) -> Iterator[Block]:
    style_name, is_numbered = "", False
    for setting in paragraph.iter("{*}pStyle", "{*}numPr"):
        if setting.getparent().getparent() is paragraph:
            is_numbered |= local_name(setting) == "numPr"
            style_name += _value(setting).lower()
    if style_name.startswith("toc"):
        return
    boxes = [block for box in paragraph.iter("{*}txbxContent") for block in _blocks(box)]
    if boxes:
        etree.strip_elements(paragraph, "{*}txbxContent")
    text = "".join(
        CHARACTERS.get(local_name(piece), piece.text or "") for piece in paragraph.iter(*TEXT_TAGS)
    )
    is_item = (is_numbered or style_name.startswith("list")) and not style_name.startswith("heading")
    bullet = "• " if is_item and text.strip() and not is_marked(text) else ""
    yield from (Block(line) for line in map(tidy, (bullet + text).split("\n")) if line)
    yield from boxes


def _value(element: etree._Element, attribute: str = "val") -> str:
    return next((value for name, value in element.items() if name.endswith("}" + attribute)), "")


def _is_on(setting: etree._Element) -> bool:
    return _value(setting) not in ("0", "false", "off")
