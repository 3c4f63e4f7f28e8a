"""The highest periods, and the documents and causes behind them."""

from dataclasses import dataclass
from os import PathLike

from finspacy import batch
from finspacy.documents import Document
from finspacy.epu.scoring import Passage, touching
from finspacy.epu.tally import Heap
from finspacy.reports.records import Record, effect_of

SHOWN = 5
EPISODES = 25  # peaks lie at least this fraction of the series apart, so that one crisis is one peak


@dataclass
class Peak:
    period: str
    index: float
    passages: list[Passage]

    @property
    def documents(self) -> list[Record]:
        """The most uncertain, and first those that say why."""
        return [
            passage.details
            | {
                "sentence": passage.text[passage.start : passage.end],
                "causes": [
                    {"cause": r["cause"]["text"], "effect": effect_of(r)} for r in passage.relations or ()
                ],
            }
            for passage in sorted(self.passages, key=lambda passage: not passage.relations)[:SHOWN]
        ]


def find_peaks(rows: list[Record], passages: dict[str, Heap], count: int) -> list[Peak]:
    """The highest first. A peak is above the base period's mean, and above the periods around it."""
    known = [row for row in rows if row["index"] is not None]
    values, reach = [row["index"] for row in known], max(len(known) // EPISODES, 1)
    tops = [
        row
        for i, row in enumerate(known)
        if values[i] > max([100, *values[max(i - reach, 0) : i]])
        and values[i] >= max(values[i : i + reach + 1])
    ]
    return [
        Peak(row["period"], row["index"], [p for *_, p in sorted(passages[row["period"]], reverse=True)])
        for row in sorted(tops, key=lambda row: -row["index"])[:count]
    ]


def add_causes(peaks: list[Peak], model: str | PathLike[str]) -> None:
    waiting = {
        str(number): passage
        for number, passage in enumerate(passage for peak in peaks for passage in peak.passages)
        if passage.relations is None
    }
    if waiting:
        documents = [Document(passage.text, id=number) for number, passage in waiting.items()]
        # A passage may be too short to tell its language by. It then goes without causes.
        for line in batch.analyze(documents, model, ("fin_sentencizer", "fin_causal"), 1, lambda error: None):
            passage = waiting[line["id"]]
            passage.relations = touching(line.get("relations", []), passage.start, passage.end)
