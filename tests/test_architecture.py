"""The direction of imports, the entry points, and what importing finspacy does to its host."""

import ast
import configparser
import graphlib
import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import catalogue
import spacy

import finspacy.factories

ROOT = Path(__file__).parent.parent
# A part may import those of its own line or below.
LAYERS = [
    "__main__ cli extend factories architectures ray_data __init__",
    "batch reports epu training",
    "readers pipeline",
    "evidence",
    "ml loading scorers",
    "lang annotations documents metadata errors startup",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}


def imports_between_parts():
    """Also those inside functions."""
    for path in (ROOT / "finspacy").rglob("*.py"):
        part = path.relative_to(ROOT / "finspacy").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, *rest in ((prefix + name.name).split(".") for name in node.names):
                    assert package not in ("recipes", "experiments", "benchmarks"), path
                    if package == "finspacy" and rest and rest[0] in DEPTH and rest[0] != part:
                        yield part, rest[0], path.relative_to(ROOT).as_posix()


def test_imports_point_one_way():
    imports = list(imports_between_parts())
    assert [(path, other) for part, other, path in imports if DEPTH[other] < DEPTH[part]] == []
    order = graphlib.TopologicalSorter()
    for part, other, _ in imports:
        order.add(part, other)
    order.prepare()  # raises on a cycle


def test_every_registered_name_has_an_entry_point():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    declared = {
        (group.removeprefix("spacy_"), name): importlib.metadata.EntryPoint(name, target, group).load()
        for group, lines in setup["options.entry_points"].items()
        if group.startswith("spacy_")
        for name, target in (line.split(" = ") for line in lines.strip().splitlines())
    }
    registered = {
        (key[-2].removeprefix("internal_"), key[-1]): function
        for key, function in catalogue.REGISTRY.items()
        if key[-1].startswith(("fin_", "finspacy."))
    }
    assert declared == registered
    assert spacy.registry.architectures.get("finspacy.Causal.v1") is finspacy.architectures.make_causal_model


def test_finspacy_sets_no_environment_variable_and_no_fork_hook():
    script = """
import os, sys, spacy, torch
hooks, register = [], os.register_at_fork
os.register_at_fork = lambda **kw: hooks.append(sys._getframe(1).f_globals["__name__"]) or register(**kw)
before = dict(os.environ)
import finspacy
nlp = finspacy.load("en", only=["fin_uncertainty"])
assert dict(os.environ) == before and not [name for name in hooks if "finspacy" in name]
# The host has used torch's threads, which a forked worker does not inherit.
torch.set_num_threads(2)
(torch.ones(1000, 1000) @ torch.ones(1000, 1000)).exp().sum()
assert len(list(nlp.pipe(["The outlook is unclear."] * 4, n_process=2, batch_size=1))) == 4
assert torch.get_num_threads() == 2
"""
    host = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    subprocess.run([sys.executable, "-c", script], check=True, env=host, timeout=120)
