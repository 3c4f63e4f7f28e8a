"""fin_causal_patterns on labelled files, alone and filtered by fin_clues.

python experiments/causal_patterns.py LABELS.jsonl... [--split test] [--output FOLDER]
"""

from pathlib import Path

import spacy
import srsly
import typer
from spacy.training import Example

from finspacy.training.gold import annotate
from finspacy.training.sources import read_records


def main(labels: list[Path], split: str = "test", output: Path | None = None) -> None:
    """With --output, also write the predictions as JSON lines."""
    nlp = spacy.load("ja_ginza", exclude=["ner"])
    nlp.add_pipe("fin_sentencizer", first=True)
    clues, patterns = nlp.create_pipe("fin_clues"), nlp.create_pipe("fin_causal_patterns")
    for path in labels:
        records = [record for record in read_records(path) if record["split"] == split]
        docs = list(nlp.pipe((record["text"] for record in records), batch_size=16))
        references = [annotate(doc.copy(), record) for doc, record in zip(docs, records, strict=True)]
        for setting in ("alone", "filtered"):
            found = list(patterns.pipe(clues.pipe(docs) if setting == "filtered" else docs))
            scores = patterns.score(list(map(Example, found, references)))
            figures = ", ".join(f"{key} {value:.3f}" for key, value in scores.items() if value is not None)
            print(f"{path.stem} ({len(records)}), {setting}: {figures}")
            if output:
                output.mkdir(parents=True, exist_ok=True)
                lines = (doc._.fin.to_dict() | {"id": r["id"]} for doc, r in zip(found, records, strict=True))
                srsly.write_jsonl(output / f"{path.stem}.{setting}.jsonl", lines)


if __name__ == "__main__":
    typer.run(main)
