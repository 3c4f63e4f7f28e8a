"""A sentence as GiNZA's bunsetsu, each depending on a later one."""

from dataclasses import dataclass

from spacy.tokens import Span

BUNSETSU_LABELS = "bunsetu_bi_labels"  # GiNZA's key in user_data: B or I for each token
MARKS = "、，,。．・ \u3000\n\r\t"


@dataclass(frozen=True)
class Bunsetsu:
    start: int  # in characters of the sentence
    end: int  # before any closing punctuation
    text: str
    comma: bool
    is_predicate: bool
    head: int  # the index of the bunsetsu that it depends on; the next for a root


def split_bunsetsu(sentence: Span) -> list[Bunsetsu]:
    doc, text, offset = sentence.doc, sentence.text, sentence.start_char
    labels = doc.user_data[BUNSETSU_LABELS]
    starts = [sentence.start]
    for token in sentence[1:]:
        # GiNZA sometimes opens a bunsetsu with a particle or a comma, or runs one past a comma.
        is_content = token.text.strip(MARKS) and not token.tag_.startswith(("助詞", "助動詞", "接尾辞"))
        if is_content and (labels[token.i] == "B" or token.nbor(-1).text in ("、", "，")):
            starts.append(token.i)
    spans = [doc[start:end] for start, end in zip(starts, [*starts[1:], sentence.end], strict=True)]
    owners = {token.i: i for i, span in enumerate(spans) for token in span}
    found = []
    for i, span in enumerate(spans):
        start = span.start_char - offset
        whole = text[start : span.end_char - offset]
        bare = whole.rstrip(MARKS)
        head = max(owners.get(token.head.i, len(spans)) for token in span)
        comma = any(mark in whole[len(bare) :] for mark in "、，,")
        is_predicate = any(token.tag_.startswith(("動詞", "形容詞", "助動詞")) for token in span)
        found.append(Bunsetsu(start, start + len(bare), bare, comma, is_predicate, max(head, i + 1)))
    return found
