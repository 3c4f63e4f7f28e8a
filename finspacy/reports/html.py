"""One self-contained page: no request leaves it, and only its own script can run."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, BinaryIO

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from finspacy.reports import marks, records
from finspacy.reports.plot import Plot
from finspacy.reports.records import Record

TITLES = {
    "analysis": "Analysis",
    "brief": "Briefs",
    "evidence": "Evidence",
    "chain": "Causal chain",
    "documents": "Stored documents",
}
KANA_OR_KANJI = re.compile(r"[ぁ-ヿ一-鿿]")


def write(results: Iterable[Record], kind: str, stream: BinaryIO, title: str | None) -> None:
    write_page(kind, stream, title=title or TITLES[kind], results=results)


def write_page(template: str, stream: BinaryIO, **values: Any) -> None:
    pieces = _environment().get_template(f"{template}.html").stream(values)
    pieces.enable_buffering(200)
    stream.writelines(piece.encode(errors="replace") for piece in pieces)


def _language(text: str) -> str:
    """Without it, browsers draw kanji in their Chinese forms."""
    return "ja" if KANA_OR_KANJI.search(text) else "en"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("finspacy.reports"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    folder = files("finspacy.reports") / "templates"
    style, script = ((folder / name).read_text("utf-8") for name in ("page.css", "page.js"))
    environment.globals.update(
        records=records,
        stretches=marks.stretches,
        Plot=Plot,
        language=_language,
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    environment.filters.update(percent="{:.0%}".format, score="{:.2f}".format)
    return environment
