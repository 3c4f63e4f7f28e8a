"""Each command as a user runs it, on one note and on a large input, for docs/speed.md."""

import statistics
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import srsly

import finspacy
from benchmarks import store, store_queries, timing
from benchmarks.figures import SPEED, Figures, launch
from finspacy.readers import find_files
from recipes.corpora.sources import survey

COMMENTS = 10_000
BRIEFS = 30
REASON, EVENT = "北米の売上が伸びた", "円安"
VISITOR = "visitor"  # the id of the document that `remove` takes out
Arguments = tuple[object, ...]


class Inputs(NamedTuple):
    filings: Path
    notes: Path
    comments: Path
    store: Path
    sizes: dict[str, str]  # of each of those, in words
    runs: int


class Case(NamedTuple):
    title: str
    size: str
    command: Arguments
    baseline: str
    floor: Arguments
    prepare: Callable[[], object] = list


def small_inputs(folder: Path) -> Inputs:
    note = {"id": "note", "text": timing.notes()[0], "company": "999A", "published": store_queries.AS_OF}
    path = folder / "note.jsonl"
    srsly.write_jsonl(path, [note])
    with finspacy.EvidenceStore(folder / "sample.db", create=True) as sample:
        sample.add_many(finspacy.analyze(timing.LABELS.parents[1] / "samples" / "ja" / "filings.jsonl"))
    sizes = dict.fromkeys(("filings", "notes", "comments"), "one note") | {"store": "the sample store"}
    return Inputs(path, path, path, sample.path, sizes, timing.STARTS)


def large_inputs(figures: Figures, folder: Path) -> Inputs:
    filings, pairs = timing.filings_folder(figures).resolve(), timing.STORE_SIZES[-1]
    notes = [
        {"text": text, "company": f"C{n}", "published": store_queries.AS_OF}
        for n, text in enumerate(timing.notes()[1][:BRIEFS])
    ]
    written = (record for record in survey(figures.assets) if record["text"].strip())
    comments = [{key: record[key] for key in ("text", "published")} for record in islice(written, COMMENTS)]
    paths = folder / "notes.jsonl", folder / "comments.jsonl"
    for path, records in zip(paths, (notes, comments), strict=True):
        srsly.write_jsonl(path, records)
    sizes = {
        "filings": f"{len(list(find_files(filings)))} 決算短信",
        "notes": f"{len(notes)} notes, {pairs:,} pairs",
        "comments": f"{len(comments):,} comments",
        "store": f"{pairs:,} pairs",
    }
    return Inputs(filings, *paths, store.store_of(figures, pairs), sizes, 1)


def cases(inputs: Inputs, new_store: Path) -> Iterator[Case]:
    def add_visitor() -> None:
        with finspacy.EvidenceStore(inputs.store) as opened:
            opened.add(visitor)

    def on_text(title: str, kind: str, *before: object, prepare: Callable[[], object] = list) -> Case:
        path = getattr(inputs, kind)
        command = (*title.split(), *before, path, "--processes", 1)
        floor = ("counting", ("count", path)) if "keyword" in title else ("tokenising", ("tokenise", path))
        return Case(title, inputs.sizes[kind], command, *floor, prepare)

    def on_store(title: str, after: Arguments, baseline: str, job: str, argument: str) -> Case:
        command, floor = (title, inputs.store, *after), (job, inputs.store, argument)
        return Case(title, inputs.sizes["store"], command, baseline, floor)

    visitor = next(store_queries.block(1)) | {"id": VISITOR}
    yield on_text("analyze", "filings")
    yield on_text("add", "filings", new_store, prepare=lambda: new_store.unlink(missing_ok=True))
    yield on_text("brief", "notes", inputs.store)
    yield on_text("index", "comments")
    yield on_text("index --method keyword", "comments")
    yield on_store("why", (REASON,), "searching", "search", REASON)
    yield on_store("chain", (EVENT,), "searching", "search", EVENT)
    yield on_store("list", (), "SQL", "query", "SELECT id, company, published FROM documents ORDER BY id")
    removal = on_store("remove", (VISITOR,), "SQL", "query", f"DELETE FROM documents WHERE id = '{VISITOR}'")
    yield removal._replace(prepare=add_visitor)


def seconds(arguments: Arguments, runs: int, prepare: Callable[[], object] = list) -> str:
    spent = []
    for _ in range(runs):
        prepare()
        spent.append(timing.python("-m", *arguments).cpu_seconds)
    return f"{statistics.median(spent):.2f}"


@timing.in_float32()
def measure(figures: Figures) -> None:
    helps = (seconds((program, "--help"), timing.STARTS) for program in ("finspacy", "spacy"))
    rows = {"--help": ["`spacy --help`", "", *helps, "", "", ""]}
    floors: dict[Arguments, str] = {}
    with TemporaryDirectory() as scratch:
        for inputs in (small_inputs(Path(scratch)), large_inputs(figures, Path(scratch))):
            for case in cases(inputs, Path(scratch, "new.db")):
                ours = seconds(("finspacy", *case.command), inputs.runs, case.prepare)
                if case.floor not in floors:
                    floors[case.floor] = seconds(
                        ("benchmarks.floors", *case.floor), inputs.runs, case.prepare
                    )
                rows.setdefault(case.title, [case.baseline]).extend([case.size, ours, floors[case.floor]])
    header = ("Command", "Baseline", "Small input", "Ours", "Baseline", "Large input", "Ours", "Baseline")
    figures.publish(SPEED, "commands", header, ([f"`{title}`", *row] for title, row in rows.items()))


if __name__ == "__main__":
    launch(measure)
