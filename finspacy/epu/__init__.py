"""An index of economic uncertainty, by the model or by keywords. docs/uncertainty-index.md is the manual."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from finspacy import batch
from finspacy.batch.inputs import Input, OnError
from finspacy.batch.recipe import model_language
from finspacy.epu.peaks import add_causes, find_peaks
from finspacy.epu.periods import PERIODS, base_range
from finspacy.epu.published import correlation, read_series
from finspacy.epu.result import Index, Series
from finspacy.epu.scoring import KeywordScorer, ModelScorer
from finspacy.epu.series import standardised
from finspacy.epu.tally import Tally
from finspacy.epu.terms import load_terms
from finspacy.errors import InputError
from finspacy.reports.choices import check_choice

USUAL_SCOPES = {"model": "economic", "keyword": "policy"}


def index(
    inputs: Input | Iterable[Input],
    model: str | PathLike[str] = "ja",
    *,
    method: str = "model",
    scope: str | None = None,
    period: str = "month",
    base: str | int | None = None,
    by: str | None = None,
    source: str | None = None,
    terms: str | PathLike[str] | Mapping[str, list[str]] | None = None,
    compare: str | PathLike[str] | None = None,
    compare_column: str | None = None,
    peaks: int = 3,
    keep_duplicates: bool = False,
    processes: int | None = None,
    gpu_id: int = -1,
    journal: str | PathLike[str] | None = None,
    on_error: OnError = None,
    **reading: Any,
) -> Index:
    """The index of some paths or Documents. `model` is a language or a saved pipeline.

    The options are those of `finspacy index`, and other keywords are `finspacy.read`'s.
    """
    check_choice("method", method, USUAL_SCOPES)
    check_choice("scope", scope := scope or USUAL_SCOPES[method], USUAL_SCOPES.values())
    check_choice("period", period, PERIODS)
    if compare_column and not compare:
        raise InputError("a column to compare with needs its table; name that too")
    lang = model_language(str(model))
    patterns, base_days = load_terms(lang, terms), base_range(base)
    published = read_series(compare, compare_column, period) if compare else {}

    tally = Tally(period, by, source, keep_duplicates)
    documents = tally.admitted(batch.read_inputs(inputs, on_error=on_error, **reading))
    if method == "keyword":
        tally.count(KeywordScorer(lang, patterns, scope).scored(documents, on_error))
    else:
        only = ("fin_sentencizer", "fin_uncertainty")
        options: dict[str, Any] = {"reuse": True, "journal": journal, "gpu_id": gpu_id}
        lines = batch.analyze(documents, model, only, processes, on_error, **options)
        tally.count(map(ModelScorer(patterns, scope).score, lines))

    periods, base_periods = tally.periods(base_days)
    series = []
    for group, cells in sorted(tally.cells.items()):
        rows, notes = standardised(cells, periods, base_periods)
        if compare:
            rows = [row | {"published": published.get(row["period"])} for row in rows]
        series.append(Series(group, rows, find_peaks(rows, tally.passages[group], peaks), notes))
        series[-1].correlation, series[-1].compared = correlation(rows)
    if method == "model":
        add_causes([peak for one in series for peak in one.peaks], model)
    return Index(
        method=method,
        scope=scope,
        period=period,
        base=(min(base_periods), max(base_periods)),
        by=by,
        compare=str(compare) if compare else None,
        empty=tally.empty,
        undated=tally.undated,
        duplicates=tally.duplicates,
        series=series,
    )
