"""What every method is given, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gensim.models import KeyedVectors, Word2Vec
from spacy.language import Language
from spacy.tokens import Doc

from finspacy.annotations import POLARITIES, SENTENCES, find_sentences, set_group, token_bounds
from finspacy.lang import rules_for
from finspacy.ml.attention import kept_words
from finspacy.ml.layout import Layout
from finspacy.ml.lstm_encoder import VECTOR_WIDTH
from finspacy.training.own.word2vec import split_words
from finspacy.training.records import Record


@dataclass(frozen=True)
class Sizes:
    documents: int = 1_390
    folds: int = 5
    dev: int = 300  # other documents, which choose the epoch
    background: int = 600_000  # other texts, for word2vec
    word2vec_epochs: int = 10
    epochs: int = 20
    width: int = 128  # of the published models' BiLSTM, both directions together
    default_epochs: int = 15
    default_encoder: tuple[tuple[str, int], ...] = (("width", 192), ("depth", 2))  # as shipped
    topics: int = 2  # of supervised LDA
    label_weight: int = 10  # against the words, in its sampler
    sweeps: int = 1_000


TINY = Sizes(
    documents=8,
    folds=2,
    dev=2,
    epochs=2,
    width=8,
    default_epochs=1,
    default_encoder=(("width", 8), ("depth", 1)),
    sweeps=10,
)


class Answer(NamedTuple):
    positive: bool | None  # None from a method that only ranks sentences
    sentence: int


@dataclass
class Note:
    """A record has `text` and `stance`, and may have `sentences` and the spans that were `marked`."""

    record: Record
    nlp: Language
    skip: frozenset[str]

    @property
    def positive(self) -> bool:
        return self.record["stance"] > 0

    @cached_property
    def doc(self) -> Doc:
        """Methods read this, and may write their answers on it."""
        doc = self.reference.copy()
        doc.cats = {}
        return doc

    @cached_property
    def reference(self) -> Doc:
        doc = self.nlp.make_doc(self.record["text"])
        if "sentences" in self.record:
            bounds = token_bounds(doc, self.record["sentences"]).tolist()
            set_group(doc, SENTENCES, (doc[start:end] for start, end in bounds))
        doc.cats[POLARITIES[0 if self.positive else 2]] = 1.0
        return doc

    @cached_property
    def is_key(self) -> list[bool]:
        """For each sentence, whether it holds something marked."""
        marked = self.record.get("marked", ())
        return [
            any(start < sentence.end_char and sentence.start_char < end for start, end in marked)
            for sentence in find_sentences(self.doc)
        ]

    @cached_property
    def forms(self) -> list[str]:
        """Every token, as word2vec knows it."""
        describe = rules_for(self.doc.lang_).describe
        return [describe(token.text, token.norm_, token.tag_)[0] for token in self.doc]

    @cached_property
    def sentence_words(self) -> list[list[str]]:
        """The words that the published models read."""
        layout = Layout([self.doc])
        sentences: list[list[str]] = [[] for _ in layout.starts]
        for i in kept_words(layout, self.skip).tolist():
            sentences[layout.token_sentences[i]].append(self.forms[i])
        return sentences

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentence_words for word in sentence]


@dataclass
class Task:
    name: str
    nlp: Language
    skip: frozenset[str]  # §4.1: the words, or parts of speech, that are dropped
    sizes: Sizes
    records: list[Record]  # cross-validated
    dev_records: list[Record]
    background_texts: list[str]

    def notes(self, records: Sequence[Record]) -> list[Note]:
        return [Note(record, self.nlp, self.skip) for record in records]

    @cached_property
    def dev(self) -> list[Note]:
        return self.notes(self.dev_records)

    @cached_property
    def background(self) -> list[list[str]]:
        return split_words(self.background_texts, self.nlp)


@dataclass
class Fold:
    task: Task
    train: list[Note]
    test: list[Note]

    @cached_property
    def vectors(self) -> KeyedVectors:
        """word2vec, which reads neither the test fold nor dev."""
        texts = self.task.background + [note.forms for note in self.train]
        epochs = self.task.sizes.word2vec_epochs
        # Skip-gram: CBOW costs the paper's model ten points on the dev reviews.
        vectors = Word2Vec(
            texts,
            vector_size=VECTOR_WIDTH,
            sg=1,
            window=8,
            sample=1e-4,
            min_count=2,
            epochs=epochs,
            workers=1,
        ).wv
        vectors.vectors -= vectors.vectors.mean(0)
        vectors.vectors /= vectors.vectors.std()
        return vectors
