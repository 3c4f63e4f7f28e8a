"""A document that comes with the results of an earlier run."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from finspacy.batch.recipe import RESULT_KEYS
from finspacy.documents import Document

WITH_FACTS = ("drivers", "summary")
PLACE_KEYS = ("name", "source", "row", "page_starts", "stated", "name_is_guessed")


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
    results = {
        key: meta.pop(key) for key in dict.fromkeys((*RESULT_KEYS.values(), *WITH_FACTS)) if key in meta
    }
    place: dict[str, Any] = {key: value for key in PLACE_KEYS if (value := meta.pop(key, None)) is not None}
    if not isinstance(place.get("page_starts", []), list):
        return document
    if "source" in place:
        place.setdefault("row", None)
    document = replace(document, **place, meta=meta.get("meta", meta))
    return Analysed(**vars(document), results=results) if _fit(results, document.text) else document


def _fit(results: dict[str, Any], text: str) -> bool:
    """Whether its spans still match its text, which someone may have edited."""
    try:
        relations, sentences = results.get("relations", ()), results["sentences"]
        quotes = [row[role] for row in relations for role in ("cause", "effect")]
        quotes += [row[role] for row in relations for role in ("clue", "subject") if row[role] is not None]
        return (
            all(text[q["start"] : q["end"]] == q["text"] for q in [*sentences, *quotes])
            and all(0 <= row["score"] <= 1 for row in relations)
            and "".join("".join(q["text"] for q in sentences).split()) == "".join(text.split())
        )
    except (KeyError, TypeError):
        return False
