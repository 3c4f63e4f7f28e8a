"""spaCy components for financial text. Names load on first use, so `import finspacy` is instant."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "load": "finspacy.loading",
    "add_pipes": "finspacy.loading",
    "make_doc": "finspacy.loading",
    "read": "finspacy.readers",
    "write": "finspacy.reports",
    "analyze": "finspacy.batch",
    "index": "finspacy.epu",
    "train": "finspacy.training.own.run",
    "Document": "finspacy.documents",
    "EvidenceStore": "finspacy.evidence.store",
    "why": "finspacy.evidence.search",
    "chain": "finspacy.evidence.chains",
    "FinspacyError": "finspacy.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'finspacy' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
