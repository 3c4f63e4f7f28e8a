"""Splits text into the words that queries are matched with. It needs no weights, so a store can keep them."""

import re
from functools import lru_cache
from typing import NamedTuple

from finspacy.lang import rules_for
from finspacy.lang.amounts import Amount
from finspacy.lang.vocabulary import vocabulary_for

FIGURE = "#"  # begins a word that is an amount, such as #8.6e+09
MODEL_NAME = re.compile(r"\d{1,2}[A-Za-zＡ-Ｚａ-ｚ]{1,3}(?![A-Za-z])")  # 5G is one word
LONGEST = 1_500  # characters of one sentence that are read


class Word(NamedTuple):
    text: str  # normalised, and without spaces
    start: int
    end: int
    is_content: bool


@lru_cache(maxsize=20_000)
def split(text: str, lang: str) -> tuple[Word, ...]:
    """The shortest words, except that a term of the glossary is one word, and so is an amount."""
    text = text[:LONGEST]
    vocabulary = vocabulary_for(lang)
    glossary = vocabulary.glossary
    tokens = [(_read(surface, norm, tag, lang), at) for surface, norm, tag, at in vocabulary.tokens(text)]
    tokens = [(token, start) for token, start in tokens if token.word]
    amounts = rules_for(lang).amounts.find(text, 0, len(text))[::-1]
    words: list[Word] = []
    i = 0
    while i < len(tokens):
        token, start = tokens[i]
        if amounts and amounts[-1].start < start + token.length:
            amount = amounts.pop()
            words += _figure(amount)
            # 半減 is an amount and a word too.
            is_spelt = not any(map(str.isdigit, text[amount.start : amount.end]))
            while not is_spelt and i < len(tokens) and tokens[i][1] < amount.end:
                i += 1
            continue
        word, key, last = Word(token.word, start, start + token.length, token.is_content), "", i
        for j in range(i, len(tokens)):
            if (key := key + tokens[j][0].key) not in glossary.beginnings:
                break
            if tokens[j][0].key and glossary.has_key(key):
                end, last = tokens[j][1] + tokens[j][0].length, j
                word = Word("_".join(vocabulary.fold(text[start:end]).split()), start, end, True)
        if model := MODEL_NAME.match(text, start):
            word = Word(vocabulary.fold(model[0]), *model.span(), True)
            last = max(j for j in range(i, min(i + 8, len(tokens))) if tokens[j][1] < model.end())
        words.append(word)
        i = last + 1
    return tuple(words)


class _Token(NamedTuple):
    word: str
    key: str  # as the glossary spells it
    length: int
    is_content: bool


@lru_cache(maxsize=100_000)
def _read(surface: str, norm: str, tag: str, lang: str) -> _Token:
    vocabulary = vocabulary_for(lang)
    word = "_".join(rules_for(lang).describe(surface, norm, tag)[0].replace(FIGURE, "").split())
    is_content = word != "0" and vocabulary.is_content(word, tag)
    return _Token(word, vocabulary.glossary.key(vocabulary.fold(surface)), len(surface), is_content)


def _figure(amount: Amount) -> list[Word]:
    """Its size, after a sign if it is a change. 前期比80％ and 2割減 both give "-" and "#20"."""
    if amount.number is None:
        return []
    size, movement = float(amount.number), amount.movement
    if amount.is_ratio or amount.unit == "multiple":
        size = size - 100 if amount.is_ratio else 100 * (size - 1)
        movement = (size > 0) - (size < 0)
    sign = [Word("+" if movement > 0 else "-", amount.start, amount.start, False)] if movement else []
    return [*sign, Word(f"{FIGURE}{abs(size):.3g}", amount.start, amount.end, True)]
