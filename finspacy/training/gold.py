"""From a labelled record to a reference Doc, which holds labels where the components put results."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from finspacy import results
from finspacy.ml.layout import find_sentences, token_bounds
from finspacy.spans import spellings_of
from finspacy.training.sources import Record

HEDGED = 0.3  # "may" and "likely" sound more uncertain than a fact, but stay below the threshold
SECOND_PASS = 0.25  # the weight of a second reading's key sentence


def make_example(nlp: Language, record: Record) -> Example:
    predicted = nlp.make_doc(record["text"])
    words, spaces = spellings_of(predicted), predicted.to_array(SPACY).astype(bool).tolist()
    return Example(predicted, annotate(Doc(nlp.vocab, words=words, spaces=spaces), record))


def annotate(doc: Doc, record: Record) -> Doc:
    if "sentences" in record:
        doc.spans[results.SENTENCES] = [
            Span(doc, *bounds) for bounds in token_bounds(doc, record["sentences"]).tolist()
        ]
    sentences = find_sentences(doc)

    def flags(chosen: Iterable[int]) -> np.ndarray:
        return np.isin(np.arange(len(sentences)), list(chosen)).astype(float)

    labels = doc.user_data
    if "relations" in record:
        labels[results.RELATIONS] = [
            dict.fromkeys(results.RELATION_ROLES) | row for row in record["relations"]
        ]
    if "forecasts" in record:
        labels[results.FORECASTS] = [
            dict.fromkeys(results.FORECAST_ROLES) | row for row in record["forecasts"]
        ]
    if "forecast" in record or "other_forecasts" in record:
        starts = [row["forecast"][0] for row in record.get("forecasts", ())]
        headlines = [
            i for i, s in enumerate(sentences) if any(s.start_char <= at < s.end_char for at in starts)
        ]
        others = [*record.get("forecast", ()), *record.get("other_forecasts", ())]
        labels[results.FORECAST_FLAGS] = flags(headlines + others).tolist()
    if "uncertain" in record:
        labels[results.UNCERTAINTY] = np.maximum(
            flags(record["uncertain"]), HEDGED * flags(record.get("hedged", ()))
        ).tolist()
    if "uncertainty" in record:
        doc.cats[results.UNCERTAINTY] = record["uncertainty"]
    if "key_sentence" in record:
        readings = [record[key] for key in ("key_sentence", "second_pass") if key in record]
        first, second = flags(readings[:1]), flags(readings[-1:])
        labels[results.SALIENCE] = ((1 - SECOND_PASS) * first + SECOND_PASS * second).tolist()
    for key, scores in ((results.SALIENCE, "salience_scores"), (results.UNCERTAINTY, "uncertainty_scores")):
        if scores in record:
            labels[key] = record[scores]
    if "routine" in record:
        labels[results.ROUTINE] = flags(record["routine"]).tolist()
    if record.get("stance") is not None:
        doc.cats.update(
            zip(results.POLARITIES, np.eye(3)[1 - int(np.sign(record["stance"]))].tolist(), strict=True)
        )
    if "polarity" in record:
        doc.cats.update(zip(results.POLARITIES, record["polarity"], strict=True))
    return doc
