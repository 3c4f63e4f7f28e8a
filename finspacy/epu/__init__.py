"""An index of economic uncertainty, by the model or by keywords. docs/uncertainty-index.md is the manual."""

from collections.abc import Iterable, Mapping
from itertools import chain
from os import PathLike
from typing import Any

from finspacy import batch
from finspacy.batch.analysed import Analysed
from finspacy.batch.inputs import Input, OnError
from finspacy.batch.recipe import model_language
from finspacy.documents import Document
from finspacy.epu.columns import means_topics
from finspacy.epu.peaks import add_causes, find_peaks
from finspacy.epu.periods import PERIODS, base_range
from finspacy.epu.published import correlation, read_series
from finspacy.epu.result import Index, Series
from finspacy.epu.scoring import KeywordScorer, ModelScorer, has_topics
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

    documents = iter(batch.read_inputs(inputs, on_error=on_error, **reading))
    first = next(documents, None)
    documents, by_topic = chain([first] if first else [], documents), means_topics(by, first)
    if by_topic:
        if method == "keyword":
            raise InputError(
                "topics are learnt by the model; use --method model, or --terms for a topic's words"
            )
        documents = map(_reusable_for_topics, documents)
    tally = Tally(period, None if by_topic else by, source, keep_duplicates)
    documents = tally.admitted(documents)
    if method == "keyword":
        tally.count(KeywordScorer(lang, patterns, scope).scored(documents, on_error))
    else:
        only = ("fin_sentencizer", "fin_uncertainty")
        options: dict[str, Any] = {"reuse": True, "journal": journal, "gpu_id": gpu_id}
        lines = batch.analyze(documents, model, only, processes, on_error, **options)
        scorer = ModelScorer(patterns, scope)
        tally.count(
            chain.from_iterable(map(scorer.score_topics, lines)) if by_topic else map(scorer.score, lines)
        )

    periods, base_periods = tally.periods(base_days)
    series = []
    for group, cells in tally.cells.items() if by_topic else sorted(tally.cells.items()):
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
        lang=lang,
        by=by,
        by_topic=by_topic,
        compare=str(compare) if compare else None,
        empty=tally.empty,
        undated=tally.undated,
        duplicates=tally.duplicates,
        series=series,
    )


def _reusable_for_topics(document: Document) -> Document:
    """Lines from a pipeline that knew no topics are analysed again."""
    return (
        document.plain() if isinstance(document, Analysed) and not has_topics(document.results) else document
    )
