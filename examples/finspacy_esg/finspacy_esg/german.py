"""The least that a language needs: enough to split sentences, and to train heads from scratch."""

import re

from finspacy.lang import Rules

SENTENCE_END = re.compile(r"(?<!\bMio)(?<!\bMrd)(?<!\d)[.!?](?= [A-ZÄÖÜ])")


def describe(text, norm, tag):
    word = re.sub(r"\d[\d.,]*", "0", text.lower())
    return word, (word, "title" if text.istitle() else "lower", word[:3], word[-3:])


GERMAN = Rules(
    name="German",
    sentence_ends=lambda line: [end.end() for end in SENTENCE_END.finditer(line)],
    continues=lambda line, following: following[:1].islower(),
    describe=describe,
    is_foreign=lambda text: (
        sum(character > "ɏ" and character.isalpha() for character in text) > len(text) / 3
    ),
)
