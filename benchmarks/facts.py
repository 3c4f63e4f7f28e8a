"""Measures fin_facts on whole filings, and rewrites the table of docs/facts.md.

With `--split dev`, it only prints the measures of the securities reports, which is how thresholds are tuned.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc

import finspacy
from benchmarks.figures import NOT_MEASURED, say_missing
from experiments.tables import DOCS, markdown, rewrite
from finspacy.annotations import DRIVERS, FACTS, results_of
from finspacy.annotations.summary import summarise
from finspacy.documents import Document
from finspacy.scorers import Ratios, Scores

ROUNDING = 10**8  # yen: prose rounds to 億円
THEMES = ("fx", "input_costs", "pricing", "labour", "china", "inbound")
REPORT_MEASURES = ("figure_recall", "figure_precision", "direction_accuracy", "figure_coverage", "theme_f1")
TANSHIN = "tdnet_qualitative_html/data/raw/HTML"
# None of the other 決算短信 revises its guidance.
REVISIONS = {
    "ソニー": "cut",
    "セブン＆アイ・ホールディングス": "raised",
    "住友ゴム工業": "cut",
    "象印マホービン": "raised",
}
SEGMENT_METRICS = ("sales", "operating_profit")
HEADER = ("Documents", "Measure", "Score", "From the prose alone")
Row = list[str]


def analysed(nlp: Language, documents: Iterable[Document]) -> Iterator[Doc]:
    return nlp.pipe(finspacy.make_doc(nlp, document) for document in documents)


def score_reports(reports: Sequence[Mapping[str, Any]], summaries: Iterable[Any]) -> Scores:
    """Against the companies' own tables, and the model-labelled themes."""
    ratios = Ratios(*REPORT_MEASURES)
    for report, summary in zip(reports, summaries, strict=True):
        for metric, figure in report["figures"].items():
            given = summary[metric] or {"value": None}
            answered, slack = given["value"] is not None, max(ROUNDING, abs(figure["value"]) / 100)
            right = answered and abs(given["value"] - figure["value"]) <= slack
            change = figure["value"] - figure["previous"]
            ratios.add("figure_coverage", right)
            ratios.add("figure_recall", right and figure["in_prose"], figure["in_prose"])
            ratios.add("figure_precision", right, answered)
            if right and abs(change) > abs(figure["previous"]) / 100:
                ratios.add("direction_accuracy", given["direction"] == ("up" if change > 0 else "down"))
        if "themes" in report:
            judged = [theme for theme in THEMES if report["themes"].get(theme) != "unclear"]
            wanted, found = (
                _signed(themes, judged) for themes in (report["themes"], summary["themes"] or {})
            )
            ratios.add_f1("theme_f1", len(wanted & found), len(wanted), len(found))
    return ratios.scores()


def _signed(themes: Mapping[str, str], judged: Sequence[str]) -> set[tuple[str, str]]:
    return {
        (theme, sign)
        for theme in judged
        for sign in ("helped", "hurt")
        if themes.get(theme) in (sign, "both")
    }


def _summaries(docs: Iterable[Doc]) -> tuple[list[Any], list[Any]]:
    """As users get them, and without the figures that the files state in XBRL or tables."""
    both = [
        (doc._.fin.summary, summarise(results_of(doc)[FACTS], results_of(doc)[DRIVERS], None)) for doc in docs
    ]
    return [whole for whole, _ in both], [prose for _, prose in both]


def _read(paths: Iterable[Path]) -> Iterator[Document]:
    return (document for path in paths for document in finspacy.read(path))


def _shown(score: float | None) -> str:
    return NOT_MEASURED if score is None else f"{score:.3f}"


def report_rows(nlp: Language, assets: Path, split: str) -> Iterator[Row]:
    reports: list[Any] = [
        r for r in srsly.read_jsonl(assets / "labels/reports/ja.jsonl") if r["split"] == split
    ]
    documents = _read(assets / "corpora/edinet_reports" / report["folder"] for report in reports)
    scores = [score_reports(reports, summaries) for summaries in _summaries(analysed(nlp, documents))]
    for i, measure in enumerate(REPORT_MEASURES):
        title = "" if i else f"Securities reports ({len(reports)})"
        yield [title, f"`{measure}`", *(_shown(some[measure]) for some in scores)]


def guidance_rows(nlp: Language, assets: Path) -> Iterator[Row]:
    paths = sorted((assets / "corpora" / TANSHIN).glob("*/qualitative.htm"))
    revisions = [
        {
            (path.parent.name, s["guidance"])
            for path, s in zip(paths, some, strict=True)
            if s["guidance"] in ("raised", "cut")
        }
        for some in _summaries(analysed(nlp, _read(paths)))
    ]
    wanted = set(REVISIONS.items())
    found = (f"{len(some & wanted)} of {len(wanted)}" for some in revisions)
    yield [f"決算短信 ({len(paths)})", "guidance revisions found", *found]
    yield ["", "revisions invented or reversed", *(str(len(some - wanted)) for some in revisions)]


def _names(label: Mapping[str, Any], scope: str) -> bool:
    folded = [unicodedata.normalize("NFKC", name).casefold() for name in (scope, *label["scope"])]
    return any(name in folded[0] for name in folded[1:])


def segment_claims(doc: Doc, labels: Sequence[Mapping[str, Any]]) -> set[tuple]:
    """What the Doc says of segments' sales and profits, as (scope, metric, direction, value).

    Japanese labels are every such figure in the prose. English prose seldom gives the figures, so its labels
    are the directions of the reportable segments, and facts about other scopes are not judged.
    """
    claims = set()
    for fact in doc._.fin.facts:
        if (
            fact.scope
            and fact.metric in SEGMENT_METRICS
            and fact.status == "actual"
            and not fact.earlier_period
        ):
            name = next((label["scope"][0] for label in labels if _names(label, fact.scope)), None)
            if doc.lang_ == "ja" and fact.value is not None:
                claims.add((name or fact.scope, fact.metric, fact.direction, fact.value))
            elif doc.lang_ == "en" and name and fact.direction:
                claims.add((name, fact.metric, fact.direction, None))
    return claims


def segment_rows(nlp: Language, assets: Path, title: str) -> Iterator[Row]:
    filings: list[Any] = [
        r for r in srsly.read_jsonl(assets / "labels/reports/segments.jsonl") if r["lang"] == nlp.lang
    ]
    ratios = Ratios("segment_f1")
    docs = analysed(nlp, _read(assets / "corpora" / filing["path"] for filing in filings))
    for filing, doc in zip(filings, docs, strict=True):
        wanted = {(f["scope"][0], f["metric"], f["direction"], f.get("value")) for f in filing["facts"]}
        found = segment_claims(doc, filing["facts"])
        ratios.add_f1("segment_f1", len(wanted & found), len(wanted), len(found))
    scores = ratios.scores()
    yield [f"{title} ({len(filings)})", "precision of segment facts", _shown(scores["segment_precision"]), ""]
    yield ["", "recall of segment facts", _shown(scores["segment_recall"]), ""]


def main(
    assets: Path = Path("assets"),
    pages: Path = DOCS.parent,
    split: str = "test",
    japanese: str = "ja",
    english: str = "en",
) -> None:
    nlp, nlp_en = (finspacy.load(name, only=["fin_facts"]) for name in (japanese, english))
    parts = {"edinet_reports": [report_rows(nlp, assets, split)]}
    if split == "test":
        parts[TANSHIN] = [guidance_rows(nlp, assets), segment_rows(nlp, assets, "決算短信")]
        parts["sec_reports"] = [segment_rows(nlp_en, assets, "10-Qs")]
    missing = [corpus for corpus in parts if not (assets / "corpora" / corpus).exists()]
    for corpus in missing:
        say_missing(assets / "corpora" / corpus, "the page is left as it is")
    table = markdown(
        HEADER, [row for corpus in parts if corpus not in missing for rows in parts[corpus] for row in rows]
    )
    print(table)
    if split == "test" and not missing:
        rewrite(pages / "docs/facts.md", "facts", table)


if __name__ == "__main__":
    typer.run(main)
