"""The items of a list. Where the first is a cause ("due to the following:"), so are the others."""

import re
from collections.abc import Iterator

from finspacy.lang.sentences import BULLET
from finspacy.ml.layout import Layout, Place

ITEM_ENDING = re.compile(r"(?:[;,] \w{2,3}|[;,.。、．])$")  # also "; and"
NUMBER = re.compile(r"\w|[①-⒇]")


def later_items(layout: Layout, first_item: int) -> Iterator[list[int]]:
    """In characters, the first sentence of each later item with the same kind of mark, without the mark."""
    doc = layout.sentence_docs[first_item]
    text, style = layout.texts[doc], None
    for sentence in range(first_item, layout.first_sentences[doc] + layout.sentence_counts[doc]):
        if layout.places[sentence] == Place.WITHIN_LINE:
            continue
        start, end = (
            layout.offsets.item(layout.starts[sentence], 0),
            layout.offsets.item(layout.ends[sentence] - 1, 1),
        )
        mark = BULLET.match(text, start, end)
        if not mark or (style and NUMBER.sub("0", mark[0]) != style):
            return
        item = text[mark.end() : end].lstrip()
        if style and (kept := ITEM_ENDING.sub("", item)):
            yield [end - len(item), end - len(item) + len(kept)]
        style = NUMBER.sub("0", mark[0])
