"""The pipeline as a Ray Data stage. Needs the `ray` extra; docs/batches.md is the manual."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import pyarrow as pa
from ray.data import ActorPoolStrategy, Dataset

from finspacy.batch.chunks import CHUNK_DOCUMENTS, in_chunks
from finspacy.batch.recipe import Recipe, as_tuple
from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.columns import record_document, required_columns
from finspacy.readers.formats.parquet import ANALYSIS, ERROR

ADDED = pa.schema(
    {"fin_polarity": pa.string(), "fin_uncertainty": pa.float64(), ANALYSIS: pa.string(), ERROR: pa.string()}
)


def analyze(
    dataset: Dataset,
    model: str | PathLike[str] = "ja",
    only: Iterable[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    workers: int | None = None,
    gpus: float = 0,
) -> Dataset:
    """The dataset with the columns of `ADDED`. A bad row has its cause in `fin_error`, and no results.

    `workers` is their number, by default as many as the cluster can hold, and `gpus` is each one's share.
    """
    # Ray shows each worker only its own GPU.
    recipe = Recipe(str(model), as_tuple(only), gpu_id=0 if gpus else -1)
    return dataset.map_batches(
        Stage,
        fn_constructor_args=(recipe, dict(columns or {})),
        batch_format="pyarrow",
        batch_size=CHUNK_DOCUMENTS,
        compute=ActorPoolStrategy(size=workers),
        num_cpus=1,
        num_gpus=gpus,
    )


class Stage:
    def __init__(self, recipe: Recipe, columns: Mapping[str, str]):
        from finspacy.batch.analyser import Analyser

        self.analyser = Analyser(recipe)
        self.columns = columns

    def __call__(self, table: pa.Table) -> pa.Table:
        table = table.drop_columns([name for name in ADDED.names if name in table.column_names])
        required_columns(table.column_names, self.columns)
        rows = [self._document(values) for values in table.to_pylist()]
        chunks = in_chunks(row for row in rows if isinstance(row, Document))
        lines = (line for chunk in chunks for line in self.analyser(chunk))
        added = pa.Table.from_pylist(
            [_cells(next(lines) if isinstance(r, Document) else r) for r in rows], ADDED
        )
        for field, column in zip(ADDED, added.columns, strict=True):
            table = table.append_column(field, column)
        return table

    def _document(self, values: dict[str, Any]) -> Document | InputError:
        try:
            document = record_document(values, self.columns)
        except InputError as error:
            return error
        # Ray has no row numbers, and the order of its output is not fixed.
        return replace(document, id=document.id or hashlib.sha256(repr(document).encode()).hexdigest()[:20])


def _cells(line: dict[str, Any] | InputError) -> dict[str, Any]:
    if isinstance(line, InputError):
        return {ERROR: str(line)}
    polarity = line.get("polarity")
    return {
        "fin_polarity": polarity and max(polarity, key=polarity.get),
        "fin_uncertainty": line.get("uncertainty"),
        ANALYSIS: json.dumps(line, ensure_ascii=False, default=str),
    }
