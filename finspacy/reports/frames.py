"""Results as a pandas DataFrame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from finspacy.errors import FinspacyError
from finspacy.reports.choices import check_choice
from finspacy.reports.tables import ANALYSES

if TYPE_CHECKING:
    import pandas


def to_frame(docs: Iterable[Any], rows: str = "documents") -> "pandas.DataFrame":
    """A row for each document, sentence, relation, forecast, fact or theme, with the columns of the CSV.

    `docs` are analysed Docs, or the lines of `finspacy.analyze`. The column `doc` counts them from 0.
    """
    check_choice("rows", rows, tuple(ANALYSES))
    try:
        import pandas
    except ImportError:
        raise FinspacyError('to_frame needs pandas; run: pip install "finspacy[pandas]"') from None
    if isinstance(docs, dict) or hasattr(docs, "user_data"):
        docs = [docs]
    table = [
        {"doc": number} | row
        for number, doc in enumerate(docs)
        for row in ANALYSES[rows].rows(doc if isinstance(doc, dict) else doc._.fin.to_dict())
    ]
    columns = dict.fromkeys(["doc", *ANALYSES[rows].columns, *(name for row in table for name in row)])
    return pandas.DataFrame(table, columns=list(columns))
