"""What an SEC filing states outside XBRL: the day it was signed, its cover, and EDGAR's own header."""

import re
from html import unescape
from typing import Any

from finspacy.readers.filings.cover import MONTH, normalised

FORM = re.compile(r"FORM (\d{1,2}-[KQF](?:/A)?)", re.IGNORECASE)
REGISTRANT = re.compile(r"\(?Exact name of (?:the )?registrant", re.IGNORECASE)
SIGNATURE = re.compile(r"duly(?:\s|&\w+;|&#\w+;)+(?:caused|authorized)")
SIGNATURE_MARKUP = 30_000  # characters, within which the date follows those words
SIGNATURE_TEXT = 900
SIGNING_DATE = re.compile(
    rf"(?<!ended )(?<!as of )\b(?:(?P<month>{MONTH}) (?P<day>\d{{1,2}})(?:st|nd|rd|th)?"
    rf"|(?P<ordinal>\d{{1,2}}) ?(?:st|nd|rd|th) day of (?P<of_month>{MONTH})) ?,? ?(?P<year>\d{{4}})"
)
DATED = re.compile(r"Dated?:")
HEADER = {
    "published": re.compile(r"^FILED AS OF DATE:\s*(\d{8})", re.M),
    "kind": re.compile(r"^CONFORMED SUBMISSION TYPE:[ \t]*(\S.*?)\s*$", re.M),
    "name": re.compile(r"^[ \t]*COMPANY CONFORMED NAME:[ \t]*(\S.*?)\s*$", re.M),
}
TYPE = re.compile(r"<TYPE>(.*)")


def cover_details(lines: list[str]) -> dict[str, Any]:
    """The form and the registrant's name, if the lines are the cover of an SEC form."""
    if not any("SECURITIES AND EXCHANGE COMMISSION" in line.upper() for line in lines):
        return {}
    forms = [form[1].upper() for line in lines if (form := FORM.fullmatch(line))]
    names = [above for above, line in zip(lines, lines[1:], strict=False) if REGISTRANT.match(line)]
    return {field: values[0] for field, values in (("kind", forms), ("name", names)) if values}


def signing_date(markup: str) -> dict[str, Any]:
    """A report does not tag the day it was filed, but dates its signatures. The last dated one counts."""
    for mark in (SIGNATURE, DATED):
        for place in reversed([match.end() for match in mark.finditer(markup)][-10:]):
            text = unescape(re.sub(r"<[^>]*+>?", " ", markup[place : place + SIGNATURE_MARKUP]))
            if day := SIGNING_DATE.search(" ".join(text.split())[:SIGNATURE_TEXT]):
                written = f"{day['month'] or day['of_month']} {day['day'] or day['ordinal']}, {day['year']}"
                return normalised({"published": written})
    return {}


def submission_parts(text: str) -> tuple[dict[str, Any], list[str], int]:
    """The details in EDGAR's header, the report with its press releases, and how many others there are."""
    header, *documents = text.split("<DOCUMENT>")
    found = {field: match[1] for field, pattern in HEADER.items() if (match := pattern.search(header))}
    bodies = []
    for number, document in enumerate(documents):
        head, _, body = document.partition("<TEXT>")
        is_exhibit_read = (kind := TYPE.search(head)) and kind[1].startswith(("EX-99", "EX-13"))
        body = body.rpartition("</TEXT>")[0] or body
        if (number == 0 or is_exhibit_read) and not re.match(r"\s*(?:<PDF>|begin \d{3} )", body):
            is_html = re.search(r"(?i)<(?:html|body|div|p)\b", body[:5000])
            bodies.append(body if is_html else f"<pre>{body}</pre>")
    return normalised(found), bodies, len(documents) - len(bodies)
