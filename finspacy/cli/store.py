"""`list` and `remove`, and opening a store for a pipeline."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import finspacy
from finspacy.batch.recipe import model_language
from finspacy.cli.options import Company, Output, Running, Store
from finspacy.cli.output import counted, say, write_records


def list_documents(store: Store, output: Output, company: Company = None) -> None:
    """The documents in a store."""
    with finspacy.EvidenceStore(store) as opened:
        write_records(opened.documents(company), "documents", output, lang=opened.lang)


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
    if running.lang or running.model:
        store.require_language(lang)
    return store


def files_of(store: Path) -> tuple[Path, ...]:
    return tuple(Path(f"{store}{ending}") for ending in ("", "-wal", "-shm", "-journal"))
