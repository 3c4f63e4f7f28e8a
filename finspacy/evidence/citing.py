"""Pairs as the records that users get: in order, and each once."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import TypeVar

from finspacy.annotations import Evidence, Quote
from finspacy.evidence.pairs import Bounds, Pair
from finspacy.evidence.retrieval import Retrieval
from finspacy.evidence.scope import DAY

HALF_LIFE_DAYS = 90  # evidence of the quarter before must be twice as likely to come first
Found = TypeVar("Found", bound=Evidence)


class Answer(list[Found]):
    """Best first. When it is empty, `no_evidence` says why; `caution`, why it may be another company's."""

    def __init__(
        self, found: Iterable[Found] = (), no_evidence: str | None = None, caution: str | None = None
    ):
        super().__init__(found)
        self.no_evidence, self.caution = no_evidence, caution


def in_order(scores: dict[Pair, float]) -> list[Pair]:
    """Best first, favouring the latest. What a company repeats comes once, from its latest document."""
    moments = [pair.source.moment for pair in scores if pair.source.moment is not None] or [0.0]
    oldest, newest = min(moments), max(moments)

    def merit(pair: Pair) -> float:
        age = (newest - (oldest if pair.source.moment is None else pair.source.moment)) / DAY
        return scores[pair] * 0.5 ** (age / HALF_LIFE_DAYS)

    copies: dict[str, list[Pair]] = {}
    for pair in sorted(scores, key=lambda p: (not p.source.owner, -(p.source.moment or 0), -scores[p])):
        kept = copies.setdefault(pair.wording, [])
        if not any(map(pair.repeats, kept)):
            kept.append(pair)
    return sorted((pair for kept in copies.values() for pair in kept), key=merit, reverse=True)


def cite(retrieval: Retrieval, pair: Pair, score: float, similarity: float, relatedness: float) -> Evidence:
    source, (_, sentences, details) = pair.source, pair.source.content

    def quote(bounds: Bounds) -> Quote:
        return Quote(*bounds, source.text_at(bounds))

    first, last = pair.passage[0], pair.passage[-1]
    before, after = (
        index if 0 <= index < len(sentences) and not retrieval.is_withdrawn(source, [index]) else own
        for index, own in ((first - 1, first), (last + 1, last))
    )
    return Evidence(
        document=source.id,
        company=source.company,
        name=details.get("name"),
        published=source.published,
        source=details.get("source"),
        page=bisect_right(details.get("page_starts") or (), pair.cause[0]) or None,
        row=details.get("row"),
        cause=quote(pair.cause),
        effect=quote(pair.effect),
        subject=quote(pair.subject) if pair.subject else None,
        sentence=quote((sentences[first][0], sentences[last][1])),
        context=quote((sentences[before][0], sentences[after][1])),
        heading=quote(sentences[pair.headings[0]]) if pair.headings else None,
        score=round(float(score), 3),
        similarity=round(float(similarity), 3),
        relatedness=round(float(relatedness), 3),
    )
