"""From a labelled record to spaCy's Example."""

from spacy.language import Language
from spacy.training import Example

from finspacy.annotations import ASKED, Record, results_of, set_labels


def make_example(nlp: Language, record: Record) -> Example:
    predicted = nlp.make_doc(record["text"])
    reference = set_labels(predicted.copy(), record)
    if record.get("asked"):
        results_of(predicted)[ASKED] = [row["forecast"] for row in record["forecasts"]]
    return Example(predicted, reference)
