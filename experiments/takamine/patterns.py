"""Takamine §4: Sakaji's patterns, alone and filtered by fin_clues, beside fin_causal."""

from functools import cache, partial
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

import finspacy
from experiments.runs import Run, launch, shipped
from experiments.takamine.labels import PAGE, digest, read_corpora, resampled
from finspacy.annotations import set_labels
from finspacy.lang.ja.bunsetsu import BUNSETSU_LABELS
from finspacy.scorers import score_causal
from finspacy.training.records import Record

NAME = "takamine_patterns"
SETS = {
    "causal_ja_filings": "Securities reports",
    "causal_ja_survey": "Survey comments",
    "causal_ja_tanshin": "決算短信",
}
METHODS = ("Patterns", "Patterns after `fin_clues`", "`fin_causal`, our default")
MEASURES = {
    "relation_clue_f1": "Clue",
    "pair_f1": "Pair",
    "pair_exact_f1": "Exact pair",
    "subject_f1": "Subject",
}
CLUE_LIST = Path(finspacy.__file__).parent / "lang" / "ja" / "causal_clues.tsv"


@cache
def ginza() -> Language:
    nlp = spacy.load("ja_ginza", exclude=["ner"])
    nlp.add_pipe("fin_sentencizer", first=True)
    return nlp


def parse(run: Run, texts: list[str], vocab: Vocab) -> list[Doc]:
    """GiNZA's parse takes most of the time and does not depend on our weights, so it is kept."""
    path = run.folder / f"{digest(texts)}.spacy"
    if not path.exists():
        parsed = DocBin(store_user_data=True)
        for doc in ginza().pipe(texts, batch_size=16):
            doc.user_data = {BUNSETSU_LABELS: doc.user_data[BUNSETSU_LABELS]}
            doc.spans.clear()
            parsed.add(doc)
        parsed.to_disk(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return list(DocBin(store_user_data=True).from_disk(path).get_docs(vocab))


def score_methods(run: Run, records: list[Record]) -> list[list[str]]:
    texts = [record["text"] for record in records]
    default = finspacy.load("ja", only=["fin_sentencizer", "fin_clues", "fin_causal"])
    parsed = parse(run, texts, default.vocab)
    clues, patterns = (default.create_pipe(name) for name in ("fin_clues", "fin_causal_patterns"))
    rows = []
    # These are lazy, so the patterns are scored alone before fin_clues marks the same Docs.
    for docs in (map(patterns, parsed), map(patterns, map(clues, parsed)), default.pipe(texts)):
        examples = [
            Example(doc, set_labels(default.make_doc(record["text"]), record))
            for doc, record in zip(docs, records, strict=True)
        ]
        rows.append(resampled(examples, lambda sample: [*map(score_causal(sample).get, MEASURES)]))
    return rows


def experiment(run: Run) -> None:
    labelled, rows = read_corpora(run).labelled, []
    for name, title in SETS.items():
        if records := [record for record in labelled.get(name, ()) if record["split"] == "test"]:
            key = (name, digest(records), digest(CLUE_LIST.read_bytes()), shipped("ja"))
            scores = run.once(key, partial(score_methods, run, records))
            titles = (f"{title} ({len(records)})", "", "")
            rows += [[*heads, *cells] for *heads, cells in zip(titles, METHODS, scores, strict=True)]
    run.report(PAGE, "patterns", ["Set (documents)", "Method", *MEASURES.values()], rows)


if __name__ == "__main__":
    launch(NAME, experiment)
