"""fin_sentencizer: sentences of financial prose."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.attrs import SENT_START
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from finspacy.annotations import SENTENCES, find_sentences
from finspacy.pipeline.base import refuse_if_not_analysed


class Sentencizer(Pipe):
    def __init__(self, name: str):
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        return refuse_if_not_analysed(self._split(doc))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return map(self._split, stream)

    def _split(self, doc: Doc) -> Doc:
        doc.spans.pop(SENTENCES, None)  # those of a merged Doc may cover only part of it
        sentences = find_sentences(doc)
        # Sentence starts that a parser or another splitter has set are the host's.
        if len(doc) > 1 and not doc.has_annotation("SENT_START"):
            starts = np.full(len(doc), -1, dtype=np.int64)
            starts[[0, *(sentence.start for sentence in sentences[1:])]] = 1
            doc.from_array([SENT_START], starts.view(np.uint64))  # type: ignore[arg-type]
        return doc
