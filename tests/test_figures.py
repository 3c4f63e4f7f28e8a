"""The `figures` workflow on a few short texts, rewriting a copy of the pages."""

import re
import runpy
import shlex
import shutil
import sys
import time
from functools import cache
from pathlib import Path

import pytest
import spacy
import srsly
from weasel.util import load_project_config

import finspacy
from benchmarks import timing
from finspacy.batch import analyser
from finspacy.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = ("README.md", "docs/accuracy.md", "docs/speed.md")
TABLE = re.compile(r"<!-- table: (\w+) -->\n((?:\|.*\n)*)")
FILING = "売上高は、円高の影響により減少しました。先行きは不透明です。"
NOTE = "説明会に参加した。円高で売上高が減少したため、通期は減益になると予想する。"
ENGLISH = "Sales fell because demand was weak. The outlook is uncertain."
spacy_once, ours_once = cache(spacy.load), cache(finspacy.load)


def span(text, quote):
    return [text.index(quote), text.index(quote) + len(quote)]


def labelled(text, cause, effect, clue):
    """Two sentences, with every kind of label."""
    cause, effect, clue = (span(text, quote) for quote in (cause, effect, clue))
    ends = [found.span() for found in re.finditer(r"[^ 。.][^。.]*[。.]", text)]
    return {
        "id": "1001",
        "split": "test",
        "text": text,
        "sentences": ends,
        "relations": [{"cause": cause, "effect": effect, "clue": clue}],
        "forecast": [],
        "uncertain": [1],
        "key_sentence": 1,
        "filing": "1001",
        "forecasts": [{"forecast": effect, "reason": cause, "evidence": [span(FILING, "円高の影響")]}],
    }


def write_corpus(work):
    filing = labelled(FILING, "円高の影響", "減少しました", "により")
    note = labelled(NOTE, "円高で売上高が減少した", "通期は減益になる", "ため")
    english = labelled(ENGLISH, "demand was weak", "Sales fell", "because")
    stances = {"客が増えて好調だ。": 1, "前年と変わらない。": 0, "客が減って厳しい。": -1}
    comments = [{"id": text, "text": text, "stance": stance} for text, stance in stances.items()]
    sets = {
        "ja": dict.fromkeys(("causal_ja_filings", "causal_ja_survey", "uncertainty_ja"), [filing])
        | dict.fromkeys(("key_sentences_ja", "notes_ja"), [note])
        | dict.fromkeys(("polarity_survey", "polarity_notes"), comments),
        "en": dict.fromkeys(("causal_en_beige_book", "written_notes"), [english])
        | {"polarity_notes": [{"text": ENGLISH, "stance": -1}]},
    }
    for lang, split in ((lang, split) for lang in sets for split in ("train", "dev", "test")):
        (folder := work / lang / "corpus" / split).mkdir(parents=True)
        for name, records in sets[lang].items():
            srsly.write_jsonl(folder / f"{name}.jsonl", records)


def run_here(option, target, *arguments):
    """As `python OPTION TARGET ARGUMENTS`, without paying for the imports again."""
    began, arguments = time.process_time(), list(map(str, arguments))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [target, *arguments])
        try:
            if option == "-c":
                exec(target, {})
            elif target == "finspacy":
                main(arguments)
            else:
                runpy.run_module(target, run_name="__main__")
        except SystemExit as stop:
            assert not stop.code
    return timing.Cost(*[time.process_time() - began] * 2)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Runs a command of project.yml in a folder with blank tables, and gives the pages' tables."""
    for page in PAGES:
        (tmp_path / page).parent.mkdir(exist_ok=True)
        blank = TABLE.sub(r"<!-- table: \1 -->\n", (ROOT / page).read_text("utf-8"))
        (tmp_path / page).write_text(blank, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy, "load", lambda name, exclude: spacy_once(name, exclude=tuple(exclude)))
    for module in (analyser, finspacy):
        monkeypatch.setattr(module, "load", lambda name, only=None: ours_once(name))
    config = load_project_config(ROOT, overrides={"vars.tanshin": "tanshin.jsonl"})
    scripts = {command["name"]: command["script"] for command in config["commands"]}

    def run(name):
        assert name in config["workflows"]["figures"]
        for line in scripts[name]:
            run_here(*shlex.split(line)[1:], "--pages", tmp_path)
        return [dict(TABLE.findall((tmp_path / page).read_text("utf-8"))) for page in PAGES]

    return run


def test_accuracy_figures(project, capsys):
    write_corpus(Path("work"))
    Path("assets/corpora/financial_phrasebank").mkdir(parents=True)
    Path("assets/corpora/financial_phrasebank/Sentences_50Agree.txt").write_text(
        "Profit rose sharply .@positive\nThe firm is in Oulu .@neutral\nProfit fell sharply .@negative\n"
    )
    readme, tables, _ = project("accuracy_figures")
    assert all(tables.values()) and readme["accuracy"] and not readme["speed"]
    assert "| `pair_f1` | 1.000 | 1.000 | not measured |" in tables["causes"]
    assert "There is no tanshin.jsonl" in capsys.readouterr().err
    assert "0.000, the first sentence; 1.000, the longest" in tables["japanese"]
    assert "1.000, the EPU words" in tables["japanese"]
    assert "1.000, n-grams of 3 comments" in tables["japanese"]
    assert "| `evidence_given_reason` | 1.000 | 1.000, BM25 |" in tables["japanese"]
    assert re.search(r"A relation.*\| [01]\.\d\d → 1\.00 \(2\) \|", tables["calibration"])
    assert "| `uncertainty_auc` | not measured |" in tables["english"]
    assert "(Malo and others) | `polarity_accuracy` | not measured | 1.000 (2) |" in tables["real"]


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_speed_figures(project, monkeypatch):
    corpora = Path("assets/corpora")
    shutil.copytree(ROOT / "tests/fixtures/assets/corpora/economy_watchers", corpora / "economy_watchers")
    for folder, text in (("tdnet_qualitative_html/data/raw/HTML", FILING), ("beige_book/txt/2020", ENGLISH)):
        (corpora / folder).mkdir(parents=True)
        (corpora / folder / "one.txt").write_text(text, "utf-8")
    for name in ("NOTE_COUNT", "ROUNDS", "STARTS"):
        monkeypatch.setattr(timing, name, 1)
    monkeypatch.setattr(timing, "python", run_here)
    monkeypatch.setattr(timing, "STORE_SIZES", (5,))
    readme, _, tables = project("speed_figures")
    del tables["release"]  # it has a command of its own, as it needs the git history
    assert all(tables.values()) and not readme["accuracy"]
    assert re.findall(r"[\d.]+×", readme["speed"]) == re.findall(r"[\d.]+×", tables["ginza"]) != []
    for name in finspacy.loading.DEFAULT_PIPES:
        assert re.search(
            rf"`{name}` \| [\d.]+ \| [\d,]+ \| `\w+` \| [\d.]+ \| [\d,]+ \|", tables["components"]
        )
    for name in COMMANDS.keys() - {"train", "reanalyze"}:
        assert re.search(rf"`{name}` \|[^|]+\|(?:[^|]+\| [\d.]+ \| [\d.]+ \|){{2}}\n", tables["commands"])
    with finspacy.EvidenceStore("work/stores/5.db") as kept:
        assert all(document["id"].isdigit() for document in kept.documents())


@pytest.mark.parametrize("page", PAGES[1:])
def test_no_figure_stands_outside_a_rewritten_table(page):
    prose = TABLE.sub("", (ROOT / page).read_text("utf-8")).partition("## The measures")[0]
    assert not re.findall(r".*(?:(?<![A-Za-z\d])\d|[%×±]).*", prose)
