"""`python -m experiments.shipped` measures only the rows that new weights change."""

import shutil
from pathlib import Path

import pytest

from experiments import runs, shipped
from experiments.tables import markdown, rewrite

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = ["Method", "F1"]


@pytest.mark.parametrize(
    "name, assets, table, row",
    [
        ("yamaoka.survey", "yamaoka", "survey", "Our default, as shipped"),
        ("takamine.orders", "takamine", "orders_ja", "Our default"),
    ],
)
def test_only_the_shipped_row_is_measured_and_again_for_new_weights(
    name, assets, table, row, tmp_path, monkeypatch
):
    def measure():
        shipped.main([name], runs.Settings.tiny, FIXTURES / assets, tmp_path / "work")
        return len(list(tmp_path.glob("work/experiments/*/tiny/*.json")))

    results = measure()
    [saved] = tmp_path.glob(f"work/experiments/*/tiny/{table}.md")
    [line] = saved.read_text("utf-8").splitlines()[2:]
    assert f"| {row} |" in line
    assert measure() == results
    models = shutil.copytree(runs.MODELS, tmp_path / "models")
    (models / "ja" / "fin_clues.safetensors").write_bytes(b"other weights")
    monkeypatch.setattr(runs, "MODELS", models)
    assert measure() > results


def test_rewriting_some_rows_keeps_the_others_in_place(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"<!-- table: t -->\n{markdown(HEADER, [['Ours', 0.1], ['BERT', 0.2]])}\nText.\n")
    rewrite(page, "t", markdown(HEADER, [["Ours", 0.3]]), label_columns=1)
    assert (
        page.read_text() == f"<!-- table: t -->\n{markdown(HEADER, [['Ours', 0.3], ['BERT', 0.2]])}\nText.\n"
    )
