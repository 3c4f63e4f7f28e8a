"""Whole securities reports, 10-Ks and 10-Qs, as lists of paragraphs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import srsly

from recipes.corpora.paragraphs import paragraphs_of

# SEC filings are split by company. Other companies of their repository are not used.
SEC_COMPANIES = {
    "train": "AA ABT ADBE AI AMC BA BMY CMCSA CSCO CVX DIS F GE GME GOOG HON JCI JNJ KHC "
    "MARA MDT MMM MRK ORCL PEP PLTR RTX SJM T TMO TSLA UNH V VZ WBA XOM",
    "dev": "AMD GD PG",
    "test": "AAPL CAT HD KO MCD NKE TXN UPS",
}
SEC_SPLITS = {ticker: split for split, tickers in SEC_COMPANIES.items() for ticker in tickers.split()}


@dataclass
class Report:
    id: str
    source: str
    split: str
    files: list[Path]

    @cached_property
    def paragraphs(self) -> list[str]:
        return paragraphs_of(self.files)

    def passage(self, first: int, stop: int) -> str:
        return "\n\n".join(self.paragraphs[first:stop])


def edinet_reports(assets: Path) -> list[Report]:
    """The review of the business (事業の状況) in each report that has been downloaded."""
    corpus = assets / "corpora" / "edinet_reports"
    rows = srsly.read_jsonl(assets / "labels" / "reports" / "ja.jsonl") if corpus.exists() else ()
    return [
        Report(row["id"], corpus.name, row["split"], sorted((corpus / row["folder"]).glob("0102*.html")))
        for row in rows
    ]


def sec_reports(assets: Path) -> list[Report]:
    reports = []
    for path in sorted(assets.glob("corpora/sec_reports/10-[KQ]/*/*/primary-document.html")):
        ticker, accession = path.parts[-3:-1]
        if ticker in SEC_SPLITS:
            reports.append(Report(f"{ticker}-{accession}", "sec_reports", SEC_SPLITS[ticker], [path]))
    return reports


REPORTS = {"ja": edinet_reports, "en": sec_reports}
