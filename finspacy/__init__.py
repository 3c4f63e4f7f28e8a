"""spaCy components for financial text. Names load on first use, so `import finspacy` is instant."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from finspacy.startup import collection_paused

if TYPE_CHECKING:  # for mypy and editors
    from finspacy.batch import analyze as analyze
    from finspacy.documents import Document as Document
    from finspacy.epu import index as index
    from finspacy.errors import FinspacyError as FinspacyError
    from finspacy.evidence.chains import chain as chain
    from finspacy.evidence.search import why as why
    from finspacy.evidence.store import EvidenceStore as EvidenceStore
    from finspacy.loading import add_pipes as add_pipes
    from finspacy.loading import load as load
    from finspacy.loading import make_doc as make_doc
    from finspacy.readers import read as read
    from finspacy.reports import write as write
    from finspacy.reports.frames import to_frame as to_frame
    from finspacy.training.own.run import train as train

__version__ = "0.3.0"

_MODULES = {
    "load": "finspacy.loading",
    "add_pipes": "finspacy.loading",
    "make_doc": "finspacy.loading",
    "read": "finspacy.readers",
    "write": "finspacy.reports",
    "analyze": "finspacy.batch",
    "index": "finspacy.epu",
    "train": "finspacy.training.own.run",
    "to_frame": "finspacy.reports.frames",
    "Document": "finspacy.documents",
    "EvidenceStore": "finspacy.evidence.store",
    "why": "finspacy.evidence.search",
    "chain": "finspacy.evidence.chains",
    "FinspacyError": "finspacy.errors",
}
__all__ = [
    "Document",
    "EvidenceStore",
    "FinspacyError",
    "add_pipes",
    "analyze",
    "chain",
    "index",
    "load",
    "make_doc",
    "read",
    "to_frame",
    "train",
    "why",
    "write",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'finspacy' has no attribute {name!r}")
    if (module := _MODULES[name]) not in sys.modules:
        with collection_paused():
            import_module(module)
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
