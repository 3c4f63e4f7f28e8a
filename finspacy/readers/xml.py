"""Parses XML without expanding entities or fetching anything."""

from lxml import etree

from finspacy.errors import InputError


def parse_xml(content: bytes) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not well-formed XML ({error.msg})") from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError("declares XML entities, which are not expanded")
    return root


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
