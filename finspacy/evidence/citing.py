"""A pair as the record that users get. Apart from `pairs`, so that opening a store needs no spaCy."""

from bisect import bisect_right

from finspacy.annotations import Evidence, Quote
from finspacy.evidence.pairs import Bounds, Pair


def cite(pair: Pair, score: float, similarity: float, relatedness: float) -> Evidence:
    source, details = pair.source, pair.source.details

    def quote(bounds: Bounds) -> Quote:
        return Quote(*bounds, source.text_at(bounds))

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
        sentence=quote((source.sentences[pair.passage[0]][0], source.sentences[pair.passage[-1]][1])),
        heading=quote(source.sentences[pair.headings[0]]) if pair.headings else None,
        score=round(score, 3),
        similarity=round(similarity, 3),
        relatedness=round(relatedness, 3),
    )
