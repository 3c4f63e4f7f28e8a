"""A Doc's sentences, which are found once, by whichever component needs them first."""

import re

from spacy.tokens import Doc, Span

from finspacy.annotations.results import NOT_ANALYSED, SENTENCES, results_of
from finspacy.annotations.schema import Bounds
from finspacy.annotations.spans import group_bounds, realign, set_group, text_of, token_bounds
from finspacy.errors import InputError
from finspacy.lang import check_language, rules_for
from finspacy.lang.sentences import sentence_bounds

LETTER = re.compile(r"[^\W\d_]|[㈀-㏿⺀-⿕]")


def find_sentences(doc: Doc) -> list[Span]:
    """A text in another language has none, and is marked as not analysed."""
    realign(doc)
    if SENTENCES in doc.spans:
        return list(doc.spans[SENTENCES])
    spans, done = [], 0
    for start, end in token_bounds(doc, _split(doc)).tolist():
        # A token that straddles two sentences stays with the first.
        if end > done:
            spans.append(Span(doc, max(start, done), end))
            done = end
    set_group(doc, SENTENCES, spans)
    return spans


def sentence_offsets(doc: Doc) -> list[Bounds]:
    """The [start, end) in characters of the sentences that have been found."""
    return group_bounds(doc, SENTENCES)


def _split(doc: Doc) -> list[Bounds]:
    text = text_of(doc)
    try:
        check_language(text, doc.lang_)
    except InputError as error:
        results_of(doc)[NOT_ANALYSED] = str(error)
        return []
    return list(sentence_bounds(text, rules_for(doc.lang_))) if LETTER.search(text) else []
