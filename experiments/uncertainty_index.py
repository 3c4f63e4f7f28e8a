"""The index of the Economy Watchers Survey and of the Beige Book, against the published EPU indices.

    python experiments/uncertainty_index.py [--lang ja] [--sample 0.03 --images work/index]

Prints the table of docs/uncertainty-index.md, and draws its plots. Every variant is printed.
"""

import argparse
import io
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import finspacy
from finspacy import batch
from finspacy.documents import Document
from finspacy.epu.published import correlation, read_series
from finspacy.epu.result import Index
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from recipes.corpora.sources import beige_book, survey

ROOT = Path(__file__).parent.parent
METHODS = [("model", "economic"), ("model", "policy"), ("keyword", "economic"), ("keyword", "policy")]


@dataclass(frozen=True)
class Corpus:
    name: str
    published: str
    years: tuple[str, str]  # of the baseline's correlation
    baseline: str
    sources: tuple[str, ...]  # the column to standardise by, or "" to pool


CORPORA = {
    "ja": Corpus(
        "Survey",
        "japan_epu/data/Japan_Policy_Uncertainty_Data.xlsx",
        ("2001", "2025"),
        "share of comments with 不透明, 不確実, 不確定 or 不安",
        ("",),
    ),
    # Each Reserve Bank writes its own report, as each newspaper does in the published index.
    "en": Corpus(
        "Beige Book",
        "epu_index/US_Policy_Uncertainty_Data.xlsx",
        ("1985", "2020"),
        'share of sentences with "uncertain"',
        ("district", ""),
    ),
}


def documents(lang: str, assets: Path, share: float) -> Iterator[Document]:
    chance = random.Random(0)
    for record in survey(assets) if lang == "ja" else beige_book(assets):
        if len(record["text"].strip()) > 1 and chance.random() < share:  # a dash stands for no comment
            meta = {"district": record["id"][8:]} if lang == "en" else {}
            yield Document(record["text"], record["id"], published=record["published"], meta=meta)


def baseline(lang: str, texts: list[Document]) -> dict[str, float]:
    found: dict[str, list[bool]] = defaultdict(list)
    for document in texts:
        month, text = found[str(document.published)[:7]], document.text
        if lang == "ja":
            month.append(bool(re.search("不透明|不確実|不確定|不安", text)))
        else:
            month += ["uncertain" in text[a:b].lower() for a, b in sentence_bounds(text, rules_for(lang))]
    return {month: fmean(hits) for month, hits in found.items()}


def print_row(corpus: Corpus, variant: str, rows: list[dict]) -> None:
    within = [row for row in rows if corpus.years[0] <= row["period"][:4] <= corpus.years[1]]
    cells = [f"{'-' if r is None else f'{r:.3f}'} ({n})" for r, n in map(correlation, (within, rows))]
    print(f"| {corpus.name} | {variant} | {' | '.join(cells)} |", flush=True)


def save_plot(index: Index, path: Path) -> None:
    index.write("html", page := io.BytesIO())
    path.write_bytes(b"<svg" + page.getvalue().partition(b"<svg")[2].partition(b"</svg>")[0] + b"</svg>\n")


def run(lang: str, options: argparse.Namespace, analysed: Path) -> None:
    corpus = CORPORA[lang]
    table = options.assets / "corpora" / corpus.published
    texts = list(documents(lang, options.assets, options.sample))
    if not texts:
        sys.exit(f"no {corpus.name} under {options.assets}; run `spacy project assets`, then `unpack`")
    published = read_series(table, None, "month")
    rows = [
        {"period": m, "index": x, "published": published.get(m)} for m, x in baseline(lang, texts).items()
    ]
    print_row(corpus, f"baseline: {corpus.baseline}", rows)

    skipped: list[Exception] = []
    started = time.perf_counter()
    with analysed.open("wb") as stream:
        only = ["fin_sentencizer", "fin_uncertainty"]
        lines = batch.analyze(texts, lang, only, options.processes, skipped.append)
        finspacy.write(lines, "analysis", "jsonl", stream)
    size = f"{len(texts):,} documents, {sum(len(text.text) for text in texts):,} characters"
    print(f"{size}, {len(skipped)} skipped, in {time.perf_counter() - started:.0f} s", file=sys.stderr)

    for method, scope in METHODS:
        for source in corpus.sources:
            index = finspacy.index(
                analysed if method == "model" else texts,
                lang,
                method=method,
                scope=scope,
                source=source,
                compare=table,
                keep_duplicates=True,  # the same words from two respondents are two answers
                on_error=skipped.append,
            )
            pooling = f", by {source}" if source else ", pooled" if len(corpus.sources) > 1 else ""
            print_row(corpus, f"{method}, {scope}{pooling}", index.rows)
            if (method, scope, source) == (*METHODS[0], corpus.sources[0]):
                save_plot(index, options.images / f"index-{lang}.svg")
                print(*index.notes, "Peaks:", *(p.period for p in index.series[0].peaks), file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lang", choices=CORPORA, help="by default both")
    parser.add_argument("--sample", type=float, default=1, help="the share of documents to use")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--assets", type=Path, default=ROOT / "assets")
    parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
    options = parser.parse_args()
    options.images.mkdir(parents=True, exist_ok=True)
    print("| Text | Index | r, 2001-2025 or 1985-2020 (months) | r, all shared months |")
    print("| --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        for lang in [options.lang] if options.lang else CORPORA:
            run(lang, options, Path(folder, "analysed.jsonl"))


if __name__ == "__main__":
    main()
