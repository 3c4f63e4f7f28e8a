"""Finds the facts in an XBRL instance, whose text blocks hold the report's HTML, and in inline XBRL."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from lxml import etree

from finspacy.readers.blocks import Block
from finspacy.readers.filings.assembly import Contents, assemble
from finspacy.readers.filings.facts import TEXT_NAMES, Facts, element_of
from finspacy.readers.markup import Page, all_text, parse
from finspacy.readers.sources import Results, Source
from finspacy.readers.wording import tidy
from finspacy.readers.xml import local_name, parse_xml

Value = tuple[str, str, str, str]  # an element's name, its context, its unit and its value


def read(source: Source) -> Results:
    root = parse_xml(source.content())
    values = (
        (local_name(element), element.get("contextRef", ""), element.get("unitRef", ""), element.text or "")
        for element in root.iterchildren("{*}*")
    )
    contents = instance_contents(values, lambda markup: Page(parse(markup)).blocks)
    _add_periods(contents.facts, root.iterchildren("{*}context"), root.iterchildren("{*}unit"))
    return assemble(source.name, contents)


def instance_contents(values: Iterable[Value], blocks_of: Callable[[str], Iterable[Block]]) -> Contents:
    contents = Contents(is_note=False)
    outer = ""
    for name, context, unit, value in values:
        if name in TEXT_NAMES:
            contents.facts.add_text(name, tidy(value))
        elif name.endswith("TextBlock"):
            # A block that was tagged inside another is given again after it.
            if value.strip() not in outer:
                outer = value.strip()
                contents.blocks += blocks_of(outer)
        elif element := element_of(name):
            contents.facts.add_number(element, context, value, unit)
    return contents


def add_inline_facts(facts: Facts, root: etree._Element) -> None:
    contexts: list[etree._Element] = []
    units: list[etree._Element] = []
    for node in root.iter("ix:nonnumeric", "ix:nonfraction", "xbrli:context", "xbrli:unit"):
        name = node.get("name")
        if name is None:
            (units if node.tag == "xbrli:unit" else contexts).append(node)
        elif node.tag == "ix:nonnumeric":
            if (name := name.rpartition(":")[2]) in TEXT_NAMES:
                facts.add_text(name, tidy(all_text(node)))
        elif element := element_of(name):
            digits = all_text(node).strip()
            if "comma-decimal" in node.get("format", "") or "commadecimal" in node.get("format", ""):
                digits = digits.replace(".", "").replace(",", ".")
            written = node.get("sign", "") + digits.replace(",", "")
            facts.add_number(
                element, node.get("contextref", ""), written, node.get("unitref", ""), node.get("scale", "0")
            )
    _add_periods(facts, contexts, units)


def _add_periods(facts: Facts, contexts: Iterable[etree._Element], units: Iterable[etree._Element]) -> None:
    used = {number.context for number in facts.numbers}
    for context in contexts:
        if context.get("id") not in used:
            continue
        parts = {local_name(part).rpartition(":")[2].lower(): part.text or "" for part in context.iter()}
        if not parts.keys() & {"segment", "scenario"}:
            with suppress(KeyError, ValueError):
                start, end = (date.fromisoformat(parts[name].strip()) for name in ("startdate", "enddate"))
                facts.periods[context.get("id")] = start, end
    for unit in units:
        facts.currencies[unit.get("id")] = all_text(unit).strip().removeprefix("iso4217:")
