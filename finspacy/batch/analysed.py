"""A document that comes with the results of an earlier run."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from finspacy.batch.recipe import RESULT_KEYS
from finspacy.documents import Document

PLACE_KEYS = ("name", "source", "row", "page_starts")


@dataclass(frozen=True)
class Analysed(Document):
    results: dict[str, Any] = field(default_factory=dict)

    def plain(self) -> Document:
        return Document(**{field.name: getattr(self, field.name) for field in fields(Document)})

    def line(self) -> dict[str, Any]:
        details = self.plain().details()
        pages = {"page_starts": list(starts)} if (starts := details.pop("page_starts")) else {}
        return {"id": self.id, "text": self.text} | details | pages | self.results


def with_results(document: Document) -> Document:
    """`Analysed` if it is a line of our own output, whose other keys a reader has left in `meta`."""
    meta = dict(document.meta)
    if not isinstance(meta.get("sentences"), list) or not {"source", "row"} <= meta.keys():
        return document
    results = {key: meta.pop(key) for key in dict.fromkeys(RESULT_KEYS.values()) if key in meta}
    place: dict[str, Any] = {key: value for key in PLACE_KEYS if (value := meta.pop(key, None)) is not None}
    if "source" in place:
        place.setdefault("row", None)
    document = replace(document, **place, meta=meta.get("meta", meta))
    return Analysed(**vars(document), results=results) if _fit(results, document.text) else document


def _fit(results: dict[str, Any], text: str) -> bool:
    """Whether the quotes are still the text's: someone may have edited the line."""
    try:
        pairs = [row[role] for row in results.get("relations", ()) for role in ("cause", "effect")]
        return all(text[q["start"] : q["end"]] == q["text"] for q in [*results["sentences"], *pairs])
    except (KeyError, TypeError):
        return False
