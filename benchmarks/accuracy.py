"""Scores the shipped weights on the test splits, and rewrites docs/accuracy.md and the README's scores."""

from collections.abc import Iterator, Sized
from itertools import chain

import spacy
from sklearn.metrics import roc_auc_score
from spacy.language import Language
from spacy.training import Example

import finspacy
from benchmarks import baselines, calibration, splits
from benchmarks.evidence import measure_evidence
from benchmarks.figures import ACCURACY, NOT_MEASURED, Figures, ginza, launch, say_missing
from benchmarks.real_text import measure_real_text
from benchmarks.splits import TANSHIN, Polarities, answered, read_split
from finspacy.annotations import get_labels, targets
from finspacy.scorers import Scores, score_causal, score_forecasts, score_salience, score_uncertainty
from finspacy.training.evaluation import score_records
from finspacy.training.records import Record

CAUSAL_SETS = {
    "causal_ja_filings": "Securities reports",
    "causal_ja_survey": "Survey comments",
    TANSHIN: "決算短信",
}
CAUSAL_MEASURES = ("relation_clue_f1", "pair_f1", "pair_exact_f1", "subject_f1", "forecast_sentence_f1")
FEW_FORECASTS = 20
HEADER = ("Set", "Measure", "Score", "Baselines")
Rivals = dict[str, Scores]


def titled(title: str, records: Sized) -> str:
    return f"{title} ({len(records):,})" if len(records) else title


def shown(scores: Scores, measure: str) -> str:
    return NOT_MEASURED if scores.get(measure) is None else f"{scores[measure]:.3f}"


def with_baselines(scores: Scores, measure: str, rivals: Rivals) -> list[str]:
    known = (f"{shown(theirs, measure)}, {name}" for name, theirs in rivals.items() if measure in theirs)
    return [shown(scores, measure), "; ".join(known)]


def rows(title: str, scores: Scores, measures: str, rivals: Rivals | None = None) -> Iterator[list[str]]:
    for i, measure in enumerate(measures.split()):
        yield ["" if i else title, f"`{measure}`", *with_baselines(scores, measure, rivals or {})]


def causes(figures: Figures, records: dict[str, list[Record]], examples: dict[str, list[Example]]) -> None:
    hosts = {
        "`ja_ginza` without NER": finspacy.add_pipes(ginza()),
        '`spacy.blank("ja")`, which splits words finer': finspacy.add_pipes(spacy.blank("ja")),
    }
    columns, scores = [], {}
    for name in CAUSAL_SETS:
        scores[name] = score_causal(examples[name]) | score_forecasts(examples[name])
        cells = {f"`{measure}`": shown(scores[name], measure) for measure in CAUSAL_MEASURES}
        flags = (
            flag for example in examples[name] for flag in targets.forecast(get_labels(example.reference))
        )
        if records[name] and sum(flags) < FEW_FORECASTS:
            cells["`forecast_sentence_f1`"] = "too few cases"
        for host, nlp in hosts.items():
            cells[f"`pair_f1` in {host}"] = shown(score_records(nlp, records[name]), "pair_f1")
        columns.append(cells)
    header = ["Measure", *(titled(title, records[name]) for name, title in CAUSAL_SETS.items())]
    table = ([measure, *(cells[measure] for cells in columns)] for measure in columns[0])
    figures.publish(ACCURACY, "causes", header, table)


def japanese(figures: Figures, nlp: Language) -> None:
    if not figures.tanshin.exists():
        lost = (
            "the cells of 決算短信 say 'not measured', and the evidence and calibration rows leave them out"
        )
        say_missing(figures.tanshin, lost, "name their labels with --vars.tanshin")
    names = (*CAUSAL_SETS, "uncertainty_ja", "key_sentences_ja", "notes_ja")
    records = {name: read_split(figures, "ja", "test", name) for name in names}
    examples = {name: answered(nlp, records[name]) for name in names}
    *causal, outlooks, comments, notes = examples.values()
    causes(figures, records, examples)
    survey, stances = (
        Polarities.found_by(nlp, read_split(figures, "ja", "test", name))
        for name in ("polarity_survey", "polarity_notes")
    )
    polarity = score_salience(survey)
    n_grams = baselines.polarity(
        figures, read_split(figures, "ja", "train", "polarity_survey"), survey.records
    )
    words = baselines.uncertainty(outlooks, "ja", read_split(figures, "ja", "train", "uncertainty_ja"))
    places = baselines.key_sentences(comments)
    evidence = measure_evidence(figures, nlp)
    bm25 = {"BM25": evidence.bm25}
    table = chain(
        rows(titled("Survey outlooks", outlooks), score_uncertainty(outlooks), "uncertain_f1", words),
        rows(
            titled("Longer survey comments", comments),
            score_salience(comments),
            "key_sentence_accuracy",
            places,
        ),
        rows(titled("Survey from 2024 on", survey), polarity, "polarity_accuracy polarity_macro_f1", n_grams),
        note_rows("Notes", notes, stances),
        rows(
            f"Notes whose filing is at hand ({evidence.notes} of {len(notes)})",
            evidence.scores,
            "evidence_recall evidence_precision evidence_given_reason",
            bm25,
        ),
    )
    figures.publish(ACCURACY, "japanese", HEADER, table)

    pooled = [example for some in causal for example in some]
    where = "reports, survey and 決算短信" if records[TANSHIN] else "reports and survey"
    answers = {
        f"A clue: {where}": calibration.clues(pooled),
        "A relation: the same": calibration.relations(pooled),
        "A forecast: the same, and notes": calibration.forecasts(pooled + notes),
        "A sentence's uncertainty: survey": calibration.uncertain_sentences(outlooks),
        "The likeliest polarity: survey": calibration.polarities(survey),
        "The likeliest polarity: notes": calibration.polarities(stances),
        "The key sentence: survey": calibration.key_sentences(comments),
        "The key sentence: notes": calibration.key_sentences(notes),
        f"The first evidence for a labelled reason: {evidence.notes} notes": evidence.answers,
    }
    bands = ([title, *calibration.by_band(some)] for title, some in answers.items())
    figures.publish(ACCURACY, "calibration", calibration.HEADER, bands)


def note_rows(title: str, notes: list[Example], stances: Polarities) -> Iterator[list[str]]:
    key = "key_sentence_accuracy"
    yield from rows(titled(title, notes), score_salience(notes), key, baselines.key_sentences(notes))
    yield from rows("", score_forecasts(notes), "forecast_f1 reason_f1 reason_em")
    yield from rows("The same, without their stance line", score_salience(stances), "polarity_accuracy")


def english(figures: Figures, nlp: Language) -> None:
    book = "causal_en_beige_book"
    passages, notes = (
        answered(nlp, read_split(figures, "en", "test", name)) for name in (book, "written_notes")
    )
    stances = Polarities.found_by(nlp, read_split(figures, "en", "test", "polarity_notes"))
    scores = score_causal(passages) | score_forecasts(passages) | score_uncertainty(passages)
    words = baselines.uncertainty(passages, "en", read_split(figures, "en", "train", book))

    banks, ranked = splits.central_banks(figures), {}
    if banks:
        with nlp.select_pipes(enable=["fin_sentencizer", "fin_uncertainty"]):
            chances = [doc._.fin.uncertainty for doc in nlp.pipe(banks)]
        ranked["uncertainty_auc"] = roc_auc_score(list(banks.values()), chances)
    else:
        say_missing(figures.assets / splits.CENTRAL_BANKS, "its cell says 'not measured'")

    measures = "relation_clue_f1 pair_f1 forecast_sentence_f1 uncertain_f1"
    table = chain(
        rows(titled("Beige Book passages", passages), scores, measures, words),
        note_rows("Notes by the writer of the training notes", notes, stances),
        rows(titled("World Central Banks sentences", banks), ranked, "uncertainty_auc"),
    )
    figures.publish(ACCURACY, "english", HEADER, table)


def measure(figures: Figures) -> None:
    pipelines = {lang: finspacy.load(lang) for lang in ("ja", "en")}
    measure_real_text(figures, pipelines)
    japanese(figures, pipelines["ja"])
    english(figures, pipelines["en"])


if __name__ == "__main__":
    launch(measure)
