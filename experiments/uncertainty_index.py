"""The index of the Economy Watchers Survey and of the Beige Book: its topics, and two checks of it.

    python -m experiments.uncertainty_index [--lang ja] [--per-month 0]

Rewrites the tables and plots of docs/uncertainty-index.md.
"""

import argparse
import io
import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import correlation, fmean
from tempfile import TemporaryDirectory
from typing import Any

import finspacy
from experiments.tables import DOCS, Rows, markdown, rewrite
from finspacy.documents import Document
from finspacy.epu.published import read_series
from finspacy.epu.result import Index
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.reports.wording import wording_for
from recipes.corpora.sources import beige_book, survey

Monthly = dict[str, float]

METHODS = [("model", "economic"), ("model", "policy"), ("keyword", "economic"), ("keyword", "policy")]
HORIZON = 3  # months, about as far as the survey asks its respondents to look
PANDEMIC = ("2020", "2021", "2022")
PEAKS = 3
PLOT_WIDTH, PLOT_HEIGHT, PLOT_MARGIN = 960, 370, 50


@dataclass(frozen=True)
class Corpus:
    published: str
    years: tuple[str, str]  # of the correlation with it
    baseline: str
    source: str  # the column to standardise by, or "" to pool


CORPORA = {
    "ja": Corpus(
        "japan_epu/data/Japan_Policy_Uncertainty_Data.xlsx",
        ("2001", "2025"),
        "Share of comments with 不透明, 不確実, 不確定 or 不安",
        "",
    ),
    # Each Reserve Bank writes its own report, as each newspaper does in the published index.
    "en": Corpus(
        "epu_index/US_Policy_Uncertainty_Data.xlsx",
        ("1985", "2020"),
        'Share of sentences with "uncertain"',
        "district",
    ),
}


def outlook_comments(assets: Path, per_month: int) -> list[Document]:
    months = defaultdict(list)
    for record in survey(assets):
        if record["id"].startswith("future") and len(record["text"].strip()) > 1:  # a dash is no comment
            months[record["published"]].append(
                Document(record["text"], record["id"], published=record["published"])
            )
    draw = random.Random(0)
    return [d for own in months.values() for d in draw.sample(own, min(per_month or len(own), len(own)))]


def district_reports(assets: Path) -> list[Document]:
    first, last = CORPORA["en"].years
    return [
        Document(
            record["text"], record["id"], published=record["published"], meta={"district": record["id"][8:]}
        )
        for record in beige_book(assets)
        if first <= record["published"][:4] <= last
    ]


def diffusion_index(assets: Path) -> Monthly:
    """Of current conditions, from 0 to 100, as the Cabinet Office computes it before seasonal adjustment."""
    judgements = defaultdict(list)
    for record in survey(assets):
        if record["id"].startswith("current") and record["stance"] is not None:
            judgements[record["published"][:7]].append(50 + 25 * record["stance"])
    return {month: fmean(values) for month, values in judgements.items()}


def word_share(lang: str, documents: list[Document]) -> Monthly:
    found: dict[str, list[bool]] = defaultdict(list)
    for document in documents:
        month, text = found[str(document.published)[:7]], document.text
        if lang == "ja":
            month.append(bool(re.search("不透明|不確実|不確定|不安", text)))
        else:
            month += ["uncertain" in text[a:b].lower() for a, b in sentence_bounds(text, rules_for(lang))]
    return {month: fmean(hits) for month, hits in found.items()}


def months_after(month: str, count: int) -> str:
    year, number = divmod(12 * int(month[:4]) + int(month[5:]) - 1 + count, 12)
    return f"{year}-{number + 1:02}"


def pearson(series: Monthly, other: Monthly) -> float:
    shared = sorted(series.keys() & other.keys())
    return correlation([series[month] for month in shared], [other[month] for month in shared])


def outcome_rows(variants: dict[str, Monthly], diffusion: Monthly) -> Rows:
    """Each series against the size of the diffusion index's next move, up or down."""
    moves = {
        month: abs(diffusion[later] - value)
        for month, value in diffusion.items()
        if (later := months_after(month, HORIZON)) in diffusion and month[:4] >= CORPORA["ja"].years[0]
    }
    calm = {month: move for month, move in moves.items() if month[:4] not in PANDEMIC}
    last_move = {months_after(month, HORIZON): move for month, move in moves.items()}
    for name, series in (variants | {"The size of the last three months' move": last_move}).items():
        yield name, f"{pearson(series, moves):.2f}", f"{pearson(series, calm):.2f}"


def topic_rows(index: Index) -> Rows:
    for series in index.series:
        rates = {row["period"]: row["rate"] for row in series.rows}
        peaks = (f"{peak.period} ({rates[peak.period]:.1%})" for peak in series.peaks)
        yield f"`{series.group}`", ", ".join(peaks) or "none"


def save_plots(index: Index, titles: list[str], path: Path) -> None:
    """The page's plots as one picture, two abreast if there are several."""
    index.write("html", page := io.BytesIO())
    plots = re.findall(r'<svg class="plot".*?</svg>(?=\s*</figure>)', page.getvalue().decode(), re.DOTALL)
    abreast = min(len(plots), 2)
    width, height = PLOT_WIDTH // abreast, PLOT_HEIGHT * -(-len(plots) // abreast)
    parts = [f'<rect width="{PLOT_WIDTH}" height="{height}" fill="#fff"/>']
    for number, (title, plot) in enumerate(zip(titles, plots, strict=True)):
        x, y = PLOT_MARGIN + width * (number % abreast), PLOT_HEIGHT * (number // abreast)
        parts.append(f'<text x="{x}" y="{y + 20}" font-family="sans-serif" font-weight="700">{title}</text>')
        parts.append(
            plot.replace('width="100%"', f'x="{x}" y="{y + 26}" width="{width - PLOT_MARGIN - 16}"', 1)
        )
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {PLOT_WIDTH} {height}">'
    path.write_text("\n".join([opening, *parts, "</svg>\n"]), encoding="utf-8")


def run(lang: str, options: argparse.Namespace, analysed: Path) -> None:
    corpus, assets, images = CORPORA[lang], options.assets, options.docs / "images"
    documents = outlook_comments(assets, options.per_month) if lang == "ja" else district_reports(assets)
    if not documents:
        sys.exit(f"no corpus for {lang} under {assets}; run `spacy project assets`, then `unpack`")
    skipped: list[Exception] = []
    with analysed.open("wb") as stream:
        only = ["fin_sentencizer", "fin_uncertainty"]
        lines = finspacy.analyze(documents, lang, only, options.processes, skipped.append)
        finspacy.write(lines, "analysis", "jsonl", stream)
    print(f"{len(documents):,} documents, {len(skipped)} skipped", file=sys.stderr)

    def index_of(method: str, **choices: Any) -> Index:
        inputs = analysed if method == "model" else documents
        # The same words from two respondents are two answers.
        fixed: dict[str, Any] = {"source": corpus.source, "keep_duplicates": True, "on_error": skipped.append}
        return finspacy.index(inputs, lang, method=method, peaks=PEAKS, **fixed, **choices)

    def publish(name: str, header: list[str], rows: Rows) -> None:
        print(table := markdown(header, rows), flush=True)
        rewrite(options.docs / "uncertainty-index.md", name, table)

    table = assets / "corpora" / corpus.published
    variants = {corpus.baseline: word_share(lang, documents)}
    for method, scope in METHODS:
        index = index_of(method, scope=scope, compare=table)
        variants[f"`{method}`, `{scope}`"] = {
            r["period"]: r["index"] for r in index.rows if r["index"] is not None
        }
        if (method, scope) == METHODS[0]:
            title = "The model's index (blue), and the published one at the same mean (orange)"
            save_plots(index, [title], images / f"index-{lang}.svg")
    first, last = corpus.years
    published = {m: value for m, value in read_series(table, None, "month").items() if first <= m[:4] <= last}
    rows = ((name, f"{pearson(series, published):.2f}") for name, series in variants.items())
    publish(f"published-{lang}", ["Survey" if lang == "ja" else "Beige Book", f"r, {first}–{last}"], rows)
    if lang == "ja":
        rows = outcome_rows(variants | {"The published index": published}, diffusion_index(assets))
        publish("outcomes", ["Series", "r, all months", "r, without 2020–2022"], rows)
        topics = index_of("model", by="topic")
        sample = f"{options.per_month or 'all the'} comments a month"
        publish("topics", ["Topic", f"Highest peaks and their `rate`, in {sample}"], topic_rows(topics))
        save_plots(topics, [wording_for("en").name(s.group) for s in topics.series], images / "topics.svg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lang", choices=CORPORA, help="by default both")
    parser.add_argument("--per-month", type=int, default=400, help="outlook comments to draw; 0 takes all")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--assets", type=Path, default=DOCS.parent / "assets")
    parser.add_argument("--docs", type=Path, default=DOCS)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for lang in [options.lang] if options.lang else CORPORA:
            run(lang, options, Path(folder, "analysed.jsonl"))


if __name__ == "__main__":
    main()
