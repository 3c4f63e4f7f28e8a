"""The user's files as rows: a text, where it stands, and the labels that came with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from finspacy.annotations import LETTER
from finspacy.errors import InputError
from finspacy.lang import check_language
from finspacy.loading import blank
from finspacy.readers import find_files, read
from finspacy.readers.columns import plain_name
from finspacy.training.own.questions import is_squad, question_row, read_squad
from finspacy.training.records import Record, read_docbin

PLACES_SHOWN = 3


@dataclass
class Log:
    """What the user is told, as it happens. Rows that are left out are counted by cause."""

    show: Callable[[str], object]
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def skip(self, cause: str, place: str) -> None:
        self.skipped[cause].append(place)

    def show_skipped(self) -> None:
        for cause, places in self.skipped.items():
            self.show(f"left out {len(places):,} {cause} ({some(places)})")


def some(items: list[str]) -> str:
    return "; ".join(items[:PLACES_SHOWN]) + "; …" * (len(items) > PLACES_SHOWN)


def read_inputs(
    paths: Iterable[Path], lang: str, text_column: str | None, encoding: str | None, log: Log
) -> list[Record]:
    """Each row has `text`, `place` and `cells`, which holds the other columns or keys."""
    rows, refusal = [], None
    for path in paths:
        for row in _read_path(path, lang, text_column, encoding, log):
            try:
                check_language(row["text"], lang)
            except InputError as error:
                refusal = error
                log.skip("in another language", row["place"])
                continue
            if LETTER.search(row["text"]):
                rows.append(row)
            else:
                log.skip("without text", row["place"])
    if refusal and len(log.skipped["in another language"]) > len(rows):
        raise refusal
    return rows


def _read_path(
    path: Path, lang: str, text_column: str | None, encoding: str | None, log: Log
) -> Iterator[Record]:
    files = list(find_files(path))
    if not files:
        raise InputError(f"{path}: the folder has no files to read")
    for file in files:
        if file.suffix == ".spacy":
            documents = list(read(file))  # refuses a damaged or oversized file
            for document, labels in zip(documents, read_docbin(file, blank(lang).vocab), strict=True):
                yield {
                    "text": labels["text"],
                    "place": f"{file}, doc {document.row}",
                    "cells": document.meta | labels,
                }
        elif is_squad(file):
            yield from (question_row(row, lang) for row in read_squad(file))
        else:
            errors: list[InputError] = []
            columns = {"text": text_column} if text_column else None
            documents = list(read(file, columns=columns, encoding=encoding, on_error=errors.append))
            if errors and not documents and file == path:
                raise errors[0]
            for error in errors:
                log.skip("that cannot be read", str(error))
            for document in documents:
                place = f"{document.source}, row {document.row}" if document.row else str(document.source)
                yield {"text": document.text, "place": place, "cells": document.meta}


def column_of(rows: list[Record], named: str | None, usual: str) -> list[Any]:
    """Each row's cell in the column that the user named, or else in the first with a usual name."""
    headers = {name: plain_name(name) for name in dict.fromkeys(n for row in rows for n in row["cells"])}
    wanted = [plain_name(named)] if named else usual.split()
    names = [name for plain in wanted for name in headers if headers[name] == plain]
    if named and not names:
        raise InputError(f"no column {named!r} among {', '.join(list(headers)[:20]) or 'the inputs'}")
    cells = (next((row["cells"][name] for name in names if name in row["cells"]), None) for row in rows)
    return [None if cell == "" else cell for cell in cells]
