"""Words for one thing, such as OP and 営業利益. Word vectors cannot tell: 円高 is nearest to 円安."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple


class Concept(NamedTuple):
    number: int  # from 1
    # "market": the same for every company; "company": each has its own; "measure": a price or a cost of
    # something else; "unit": any part of a company; "accounting": a matter of the books alone.
    kind: str
    words: list[str]
    parts: list["Concept"]  # its cases and parts, however deep: 鋼材 and 鋼板 for 原材料


class Glossary:
    def __init__(self, path: Path, key: Callable[[str], str]):
        """`key` gives the spelling by which a word is looked up."""
        self.key = key
        self.concepts: list[Concept] = []
        self._by_key: dict[str, Concept] = {}
        lines = path.read_text(encoding="utf-8").splitlines()
        rows = [[*line.split("\t"), ""] for line in lines if line[0] != "#"]
        listed = [(self._add(kind, words.split(",")), parts) for kind, words, parts, *_ in rows]
        for concept, parts in listed:
            for word in filter(None, parts.split(",")):
                concept.parts.append(self.concept(word) or self._add(concept.kind, [word]))
        for concept in self.concepts:
            for part in concept.parts:  # the list grows as it is read
                known = {other.number for other in concept.parts}
                concept.parts.extend(deeper for deeper in part.parts if deeper.number not in known)
        self.beginnings = {word[:length] for word in self._by_key for length in range(1, len(word) + 1)}

    def _add(self, kind: str, words: list[str]) -> Concept:
        self.concepts.append(concept := Concept(len(self.concepts) + 1, kind, words, []))
        for word in words:
            self._by_key.setdefault(self.key(word), concept)
        return concept

    def concept(self, word: str) -> Concept | None:
        return self._by_key.get(self.key(word))

    def has_key(self, key: str) -> bool:
        return key in self._by_key

    def has_kind(self, kind: str, words: Iterable[str]) -> bool:
        return any(concept and concept.kind == kind for concept in map(self.concept, words))
