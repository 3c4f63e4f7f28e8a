"""The `convert` step: our labels with their text restored, and polarity sets, a folder a split."""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import srsly

from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.records import Record
from finspacy.training.stance import split_stance
from recipes.corpora.facts import fact_sets
from recipes.corpora.sources import Corpora
from recipes.long_documents import LINE_ITEM, long_filings, long_reports
from recipes.mirroring import mirrored

MAX_POLARITY = {"train": 150_000, "dev": 3_000}
PASSAGES = 8_000  # from the reports, and as many from the other corpora
PASSAGE_SENTENCES = 3
MIN_PASSAGE = 100  # characters; longer ones hold more causes, and sentences to choose from
ENDING = 8  # characters that may follow an effect which is a sentence's main clause


def convert(lang: str, assets: Path, output: Path) -> None:
    """Write OUTPUT/{train,dev,test}/SET.jsonl, and OUTPUT/unlabelled for a teacher."""
    random.seed(0)
    corpora = Corpora(assets, lang)
    files: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for name, records in corpora.labelled.items():
        for record in records:
            if record["split"] == "train":
                files["train", name].append(_enriched(record))
            elif "kind" in record:
                files[record["split"], name].append(record)
            else:
                # The survey's polarity is scored on a split of its own, and a note's without its stance.
                files[record["split"], name].append(record | {"stance": None})
    for name, record in _polarity_records(corpora, lang):
        if record["text"].strip() and not rules_for(lang).is_foreign(record["text"]):
            files[record["split"], name].append(record)
    sentences = files["train", "polarity_headlines"] + files["train", "polarity_written"]
    files["train", "polarity_mirrored"] = list(mirrored(sentences))
    files["train", "long_filings"] = list(long_filings(corpora))
    files["train", "long_reports"] = list(long_reports(corpora))
    files["unlabelled", "passages"] = _passages(corpora, lang)
    files |= {("train", name): records for name, records in fact_sets(corpora, lang).items()}
    shutil.rmtree(output, ignore_errors=True)
    for (split, name), records in files.items():
        (output / split).mkdir(parents=True, exist_ok=True)
        srsly.write_jsonl(output / split / f"{name}.jsonl", records)


def _enriched(record: Record) -> Record:
    """With the labels that its own labels imply."""
    if "key_sentence" in record:
        record = {"routine": []} | record
    if "relations" in record and "forecast" in record:
        record = {"forecasts": [_forecast_in(record, i) for i in record["forecast"]]} | record
    return record


def _forecast_in(record: Record, sentence: int) -> Record:
    """Where a forecast sentence ends in an effect, that is the forecast and its cause is the reason."""
    start, end = record["sentences"][sentence]
    main = [
        r for r in record["relations"] if r["effect"][0] >= start and end - ENDING <= r["effect"][1] <= end
    ]
    if not main:
        return {"forecast": [start, start + len(record["text"][start:end].rstrip("。."))], "reason": None}
    widest = min(main, key=lambda relation: relation["effect"][0])
    return {"forecast": widest["effect"], "reason": widest["cause"]}


def _passages(corpora: Corpora, lang: str) -> list[Record]:
    """Unlabelled training text, in runs of a few sentences. Reports come first, as users bring those."""
    rules = rules_for(lang)

    def runs(id_: str, text: str) -> Iterator[Record]:
        bounds = sentence_bounds(text, rules)
        for first in range(0, len(bounds), PASSAGE_SENTENCES):
            run = bounds[first : first + random.randint(1, PASSAGE_SENTENCES)]
            yield {"id": id_, "text": text[run[0][0] : run[-1][1]]}

    reports = (report for report in corpora.reports.values() if report.split == "train")
    reviews = {text: report.id for report in reports for text in report.paragraphs if LINE_ITEM.search(text)}
    others = (record for record in corpora.unlabelled() if record["id"] not in corpora.trained_ids)
    passages = []
    for source in (reviews.items(), ((record["text"], record["id"]) for record in others)):
        found = [run for text, id_ in source for run in runs(id_, text) if len(run["text"]) >= MIN_PASSAGE]
        passages += random.sample(found, min(len(found), PASSAGES))
    return [passage for passage in passages if not rules.is_foreign(passage["text"])]


def _polarity_records(corpora: Corpora, lang: str) -> Iterator[tuple[str, Record]]:
    def polar(record: Record, text: str, stance: int) -> Record:
        return {"id": record["id"], "split": record["split"], "text": text, "stance": stance}

    for split in ("train", "dev", "test"):
        public = corpora.unlabelled(split)
        judged = [record for record in public if record.get("stance") is not None]
        for record in random.sample(judged, min(len(judged), MAX_POLARITY.get(split, len(judged)))):
            yield "polarity_survey", polar(record, record["text"], record["stance"])
        for record in public:
            for sentence, opinions in record.get("opinions", ()):
                good, bad = "positive" in opinions, "negative" in opinions
                if not (good and bad):
                    yield "polarity_sentences", polar(record, sentence, good - bad)
    for records in corpora.labelled.values():
        for record in records:
            needs_copy = "kind" not in record or record["split"] == "test"  # a test hides the stance line
            if "forecasts" in record and needs_copy and record.get("stance") is not None:
                yield "polarity_notes", polar(record, split_stance(record["text"], lang)[1], record["stance"])
            for i, (start, end) in enumerate(record["sentences"] if "good" in record else ()):
                side = (i in record["good"]) - (i in record["bad"])
                name = "polarity_written" if record["source"] == "written" else "polarity_sentences"
                if "kind" in record:
                    name = "polarity_headlines" if len(record["sentences"]) == 1 else "polarity_company"
                yield name, polar(record, record["text"][start:end], side)
