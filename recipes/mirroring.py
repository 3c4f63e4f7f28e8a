"""New polarity examples from old: where only two figures tell good news from bad, they change places."""

import re
from collections.abc import Iterable, Iterator

from finspacy.annotations import Record

FIGURE = re.compile(r"(?<![\d.,-])(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)*")
COMPARISON = re.compile(r"\b(?:compared|against|versus|vs)\b")
# With any of these, the words give the direction, and the figures cannot be swapped.
DIRECTION = re.compile(
    r"\b(?:up|down|rose|fell|grew|only|just|negative|\w*creas|improv|declin|drop|narrow|widen|jump|beat|miss)|-\d",
    re.IGNORECASE,
)


def mirrored(records: Iterable[Record]) -> Iterator[Record]:
    """Each such sentence as it is, and with its figures swapped and the opposite stance."""
    for record in records:
        text = record["text"]
        figures = list(FIGURE.finditer(text))
        if record["stance"] and len(figures) == 2 and not DIRECTION.search(text):
            first, second = figures
            between = text[first.end() : second.start()]
            turns_round = ("loss" in between) != ("loss" in text[: first.start()].lower())
            if COMPARISON.search(between) and not turns_round:
                swapped = text[: first.start()] + second[0] + between + first[0] + text[second.end() :]
                yield from (record, record | {"text": swapped, "stance": -record["stance"]})
