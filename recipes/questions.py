"""The `questions` step: general questions, for the first step of fine-tuning (Takamine §3)."""

import random
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import srsly

from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.own.questions import insert_question, is_squad, read_squad
from finspacy.training.records import Record

NEIGHBOURS = 2  # sentences kept on each side of the answer's
DEV_SHARE, MAX_DEV = 0.05, 300


def convert_questions(lang: str, source: Path, output: Path) -> None:
    """Write OUTPUT/{train,dev}/questions.jsonl from the SQuAD files, zipped or not, in the folder SOURCE."""
    random.seed(0)
    by_context: dict[str, list[Record]] = {}
    for row in _rows(source):
        if record := _as_forecast(row, lang):
            by_context.setdefault(row["document"], []).append(record)
    if len(by_context) < 2:
        raise InputError(
            f"{source} has too few answered questions in SQuAD's format; run `spacy project assets`"
        )
    groups = random.sample(list(by_context.values()), len(by_context))
    held_out = min(1 + int(len(groups) * DEV_SHARE), MAX_DEV)
    for split, chosen in (("dev", groups[:held_out]), ("train", groups[held_out:])):
        (output / split).mkdir(parents=True, exist_ok=True)
        srsly.write_jsonl(
            output / split / "questions.jsonl", (record for group in chosen for record in group)
        )


def _rows(source: Path) -> Iterator[Record]:
    for path in sorted(source.rglob("*")):
        if path.suffix == ".zip":
            with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
                archive.extractall(folder)
                yield from _rows(Path(folder))
        elif is_squad(path):
            yield from read_squad(path)


def _as_forecast(row: Record, lang: str) -> Record | None:
    """The question stands among the sentences near its answer, as a forecast does near its reason."""
    context, answer = row["document"], row["answer"]
    if not answer:
        return None
    question = row["question"].rstrip("?？。. ") + "?"
    starts = [start for start, _ in sentence_bounds(context, rules_for(lang))[1:]]
    before = [0, *(start for start in starts if start <= answer["start"])][-1 - NEIGHBOURS :]
    after = [*(start for start in starts if start >= answer["end"]), len(context)][: 1 + NEIGHBOURS]
    first, at = before[0], random.choice(before + after)
    answer = answer | {edge: answer[edge] - first for edge in ("start", "end")}
    text, forecast = insert_question(context[first : after[-1]], question, answer, at - first)
    reason = [forecast["reason"]["start"], forecast["reason"]["end"]]
    if (
        text[slice(*reason)] != answer["text"]
        or not answer["text"].strip()
        or rules_for(lang).is_foreign(text)
    ):
        return None
    return {"text": text, "forecasts": [forecast | {"reason": reason}]}
