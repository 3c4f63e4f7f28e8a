"""fin_causal_patterns: causes and effects from Sakaji's patterns on GiNZA's parse (Takamine §4)."""

from collections.abc import Callable, Iterator
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from finspacy.annotations import RELATION_ROLES, find_sentences, get_clues, set_relations
from finspacy.errors import PipelineError
from finspacy.lang.ja.bunsetsu import BUNSETSU_LABELS
from finspacy.lang.ja.clues import Clue, find_clues, read_clue_list
from finspacy.lang.ja.patterns import Patterns


class CausalPatterns(Pipe):
    """Its settings are all that it saves."""

    def __init__(self, lang: str, name: str, clues: str | None, threshold: float, scorer: Callable | None):
        if lang != "ja":
            raise PipelineError(f'{name} has patterns only for Japanese; use nlp.add_pipe("fin_causal")')
        self.name, self.scorer = name, scorer
        self.threshold = threshold  # a less likely clue counts only where fin_clues confirms it
        self.entries = read_clue_list(clues)

    def __call__(self, doc: Doc) -> Doc:
        # The labels do not follow a Doc that is sliced, merged or retokenised.
        if len(doc) and (
            not doc.has_annotation("DEP") or len(doc.user_data.get(BUNSETSU_LABELS, ())) != len(doc)
        ):
            raise PipelineError(
                f'{self.name} needs GiNZA\'s parse of this Doc; add it at the end of spacy.load("ja_ginza"), '
                "or use fin_causal, which needs none"
            )
        set_relations(doc, list(self._relations(doc, find_sentences(doc))))
        return doc

    def _relations(self, doc: Doc, sentences: list[Span]) -> Iterator[Any]:
        confirmed = _confirmed_characters(doc)
        previous = None
        for sentence in sentences:
            clues = list(find_clues(sentence, self.entries))
            if confirmed is None:
                clues = [clue for clue in clues if clue.probability >= self.threshold]
            else:
                clues = list(_filtered(clues, sentence.start_char, confirmed))
            patterns = Patterns(sentence, clues, previous)
            for clue in clues:
                parts = patterns.apply(clue)
                if parts and (confirmed is not None or not patterns.is_means(clue)):
                    yield dict(zip(RELATION_ROLES, parts, strict=True)) | {"score": clue.probability}
            previous = patterns


def _confirmed_characters(doc: Doc) -> dict[int, float] | None:
    """The score of each character that fin_clues has put in a clue, if it has run."""
    if (clues := get_clues(doc)) is None:
        return None
    return {character: score for span, score in clues for character in range(span.start_char, span.end_char)}


def _filtered(clues: list[Clue], offset: int, confirmed: dict[int, float]) -> Iterator[Clue]:
    for clue in clues:
        if probability := max(confirmed.get(offset + i, 0) for i in range(clue.start, clue.end)):
            yield clue._replace(probability=probability)
