"""docs/api.md names everything public, and gives the components' true defaults."""

import configparser
import dataclasses
import inspect
import re
from pathlib import Path

import pytest
from spacy.language import Language

import finspacy
from finspacy import annotations, extend, readers
from finspacy.epu.result import Index, Series
from finspacy.evidence.chains import Link
from finspacy.training.own.report import Report

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/api.md").read_text("utf-8")
RESULTS = [getattr(annotations, name) for name in ("Sentence", "Relation", "Forecast", "Fact", "Driver")]


def missing(names, page=PAGE):
    quoted = " ".join(re.findall(r"`([^`\n]+)`", page))
    return [name for name in names if not re.search(rf"\b{re.escape(name)}\b", quoted)]


def entry_points():
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg", "utf-8")
    groups = setup["options.entry_points"].items()
    return {group: re.findall(r"(\S+) =", names) for group, names in groups if group.startswith("spacy_")}


@pytest.mark.parametrize("name", finspacy.__all__)
def test_top_level_names_and_their_arguments(name):
    named = getattr(finspacy, name)
    arguments = [] if name == "FinspacyError" else inspect.signature(named).parameters
    assert missing([name, *arguments]) == []


def test_fields_and_registered_names():
    classes = [*RESULTS, Link, Index, Series, Report]
    assert missing(field.name for each in classes for field in dataclasses.fields(each)) == []
    assert missing(name for name in vars(annotations.Fin) if not name.startswith("_")) == []
    assert missing(name for names in entry_points().values() for name in names) == []
    assert missing(readers.__all__) == []
    assert missing(extend.__all__, (ROOT / "docs/extending.md").read_text("utf-8")) == []


def test_settings_and_their_defaults(nlp):
    documented = set(re.findall(r"^\| `(fin_\w+)` \| `(\w+)` \| (\S+) \|", PAGE, re.MULTILINE))
    assert documented == {
        (factory, setting, str(default))
        for factory in entry_points()["spacy_factories"]
        for setting, default in (Language.get_factory_meta(factory).default_config or {}).items()
        if setting not in ("model", "pretrained", "scorer")
    }
