"""The public corpora, as `spacy project assets` leaves them under assets/corpora."""

import gzip
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from finspacy.annotations import text_md5
from finspacy.errors import InputError
from finspacy.training.records import Record, read_records
from recipes.corpora.reports import REPORTS

JUDGEMENTS = {"◎": 2, "○": 1, "□": 0, "▲": -1, "×": -2}
SURVEY_COLUMNS = {
    "current": ("追加説明及び具体的状況の説明", "景気の現状判断"),
    "future": ("景気の先行きに対する判断理由", "景気の先行き判断"),
}
DEV_YEAR = "2023"
WORD_GAP = re.compile(r"(?<![A-Za-z]) | (?![A-Za-z])")  # the Wikinews corpus has a space between words


def unpack(corpora: Path) -> None:
    """Unpack each CORPORA/NAME.tar.gz, as GitHub serves a repository, to CORPORA/NAME."""
    for archive in sorted(corpora.glob("*.tar.gz")):
        if not (folder := corpora / archive.name.removesuffix(".tar.gz")).exists():
            with tarfile.open(archive) as packed, TemporaryDirectory(dir=corpora) as scratch:
                packed.extractall(scratch, filter="data")
                next(Path(scratch).iterdir()).rename(folder)


def survey(assets: Path) -> Iterator[Record]:
    """Economy Watchers comments, with the writer's own judgement as `stance`."""
    for horizon, (text, judgement) in SURVEY_COLUMNS.items():
        for path in sorted(assets.glob(f"corpora/economy_watchers/data/{horizon}/*.json")):
            year = path.stem[:4]
            split = "train" if year < DEV_YEAR else "dev" if year == DEV_YEAR else "test"
            for row in srsly.read_json(path):
                yield {
                    "id": row["id"],
                    "source": "economy_watchers",
                    "split": split,
                    "text": row[text] or "",
                    "stance": JUDGEMENTS.get(row[judgement]),
                    "published": f"{year}-{path.stem[4:]}-01",
                }


def chabsa(assets: Path) -> Iterator[Record]:
    for path in sorted(assets.glob("corpora/chabsa/data/chABSA/*.json")):
        report = srsly.read_json(path)
        yield {
            "id": report["header"]["document_id"],
            "source": "chabsa",
            "split": "train",
            "text": "".join(sentence["sentence"] + "。" for sentence in report["sentences"]),
            "opinions": [
                (sentence["sentence"] + "。", [opinion["polarity"] for opinion in sentence["opinions"]])
                for sentence in report["sentences"]
            ],
        }


def beige_book(assets: Path) -> Iterator[Record]:
    for path in sorted(assets.glob("corpora/beige_book/txt/*/*/*.txt")):
        yield {
            "id": path.stem,
            "source": "beige_book",
            "split": "train",
            "text": path.read_text(encoding="utf-8"),
            "published": f"{path.stem[:7]}-01",
        }


def wikinews(assets: Path) -> Iterator[Record]:
    for path in assets.glob("corpora/jawikinews/full-articles/origin.tsv.gz"):
        for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]:
            number, article, headline = line.split("\t")
            text = WORD_GAP.sub("", f"{headline}\n{article}")
            yield {"id": f"wikinews-{number}", "source": "jawikinews", "split": "train", "text": text}


SOURCES = {"ja": (survey, chabsa, wikinews), "en": (beige_book,)}


class Corpora:
    """One language's public text and our labels for it."""

    def __init__(self, assets: Path, lang: str):
        self.assets, self.lang = assets, lang
        self.public = {record["id"]: record for source in SOURCES[lang] for record in source(assets)}
        self.reports = {report.id: report for report in REPORTS[lang](assets)}
        self.labelled = {
            path.stem: [self.with_text(record, path) for record in read_records(path)]
            for path in sorted(assets.glob(f"labels/{lang}/*.jsonl"))
        }
        # Every record says its split, so that no corpus trains on what another tests.
        every = [record for records in self.labelled.values() for record in records]
        self.trained_ids = {record["id"] for record in every if record["split"] == "train"}
        self.held_out_ids = {record["id"] for record in every if record["split"] != "train"}
        self.held_out_texts = {record["text"] for record in every if record["split"] != "train"}
        for path in assets.glob("corpora/jfinteb/data/*/sentiment/*.jsonl"):
            if path.stem != "train":
                self.held_out_texts |= {row["text"] for row in read_records(path)}

    def with_text(self, record: Record, path: Path) -> Record:
        if "text" in record:
            return record
        if record.get("document") in self.reports:
            text = self.reports[record["document"]].passage(*record["paragraphs"])
        elif record["id"] in self.public:
            public = self.public[record["id"]]
            text, record = public["text"], {"stance": public.get("stance")} | record
        else:
            raise InputError(f"{path}: no text for {record['id']}; run `spacy project assets`, then `unpack`")
        if "offset" in record:
            text = text[record["offset"] : record["offset"] + record["sentences"][-1][1]]
        if text_md5(text) != record["text_md5"]:
            raise InputError(f"{path}: the text of {record['id']} is not the one that was labelled")
        return record | {"text": text}

    def unlabelled(self, split: str = "train") -> list[Record]:
        """Public documents of a split, less those that our labels put on the other side."""
        ids, texts = (
            (self.held_out_ids, self.held_out_texts) if split == "train" else (self.trained_ids, set())
        )
        return [
            record
            for record in self.public.values()
            if record["split"] == split
            and record["id"] not in ids
            and record["text"] not in texts
            and len(record["text"].strip()) > 1
        ]

    def written(self) -> list[Record]:
        """Training documents of our own writing."""
        every = (record for records in self.labelled.values() for record in records)
        public = self.public.keys() | self.reports.keys()
        return [r for r in every if r["split"] == "train" and r.get("document", r["id"]) not in public]
