"""The manual's examples run, in order, as one session a page. What the weights find is not checked here."""

import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import srsly
from manual import PAGES, ROOT, blocks, examples, samples, write_inputs
from typer.main import get_command

import finspacy
from finspacy.cli import app, main

# The start of each example that cannot run here, and what it needs.
NOT_RUN = {
    "pip install": "a download",
    "scripts/demo": "pip",
    "scripts/test": "pip",
    "spacy project assets": "a download",
    "finspacy train fin_salience notes.csv --encoder": "a download and a GPU",
}
TOO_LONG = ("spacy project run", "python ")  # only their names are checked; other tests run their tiny forms
UNRUN = (*NOT_RUN, *TOO_LONG)
PROJECT = srsly.read_yaml(ROOT / "project.yml")


def runnable(page):
    return [(language, code) for language, code in examples(page) if not code.startswith(UNRUN)]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("inputs"))
    return folder


class LocalDataset:
    """Runs the stage without starting Ray, which test_ray.py does."""

    def __init__(self, table):
        self.table = table

    def map_batches(self, stage, fn_constructor_args, **_):
        return LocalDataset(stage(*fn_constructor_args)(self.table))

    def write_parquet(self, _):
        assert self.table["fin_analysis"].null_count == 0


@pytest.fixture
def session(page, inputs, nlp, tmp_path, monkeypatch):
    """A folder with the files that the page names, in which training takes one step."""
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "session"))
    code = "\n".join(code for _, code in runnable(page))
    train = finspacy.train
    monkeypatch.setattr(finspacy, "train", lambda *given, **named: train(*given, **named | {"steps": 1}))
    for folder in re.findall(r"--model (work/\S+)", code):  # a workflow's product
        Path(folder).mkdir(parents=True)
        nlp.to_disk(folder)
    if "import ray" in code:
        table = pytest.importorskip("pyarrow").table({"記事": samples("ja", "notes")})
        monkeypatch.setattr(pytest.importorskip("ray.data"), "read_parquet", lambda _: LocalDataset(table))
    if 'spacy.load("ja_ginza"' in code:
        pytest.importorskip("ja_ginza")


def print_or_raise(*values):
    """So that `on_error=print` hides no unread input."""
    if isinstance(values[0], Exception):
        raise values[0]
    print(*values)


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_examples_run(page, session, capsys):
    names = {"print": print_or_raise}
    for language, code in runnable(page):
        if language == "python":
            exec(code, names)
            continue
        program, *arguments = shlex.split(code, comments=True)
        assert program == "finspacy", f"run it, or list it in NOT_RUN: {code}"
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        printed = capsys.readouterr()
        assert not ending.value.code, f"{code}\n{printed.err}"
        if "-o" in arguments:
            assert Path(arguments[arguments.index("-o") + 1]).stat().st_size, code
        else:
            assert printed.out or printed.err, code


def commands(page):
    """Those of its shell blocks, and those quoted in its prose."""
    quoted = re.findall(r"`((?:spacy project run|python) [^`\n]+)`", (ROOT / page).read_text("utf-8"))
    lines = [code for language, code in examples(page) if language == "sh"]
    return [shlex.split(line, comments=True) for line in lines + quoted]


@pytest.mark.parametrize("page", PAGES)
def test_commands_name_what_exists(page):
    assert {language for language, _ in blocks(page)} <= {
        "python",
        "sh",
        "text",
        "csv",
        "json",
        "toml",
        "ini",
    }
    for words in commands(page):
        match words:
            case ["spacy", "project", "run", name, *options]:
                assert name in {*PROJECT["workflows"], *(command["name"] for command in PROJECT["commands"])}
                assert set(re.findall(r"--vars\.(\w+)", " ".join(options))) <= set(PROJECT["vars"]), words
            case ["python", "-m", module, *_]:
                assert find_spec(module), words
            case ["python", script, *_] | [script]:
                assert (ROOT / script).is_file(), words
            case ["pip", "install", *packages]:
                for extra in re.findall(r"\w+", "".join(re.findall(r"\[.*?\]", " ".join(packages)))):
                    assert f"\n{extra} =\n" in (ROOT / "setup.cfg").read_text("utf-8"), words
            case ["finspacy", name, *arguments]:
                get_command(app).commands[name].make_context(name, arguments)


def test_all_that_is_listed_as_not_run_is_in_the_manual():
    codes = [code for page in PAGES for _, code in examples(page)]
    assert [start for start in NOT_RUN if not any(code.startswith(start) for code in codes)] == []


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
