import runpy
import shlex
import sys
from pathlib import Path

import pytest
from weasel.util import load_project_config

import finspacy


@pytest.fixture(scope="session")
def nlp():
    return finspacy.load("ja")


@pytest.fixture(scope="session")
def nlp_en():
    return finspacy.load("en")


@pytest.fixture
def run_experiment(tmp_path, monkeypatch):
    """Runs the tiny form of a command of project.yml, and gives its tables. A second run must only resume."""

    def once(name, assets, options):
        overrides = {"vars.settings": "tiny", "vars.assets": str(assets), "vars.work": str(tmp_path)}
        commands = load_project_config(Path(__file__).parent.parent, overrides=overrides)["commands"]
        [line] = next(command["script"] for command in commands if command["name"] == name)
        monkeypatch.setattr(sys, "argv", [*shlex.split(line)[2:], *options])
        with pytest.raises(SystemExit, match="^0$"):
            runpy.run_module(sys.argv[0], run_name="__main__")
        [folder] = tmp_path.glob("experiments/*/tiny")
        tables = {path.stem: path.read_text("utf-8").splitlines()[2:] for path in folder.glob("*.md")}
        return tables, {path: path.stat().st_mtime_ns for path in folder.glob("*.json")}

    def run(name, assets, *options, resume_from=None):
        tables, results = once(name, assets, options)
        assert results and once(name, resume_from or assets, options) == (tables, results)
        return {name: [line[2:-2].split(" | ") for line in lines] for name, lines in tables.items()}

    return run
