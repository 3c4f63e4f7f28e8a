"""The least that a script could do in each command's place. No peer does the commands' jobs.

python -m benchmarks.floors JOB ARGUMENT...
"""

import json
import sqlite3
import sys
from collections import Counter
from pathlib import Path


def tokenise(path: str) -> None:
    import finspacy
    from finspacy.batch.workers import tune_own_process

    tune_own_process()  # as the commands do
    import spacy

    # By lines, since spaCy's tokenizer refuses long texts.
    lines = (line for document in finspacy.read(path) for line in document.text.splitlines())
    print(sum(map(len, spacy.blank("ja").pipe(lines))))


def count(path: str) -> None:
    with Path(path).open(encoding="utf-8") as lines:
        print(Counter(row["published"][:7] for row in map(json.loads, lines) if "不透明" in row["text"]))


def search(store: str, text: str) -> None:
    terms = " OR ".join(map(str.__add__, text, text[1:]))
    query(store, f"SELECT rowid FROM terms WHERE terms MATCH '{terms}' ORDER BY rank LIMIT 20")


def query(store: str, sql: str) -> None:
    with sqlite3.connect(store) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in connection.execute(sql))
    connection.close()


if __name__ == "__main__":
    {job.__name__: job for job in (tokenise, count, search, query)}[sys.argv[1]](*sys.argv[2:])
