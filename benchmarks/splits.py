"""The labelled sets, and a pipeline's answers to them as Examples for finspacy.scorers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from benchmarks.figures import Figures
from finspacy.annotations import set_labels
from finspacy.readers import read_rows
from finspacy.training.records import Record, make_example, read_records
from recipes.convert import convert

TANSHIN = "causal_ja_tanshin"
CENTRAL_BANKS = "corpora/wcb_uncertainty/final_data"
PHRASEBANK = "corpora/financial_phrasebank/Sentences_50Agree.txt"


def read_split(figures: Figures, lang: str, split: str, name: str) -> list[Record]:
    """Empty for the 決算短信, where their labels are absent."""
    if name == TANSHIN:
        records = read_records(figures.tanshin) if figures.tanshin.exists() else []
        return [record for record in records if record["split"] == split]
    corpus = figures.work / lang / "corpus"
    if not corpus.exists():
        convert(lang, figures.assets, corpus)
    return read_records(corpus / split / f"{name}.jsonl")


def central_banks(figures: Figures) -> dict[str, bool]:
    """Whether each sentence is uncertain."""
    sheets = sorted((figures.assets / CENTRAL_BANKS).glob("*/*.xlsx"))
    rows = [row for sheet in sheets for _, row in read_rows(sheet, columns={"text": "sentences"})]
    labels = {row["sentences"]: str(row.get("certain_label")).strip().lower() for row in rows}
    return {
        text: label == "uncertain"
        for text, label in labels.items()
        if text and label in ("certain", "uncertain")
    }


def phrasebank(figures: Figures) -> list[Record]:
    """Its positive and negative sentences."""
    path, stances = figures.assets / PHRASEBANK, {"positive": 1, "negative": -1}
    lines = path.read_text("latin-1").split("\n") if path.exists() else []
    rows = (line.strip().rpartition("@") for line in lines)
    return [{"text": text, "stance": stances[label]} for text, _, label in rows if label in stances]


def answered(nlp: Language, records: list[Record]) -> list[Example]:
    examples = [make_example(nlp, record) for record in records]
    docs = nlp.pipe(example.predicted for example in examples)
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]


@dataclass
class Polarities:
    """Examples that hold only `cats`, since tens of thousands of whole Docs would take gigabytes."""

    records: list[Record]
    cats: list[dict[str, float]]

    @classmethod
    def found_by(cls, nlp: Language, records: list[Record]) -> "Polarities":
        with nlp.select_pipes(enable=["fin_sentencizer", "fin_salience"]):
            docs: Iterable[Doc] = nlp.pipe(record["text"] for record in records)
            return cls(records, [doc.cats for doc in docs])

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Example]:
        vocab = Vocab()
        reference = cache(lambda stance: set_labels(Doc(vocab), {"stance": stance, "sentences": []}))
        for record, cats in zip(self.records, self.cats, strict=True):
            doc = Doc(vocab)
            doc.cats = cats
            yield Example(doc, reference(record["stance"]))
