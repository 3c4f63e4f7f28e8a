"""Real filings, which are not part of the repository."""

import tarfile
from pathlib import Path

import pytest

from finspacy.readers import read

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "data"


def documents_of(name, folder, **options):
    if not (archive := SAMPLES / f"{name}.tar.xz").exists():
        pytest.skip("needs the samples in ../shared/data")
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return list(read(folder, **options))


def test_every_sentence_of_the_earnings_pdfs(tmp_path):
    documents = documents_of("pdf_tanshin", tmp_path)
    assert [(each.company, each.published, each.text.count("。")) for each in documents] == [
        ("4425", "2023-05-15", 61),
        ("4425", "2026-02-13", 54),
    ]
    for document in documents:
        assert "(4425)" not in document.text and "……" not in document.text
        assert all(block.endswith("。") for block in document.text.split("\n\n") if "。" in block)


def test_tdnet_zips_state_their_company_and_date(tmp_path):
    documents = documents_of("tdnet_xbrl_zip_a", tmp_path)
    assert len(documents) == 8
    assert all(each.company and each.name and each.published and each.kind for each in documents)


def test_sec_reports(tmp_path):
    assert [(each.company, each.published, each.kind) for each in documents_of("sec_10k_10q", tmp_path)] == [
        ("AAPL", "2024-11-01", "10-K"),
        ("AAPL", "2023-08-03", "10-Q"),
    ]
