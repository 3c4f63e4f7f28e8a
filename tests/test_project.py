"""The training workflow, and what it ships."""

import filecmp
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import safetensors.torch

import finspacy
from recipes.shipping import package

ROOT = Path(__file__).parent.parent


def copy_of(names, folder):
    for name in names:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def test_smoke_workflow(tmp_path):
    copy_of(["project.yml", "configs", "recipes", "tests/fixtures"], tmp_path)
    subprocess.run([sys.executable, "-m", "spacy", "project", "run", "smoke", tmp_path], check=True)
    work = tmp_path / "work" / "smoke"
    assert "pair_f1" in json.loads((work / "ja" / "metrics.json").read_text())["filings"]
    shipped = {path.name for path in (ROOT / "finspacy" / "models" / "ja").glob("*.safetensors")}
    assert {path.name for path in (work / "models" / "ja").iterdir()} == shipped
    assert len(finspacy.load(work / "ja" / "pipeline")("増収。減益。")._.fin.key_sentences(2)) == 2


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    copy_of(["finspacy", "setup.cfg", "pyproject.toml", "README.md", "LICENSE"], tmp_path)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", tmp_path], check=True)
    files = [path for path in (ROOT / "finspacy").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {path.relative_to(ROOT).as_posix() for path in files} <= set(wheel.namelist())
        notices = [name for name in wheel.namelist() if ".dist-info/" in name and name.endswith("NOTICE.txt")]
        assert b"https://creativecommons.org/licenses/by/4.0/" in wheel.read(notices[0])
        assert not [name for name in wheel.namelist() if not name.startswith(("finspacy/", "finspacy-"))]


@pytest.mark.parametrize("lang", ["ja", "en"])
def test_shipped_weights_are_small(lang):
    assert (
        0 < sum(path.stat().st_size for path in (ROOT / "finspacy" / "models" / lang).iterdir()) <= 15_000_000
    )


def test_worse_weights_do_not_replace_better_ones(tmp_path):
    shipped = ROOT / "finspacy" / "models" / "ja"
    models, worse = (shutil.copytree(shipped, tmp_path / name) for name in ("models", "worse"))
    causal = safetensors.torch.load_file(worse / "fin_causal.safetensors")
    safetensors.torch.save_file({name: t * 0 for name, t in causal.items()}, worse / "fin_causal.safetensors")
    dev = ROOT / "tests" / "fixtures" / "assets" / "labels" / "ja"
    with pytest.raises(finspacy.FinspacyError, match="left as it is"):
        package("ja", worse, dev, models)
    assert filecmp.cmp(models / "fin_causal.safetensors", shipped / "fin_causal.safetensors", shallow=False)
    package("ja", worse, dev, models, if_worse="replace")
    assert filecmp.cmp(models / "fin_causal.safetensors", worse / "fin_causal.safetensors", shallow=False)
