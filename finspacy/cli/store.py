"""`add`, `list` and `remove`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import finspacy
from finspacy.batch.ids import distinct_ids
from finspacy.batch.recipe import model_language
from finspacy.cli.options import Company, Inputs, Output, Reading, Running, Store
from finspacy.cli.output import counted, say, write_records
from finspacy.cli.runs import Run
from finspacy.errors import StoreError

CAUSAL_PIPES = ("fin_sentencizer", "fin_clues", "fin_causal")


def add(store: Store, inputs: Inputs, reading: Reading, running: Running) -> None:
    """Put documents' cause-effect pairs into an evidence store, which is made if need be."""
    with open_store(store, running, create=True) as opened:
        with Run(inputs, reading, replace(running, lang=opened.lang)) as run:
            documents = distinct_ids(run.documents(files_of(store)), run.refuse)
            new = (document for document in documents if not opened.holds(document))
            say(Counter(s for _, s in opened.add_many(run.analyze(new, only=CAUSAL_PIPES, reuse=True))))


def list_documents(store: Store, output: Output, company: Company = None) -> None:
    """The documents in a store."""
    with finspacy.EvidenceStore(store) as opened:
        write_records(opened.documents(company), "documents", output)


def remove(
    store: Store, ids: Annotated[list[str], Argument(metavar="ID", help="As `list` shows them.")]
) -> None:
    """Take documents out of a store."""
    with finspacy.EvidenceStore(store) as opened:
        say(f"{counted(opened.remove(ids), 'document')} removed.")


def open_store(path: Path, running: Running, create: bool = False) -> Any:
    """The store, if it is in the language of the pipeline that the user named."""
    lang = model_language(running.pipeline)
    store = finspacy.EvidenceStore(path, create=create, lang=lang)
    if (running.lang or running.model) and store.lang != lang:
        with store:
            raise StoreError(f"{path} holds {store.lang!r} documents, and the pipeline is for {lang!r}")
    return store


def files_of(store: Path) -> tuple[Path, ...]:
    return tuple(Path(f"{store}{ending}") for ending in ("", "-wal", "-shm", "-journal"))
