"""Table 1 on Economy Watchers comments that the shipped weights never trained on."""

import random

from experiments.runs import Run, Settings, launch
from experiments.yamaoka.table import report
from experiments.yamaoka.task import TINY, Sizes, Task
from finspacy.loading import blank
from finspacy.training.records import Record
from recipes.corpora.sources import Corpora

SKIP = frozenset({"助詞", "助動詞", "副詞", "記号"})
MIN_SENTENCES = 3  # those with a key sentence have four, but there are too few such comments
SIZES = {
    Settings.paper: Sizes(),
    Settings.recorded: Sizes(background=30_000, word2vec_epochs=5, epochs=8, default_epochs=4, sweeps=300),
    Settings.tiny: TINY,
}


def make_task(run: Run) -> Task:
    sizes, corpora, rng = SIZES[run.settings], Corpora(run.assets, "ja"), random.Random(0)
    labelled = [record for records in corpora.labelled.values() for record in records]
    # A respondent may send the same words again, so the text counts as well as the id.
    used = {r["text"] for r in (*corpora.public.values(), *labelled) if r["split"] == "train"}
    keyed_texts = {record["text"] for record in corpora.labelled["key_sentences_ja"]}

    def choose(split: str, count: int) -> list[Record]:
        """Those with a key sentence, and others like them. Neutral ones are left out (§3.1)."""
        keyed = [
            record | {"marked": [record["sentences"][record["key_sentence"]]]}
            for record in corpora.labelled["key_sentences_ja"]
            if record["split"] == split
        ]
        others = [
            record
            for record in corpora.unlabelled(split)
            if record["text"].count("。") >= MIN_SENTENCES and record["text"] not in keyed_texts
        ]
        chosen: list[Record] = []
        for record in (*keyed, *rng.sample(others, len(others))):
            if record["stance"] and record["text"] not in used and len(chosen) < count:
                used.add(record["text"])
                chosen.append(record)
        return chosen

    records, dev = choose("test", sizes.documents), choose("dev", sizes.dev)
    earlier = [r["text"] for r in corpora.unlabelled("train") if r["source"] == "economy_watchers"]
    background = rng.sample(earlier, min(len(earlier), sizes.background))
    return Task("survey", blank("ja"), SKIP, sizes, records, dev, background)


def experiment(run: Run) -> None:
    report(run, make_task(run))


if __name__ == "__main__":
    launch("yamaoka", experiment)
