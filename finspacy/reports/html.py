"""One self-contained page: no request leaves it, and only its own script can run."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from finspacy.reports import marks, records
from finspacy.reports.overview import Overview
from finspacy.reports.paths import without_folders
from finspacy.reports.plot import Plot
from finspacy.reports.records import Record
from finspacy.reports.season import Season, change_order
from finspacy.reports.wording import language_of, wording_for

TITLES = {
    "analysis": "Analysis",
    "brief": "Briefs",
    "evidence": "Evidence",
    "chain": "Causal chain",
    "documents": "Stored documents",
}
STYLES = ("page.css", "marks.css", "tables.css", "media.css")
# Past this many characters, a browser builds a document's text only when it is opened or printed.
MAX_BUILT_AT_ONCE = 600_000


def write(
    results: Iterator[Record],
    kind: str,
    stream: BinaryIO,
    title: str | None,
    cautions: Iterable[str],
    lang: str | None,
) -> None:
    first = next(results, None)
    results = chain([first] if first else [], results)
    lang = lang or language_of(_sample(first) or title)
    page: Record = {"title": title or wording_for(lang)(TITLES[kind])}
    with ExitStack() as stack:
        if kind in ("analysis", "brief"):
            # The table and the cautions come first, and need every document, so the cards wait on disk.
            cards = stack.enter_context(TemporaryFile("w+", encoding="utf-8", errors="replace", newline=""))
            page |= {"season": _write_cards(results, kind, lang, cards), "cards": _read_back(cards)}
        else:
            page["results"] = list(results)
        write_page(kind, stream, lang, cautions, **page)


def write_page(template: str, stream: BinaryIO, lang: str, cautions: Iterable[str], **values: Any) -> None:
    messages = Counter(wording_for(lang).message(without_folders(caution)) for caution in cautions)
    pieces = _environment(lang).get_template(f"{template}.html").generate(values, cautions=messages)
    stream.writelines(piece.encode(errors="replace") for piece in pieces)


def _write_cards(results: Iterable[Record], kind: str, lang: str, cards: IO[str]) -> Season:
    template, season, characters = _environment(lang).get_template(f"{kind}_card.html"), Season(), 0
    for number, record in enumerate(results, 1):
        overview = Overview(record)
        characters += len(record["text"])
        is_deferred = characters > MAX_BUILT_AT_ONCE
        cards.write(
            template.render(record=record, overview=overview, card=f"d{number}", is_deferred=is_deferred)
        )
        season.add(f"d{number}", overview, wording_for(lang))
    return season


def _read_back(cards: IO[str]) -> Iterator[Markup]:
    cards.seek(0)
    while piece := cards.read(1 << 20):
        yield Markup(piece)


def _sample(record: Record | None) -> str | None:
    record = record or {}
    return record.get("text") or (record.get("sentence") or {}).get("text") or record.get("name")


@cache
def _environment(lang: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("finspacy.reports"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    folder = files("finspacy.reports") / "templates"
    script = (folder / "page.js").read_text("utf-8")
    environment.globals.update(
        _=wording_for(lang),
        records=records,
        marks=marks,
        change_order=change_order,
        Plot=Plot,
        language=language_of,  # without it, browsers draw kanji in their Chinese forms
        style=Markup("".join((folder / name).read_text("utf-8") for name in STYLES)),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    environment.filters.update(percent="{:.0%}".format, score="{:.2f}".format, private=without_folders)
    return environment
