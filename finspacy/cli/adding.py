"""`add`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from typing import Annotated, Any

from typer import Option

from finspacy.batch.ids import distinct_ids, named_by_content
from finspacy.cli.gaps import Gaps
from finspacy.cli.options import Inputs, Reading, Running, Store
from finspacy.cli.output import counted, say, workspace
from finspacy.cli.runs import Run
from finspacy.cli.store import files_of, open_store
from finspacy.documents import Document

CAUSAL_PIPES = ("fin_sentencizer", "fin_clues", "fin_causal")
WITHOUT = {
    "company": "no company, so may be cited for any; use --company or --sidecar",
    "published": "no date, so will not be cited for a dated note; use --published or --sidecar",
}


def add(
    store: Store,
    inputs: Inputs,
    reading: Reading,
    running: Running,
    again: Annotated[bool, Option("--again", help="Analyse even what the store already holds.")] = False,
) -> None:
    """Put documents' cause-effect pairs into an evidence store, which is made if need be."""
    # A store cannot tell which pipeline read a document, so a journal takes over the resuming.
    afresh = again or bool(running.model or reading.kind)
    tally = Tally()
    with Run(inputs, reading, running) as run, ExitStack() as stack:
        opened = None
        if store.exists() and store.stat().st_size:
            opened = stack.enter_context(open_store(store, running))
            run.running = replace(running, lang=opened.lang)
        journal = stack.enter_context(workspace(store)) / "journal" if afresh else None
        documents = distinct_ids(map(named_by_content, run.documents(files_of(store))), run.refuse)
        if opened is not None and not afresh:
            documents = tally.unless_held(documents, opened)
        lines = run.analyze(documents, only=CAUSAL_PIPES, reuse=not again, journal=journal)
        stack.callback(lines.close)
        # A mistyped input or language leaves no empty store behind.
        first = list(islice(lines, 1))
        if opened is None:
            opened = stack.enter_context(open_store(store, running, create=True))
        for document_id, status in opened.add_each(map(tally.gaps.check, chain(first, lines))):
            tally.count(document_id, status)
        tally.report(str(store))


class Tally:
    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.gaps = Gaps("document", WITHOUT)

    def unless_held(self, documents: Iterable[Document], store: Any) -> Iterator[Document]:
        for document in documents:
            if not store.holds(document):
                yield document
            else:
                self.gaps.check(vars(document))
                self.statuses["unchanged"] += 1

    def count(self, document_id: str, status: str) -> None:
        self.statuses[status] += 1
        if status == "replaced":
            say(f"{document_id}: replaced a document that had this id but another text, company or date")

    def report(self, store: str) -> None:
        added, replaced, unchanged = (self.statuses[name] for name in ("added", "replaced", "unchanged"))
        added_documents = counted(added, "document")
        say(f"{store}: {added_documents} added, {replaced:,} replaced, {unchanged:,} already there.")
        self.gaps.report()
