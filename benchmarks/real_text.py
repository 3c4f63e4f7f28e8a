"""Scores on text that people wrote for their own readers, none of which was trained on."""

from collections.abc import Callable
from typing import NamedTuple

import srsly
from sklearn.metrics import f1_score
from spacy.language import Language

from benchmarks.figures import ACCURACY, NOT_MEASURED, README, Figures
from benchmarks.splits import Polarities, answered, phrasebank
from finspacy.annotations import Record
from finspacy.readers import read_rows
from finspacy.scorers import Scores, score_causal, score_forecasts, score_salience
from finspacy.training.records import read_records


def market_notes(figures: Figures, split: str) -> list[Record]:
    """They cannot be distributed, and lie in the folder of the labelled 決算短信."""
    path = figures.tanshin.with_name("market_notes_ja.jsonl")
    return [record for record in read_records(path) if record["split"] == split] if path.exists() else []


def analysts_causes(figures: Figures, split: str) -> list[Record]:
    """FCR's relations of every type. Where a side has several spans, they are joined."""

    def joined(spans: list[list[int]]) -> list[int]:
        return [min(start for start, _ in spans), max(end for _, end in spans)]

    path = figures.assets / f"corpora/fcr_analyst/data/raw/event_dataset_{split}.json"
    return [
        {
            "text": row["info"],
            "relations": [
                {"cause": joined(label["reason"]), "effect": joined(label["result"])}
                for label in row["labelData"]
                if label["reason"] and label["result"]
            ],
        }
        for row in (srsly.read_json(path) if path.exists() else ())
    ]


def numerical_claims(figures: Figures, split: str) -> list[Record]:
    """NumClaim's sentences of analysts' reports. It has no dev split, so its training split serves as one."""
    name = "train" if split == "dev" else split
    sheets = figures.assets.glob(f"corpora/numclaim/data/{name}/gold_arpts_numclaim-*.xlsx")
    return [row for sheet in sheets for _, row in read_rows(sheet)]


def score_notes(nlp: Language, records: list[Record]) -> Scores:
    examples = answered(nlp, records)
    return score_causal(examples) | score_salience(examples) | score_forecasts(examples)


def score_claims(nlp: Language, records: list[Record]) -> Scores:
    found = [bool(doc._.fin.forecasts) for doc in nlp.pipe(record["text"] for record in records)]
    return {"forecast_sentence_f1": f1_score([float(record["label"]) == 1 for record in records], found)}


class RealSet(NamedTuple):
    lang: str
    title: str
    labelled_by: str
    read: Callable[[Figures, str], list[Record]]
    score: Callable[[Language, list[Record]], Scores]
    measures: dict[str, str]  # each with its name in plain words


SETS = (
    RealSet(
        "ja",
        "Japanese stock notes and market commentary, by the writers of Kabutan, FISCO and Minkabu",
        "a language model",
        market_notes,
        score_notes,
        {
            "pair_f1": "cause-effect pairs, F1",
            "key_sentence_accuracy": "the key sentence comes first",
            "forecast_sentence_f1": "sentences with a forecast, F1",
            "reason_f1": "a forecast's reason, F1",
            "polarity_accuracy": "the right side, good or bad",
        },
    ),
    RealSet(
        "en",
        "English equity research, by analysts (FCR)",
        "people (Yang and others)",
        analysts_causes,
        lambda nlp, records: score_causal(answered(nlp, records)),
        {"pair_f1": "cause-effect pairs, F1"},
    ),
    RealSet(
        "en",
        "English equity research, by analysts (NumClaim)",
        "people (Shah and others)",
        numerical_claims,
        score_claims,
        {"forecast_sentence_f1": "sentences with a forecast, F1"},
    ),
    RealSet(
        "en",
        "English company news (Financial PhraseBank)",
        "people (Malo and others)",
        lambda figures, split: phrasebank(figures) if split == "test" else [],
        lambda nlp, records: score_salience(Polarities.found_by(nlp, records)),
        {"polarity_accuracy": "the right side, good or bad"},
    ),
)


def measure_real_text(figures: Figures, pipelines: dict[str, Language]) -> None:
    full, headline = [], []
    for real in SETS:
        splits = [real.read(figures, split) for split in ("dev", "test")]
        scores = [real.score(pipelines[real.lang], records) if records else {} for records in splits]
        for i, (measure, plain_name) in enumerate(real.measures.items()):
            about = ["", ""] if i else [real.title, real.labelled_by]
            cells = [
                f"{some[measure]:.3f} ({len(records):,})" if some.get(measure) is not None else NOT_MEASURED
                for some, records in zip(scores, splits, strict=True)
            ]
            full.append([*about, f"`{measure}`", *cells])
            headline.append([*about, plain_name, cells[1]])
    figures.publish(ACCURACY, "real", ("Text", "Labelled by", "Measure", "Dev", "Test"), full)
    figures.publish(README, "accuracy", ("Text", "Labelled by", "Task", "Test score (texts)"), headline)
