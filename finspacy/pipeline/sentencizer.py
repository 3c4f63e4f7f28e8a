"""fin_sentencizer: sentences of financial prose."""

import numpy as np
from spacy.attrs import SENT_START
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from finspacy.ml.layout import find_sentences
from finspacy.results import SENTENCES


class Sentencizer(Pipe):
    def __init__(self, name: str):
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        doc.spans.pop(SENTENCES, None)  # those of a merged Doc may cover only part of it
        sentences = find_sentences(doc)
        # Sentence starts that a parser or another splitter has set are the host's.
        if len(doc) > 1 and not doc.has_annotation("SENT_START"):
            starts = np.full(len(doc), -1, dtype=np.int64)
            starts[[0, *(sentence.start for sentence in sentences[1:])]] = 1
            doc.from_array([SENT_START], starts.view(np.uint64))  # type: ignore[arg-type]
        return doc
