"""What makes the shipped weights more than their labels: recombination, distillation and calibration."""

import random
from itertools import islice
from pathlib import Path

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy
from finspacy.annotations import get_labels
from finspacy.training.calibration import calibrate
from finspacy.training.records import make_example
from recipes.distillation import distil
from recipes.recombination import Recombiner

FILINGS = Path(__file__).parents[1] / "fixtures" / "assets" / "labels" / "ja" / "filings.jsonl"


def record_of(*sentences):
    """Each sentence is (cause, effect), joined by により. A cause may hold による."""
    record = {"text": "", "sentences": [], "relations": []}
    for cause, effect in sentences:
        start = len(record["text"])
        for left, clue, right in [(cause, "により", effect), cause.partition("による")]:
            a, b, c = start + len(left), start + len(left + clue), start + len(left + clue + right)
            if clue:
                record["relations"].append({"cause": [start, a], "clue": [a, b], "effect": [b, c]})
        record["text"] += f"{cause}により{effect}。"
        record["sentences"].append([start, len(record["text"])])
    return record


CAUSES = st.sampled_from(["円高", "原料価格の高騰", "長雨による客数の減少", "増産による単価の下落"])
SENTENCES = st.lists(st.tuples(CAUSES, st.sampled_from(["減収", "利益が減った"])), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(SENTENCES, SENTENCES, st.sampled_from([0.5, 1]))
def test_a_recombined_record_is_labelled_as_if_it_were_written_so(own, others, share):
    random.seed(0)
    mixed = Recombiner([record_of(*others)])(record_of(*own), share)
    written = [tuple(sentence.split("により")) for sentence in mixed["text"].split("。")[:-1]]
    expected = record_of(*written)
    assert mixed["sentences"] == expected["sentences"]
    assert sorted(mixed["relations"], key=str) == sorted(expected["relations"], key=str)
    assert [effect for _, effect in written] == [effect for _, effect in own]
    assert share < 1 or {cause for cause, _ in written} <= {cause for cause, _ in others}


def test_a_student_reads_what_the_teacher_found(nlp, tmp_path):
    text = "円高の影響により、売上高は減少しました。先行きは不透明です。"
    srsly.write_jsonl(tmp_path / "texts.jsonl", [{"text": text}])
    distil("ja", tmp_path / "texts.jsonl", tmp_path / "distilled.jsonl")
    reader = spacy.registry.readers.get("finspacy.Corpus.v1")
    corpus = reader(str(FILINGS), mix={"filings": 0}, extra=str(tmp_path / "distilled.jsonl"))
    labels, found = get_labels(next(islice(corpus(nlp), 1)).reference), nlp(text)
    assert found._.fin.relations
    assert [row["cause"] for row in labels["relations"]] == [[0, 5]]
    for key in ("salience", "uncertainty"):
        assert labels[f"{key}_scores"] == pytest.approx(found.user_data[f"fin_{key}"])
    assert labels["polarity"] == pytest.approx(list(found._.fin.polarity.values()))


def test_calibration_brings_a_score_to_the_share_that_is_right():
    nlp = finspacy.load("ja", only=["fin_uncertainty"])
    text = "景気の先行きは不透明です。"
    assert nlp(text)._.fin.uncertainty > 0.9
    records = [{"text": text, "uncertain": [0] if i % 5 < 3 else []} for i in range(200)]
    calibrate(nlp.get_pipe("fin_uncertainty"), [make_example(nlp, record) for record in records])
    assert nlp(text)._.fin.uncertainty == pytest.approx(0.6, abs=0.03)
