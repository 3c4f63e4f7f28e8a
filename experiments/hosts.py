"""fin_causal's pair_f1 inside each kind of host pipeline, on the test splits.

python experiments/hosts.py LABELS.jsonl...
"""

import sys
from pathlib import Path

import spacy

import finspacy
from finspacy.training.evaluation import score_records
from finspacy.training.sources import read_records

hosts = {
    "finspacy.load": finspacy.load("ja"),
    "spacy.blank": finspacy.add_pipes(spacy.blank("ja")),
    "ja_ginza": finspacy.add_pipes(spacy.load("ja_ginza")),
}
for path in map(Path, sys.argv[1:]):
    records = [record for record in read_records(path) if record["split"] == "test"]
    print(path.stem, {name: round(score_records(nlp, records)["pair_f1"], 3) for name, nlp in hosts.items()})
