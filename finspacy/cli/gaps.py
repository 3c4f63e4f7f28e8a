"""Counts the documents that lack a company or a date, since that changes what is cited."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from finspacy.cli.output import say


class Gaps:
    def __init__(self, noun: str, consequences: dict[str, str]):
        """`consequences` says, for each field, what follows from its lack."""
        self.noun, self.consequences = noun, consequences
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def check(self, line: dict[str, Any]) -> dict[str, Any]:
        for field in self.consequences:
            if not line[field]:
                self.counts[field] += 1
                self.examples.setdefault(field, line["id"])
        return line

    def report(self) -> None:
        for message in self.messages():
            say(message)

    def messages(self) -> Iterator[str]:
        for field, count in self.counts.items():
            subject = f"{count:,} {self.noun}s have" if count > 1 else f"1 {self.noun} has"
            yield f"{subject} {self.consequences[field]}. The first is {self.examples[field]}"
