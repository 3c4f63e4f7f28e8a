"""The questions of table 1: general ones, and those of the domain with their three splits."""

import csv
import random
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from finspacy.errors import InputError
from finspacy.training.records import Record, read_records
from recipes.questions import convert_questions

GENERAL_CORPORA = {"ja": "jaquad", "en": "squad11_dev"}
GENERAL_QUESTIONS = 5_301  # the paper trained on three fifths of 8,835
SPLITS = ("train", "train", "train", "dev", "test")
OPENING = 40  # characters: texts that begin alike are versions of one, and share a split


def prepare(lang: str, assets: Path, folder: Path) -> Path:
    """FOLDER/LANG.jsonl, written unless it is there. `split` is general, train, dev or test."""
    path = folder / f"{lang}.jsonl"
    if not path.exists():
        general = _general(lang, assets)
        domain = _notes(assets) if lang == "ja" else _fincausal(assets)
        srsly.write_jsonl(path.with_suffix(".part"), [*general, *domain])
        path.with_suffix(".part").replace(path)
    return path


def _general(lang: str, assets: Path) -> list[Record]:
    """The sentences around each answer, as in the package's own first step."""
    with TemporaryDirectory() as folder:
        convert_questions(lang, assets / "corpora" / GENERAL_CORPORA[lang], Path(folder))
        records = read_records(Path(folder) / "train" / "questions.jsonl")
    chosen = random.Random(0).sample(records, min(len(records), GENERAL_QUESTIONS))
    return [_question_taken_out(record) for record in chosen]


def _question_taken_out(record: Record) -> Record:
    [labels], whole = record["forecasts"], record["text"]
    start, end = labels["forecast"]
    text = whole[:start].removesuffix("\n\n") + whole[end:].removeprefix("\n\n")
    shift = len(whole) - len(text) if labels["reason"][0] >= end else 0
    answer = [edge - shift for edge in labels["reason"]]
    return {"split": "general", "text": text, "question": whole[start:end], "answer": answer}


def _notes(assets: Path) -> Iterator[Record]:
    """A why-question for each forecast that has a reason."""
    for note in read_records(assets / "labels" / "ja" / "notes_ja.jsonl"):
        for labels in note["forecasts"]:
            if labels["reason"]:
                forecast = note["text"][slice(*labels["forecast"])]
                yield {
                    "split": note["split"],
                    "text": note["text"],
                    "question": f"なぜ{forecast}のか？",
                    "forecast": forecast,
                    "answer": labels["reason"],
                }


def _fincausal(assets: Path) -> Iterator[Record]:
    """The questions whose answer is a quotation, split 3:1:1 by text."""
    path = assets / "corpora" / "fincausal2025" / "Dataset" / "training_data_en.csv"
    if not path.is_file():
        raise InputError(f"{path} is missing; run `spacy project assets --extra`")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=";")
    by_opening: dict[str, list[Record]] = {}
    # A few lines hold two rows run together.
    for _, text, question, answer in (map(str.strip, row) for row in rows if len(row) == len(header)):
        if answer and answer in text:
            bounds = [text.index(answer), text.index(answer) + len(answer)]
            record = {"text": text, "question": question, "answer": bounds}
            by_opening.setdefault(text[:OPENING], []).append(record)
    for split, records in zip(
        cycle(SPLITS), random.Random(0).sample([*by_opening.values()], len(by_opening))
    ):
        yield from ({"split": split} | record for record in records)
