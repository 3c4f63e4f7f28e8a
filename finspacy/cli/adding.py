"""`add` and `reanalyze`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from typing import Annotated, Any

from typer import Option

from finspacy import batch
from finspacy.batch.ids import distinct_ids, named_by_content
from finspacy.batch.recipe import model_folder
from finspacy.cli.gaps import Gaps
from finspacy.cli.options import Inputs, Reading, Running, Store
from finspacy.cli.output import counted, say, workspace
from finspacy.cli.runs import Run
from finspacy.cli.store import files_of, open_store
from finspacy.documents import Document
from finspacy.evidence.identity import attribution, code_of

STORED_PIPES = ("fin_sentencizer", "fin_clues", "fin_causal", "fin_facts")
WITHOUT = {
    "company": "no company, so cannot be cited for one; use --company or --sidecar, or --general for news",
    "published": "no date, so will not be cited for a dated note; use --published or --sidecar",
}


def add(
    store: Store,
    inputs: Inputs,
    reading: Reading,
    running: Running,
    again: Annotated[bool, Option("--again", help="Analyse even what the store already holds.")] = False,
    replacing: Annotated[
        bool, Option("--replace", help="Let a document take the place of another with its id.")
    ] = False,
    general: Annotated[
        bool, Option("--general", help="Let documents without a company serve every company, as news does.")
    ] = False,
) -> None:
    """Put documents' cause-effect pairs and facts into an evidence store, which is made if need be."""
    # A store cannot tell which pipeline read a document, so a journal takes over the resuming.
    afresh = again or bool(running.model)
    tally = Tally(general)
    with Run(inputs, reading, running) as run, ExitStack() as stack:
        opened = None
        if store.exists() and store.stat().st_size:
            opened = stack.enter_context(open_store(store, running))
            run.running = replace(running, lang=opened.lang)
            run.reading = replace(reading, company=code_of(opened.database, reading.company))
        journal = stack.enter_context(workspace(store)) / "journal" if afresh else None
        documents = distinct_ids(map(named_by_content, run.documents(files_of(store))), run.refuse)
        if opened is not None and not afresh:
            documents = tally.unless_held(documents, opened)
        lines = run.analyze(documents, only=_stored_pipes(run.running), reuse=not again, journal=journal)
        stack.callback(lines.close)
        # A mistyped input or language leaves no empty store behind.
        first = list(islice(lines, 1))
        if opened is None:
            opened = stack.enter_context(open_store(store, running, create=True))
        options = {"replace": replacing, "general": general, "on_error": run.refuse}
        for document_id, status in opened.add_each(chain(first, lines), **options):
            tally.count(opened, document_id, status)
        tally.report(str(store))


def reanalyze(store: Store, running: Running) -> None:
    """Analyse a store's documents again, to find their facts or to use newer weights."""
    with open_store(store, running) as opened:
        running = replace(running, lang=opened.lang)
        options: dict[str, Any] = {"only": _stored_pipes(running), "gpu_id": running.gpu_id}
        lines = batch.analyze(opened.originals(), running.pipeline, processes=running.processes, **options)
        say(f"{store}: {counted(opened.add_many(lines).total(), 'document')} analysed again.")


def _stored_pipes(running: Running) -> list[str]:
    """A pipeline that was saved before fin_facts existed has no facts to give."""
    if running.model:
        meta = json.loads((model_folder(running.model) / "meta.json").read_bytes())
        if "fin_facts" not in meta.get("pipeline", ()):
            return [pipe for pipe in STORED_PIPES if pipe != "fin_facts"]
    return list(STORED_PIPES)


class Tally:
    def __init__(self, general: bool) -> None:
        self.general = general
        self.statuses: Counter[str] = Counter()
        self.gaps = Gaps("document", WITHOUT)

    def unless_held(self, documents: Iterable[Document], store: Any) -> Iterator[Document]:
        for document in documents:
            if store.holds(document, self.general):
                self.count(store, str(document.id), "unchanged")
            else:
                yield document

    def count(self, store: Any, document_id: str, status: str) -> None:
        self.statuses[status] += 1
        # The store may know more of it than this run does.
        self.gaps.check(attribution(store.database, document_id))
        if status == "replaced":
            say(f"{document_id}: replaced a document that had this id but another text, company or date")

    def report(self, store: str) -> None:
        added, replaced, unchanged = (self.statuses[name] for name in ("added", "replaced", "unchanged"))
        counts = f"{counted(added, 'document')} added, {replaced:,} replaced, {unchanged:,} already there"
        updated = f", {self.statuses['updated']:,} updated" if self.statuses["updated"] else ""
        say(f"{store}: {counts}{updated}.")
        self.gaps.report()
