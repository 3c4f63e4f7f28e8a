"""The weights that a search runs on. They are its own, and not those of the caller's pipeline."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import safetensors.torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from torch import nn

from finspacy.evidence.findings import Findings, Record
from finspacy.evidence.lexicon import Lexicon
from finspacy.evidence.movement import Movements, MovementTagger
from finspacy.evidence.pairs import Pair
from finspacy.evidence.ranking import Ranker
from finspacy.loading import blank
from finspacy.ml.shim import shim_of
from finspacy.ml.weights import pretrained_file
from finspacy.ml.words import words_of

WEIGHTS = "fin_evidence"
MAX_REMEMBERED = 5_000  # passages whose facts were found during a query


class Models(nn.Module):
    """Untrained, but for the pipeline. `models_for` gives trained ones."""

    def __init__(self, lang: str, pretrained: str):
        super().__init__()
        self.lang = lang
        self.nlp = pipeline_of(lang, pretrained, ("fin_salience", "fin_facts"))
        facts = cast(TrainablePipe, self.nlp.get_pipe("fin_facts"))
        encoder = shim_of(facts.model.get_ref("tok2vec")).module
        self.lexicon = Lexicon(lang, encoder.vectors.cpu().numpy(), words_of(encoder, lang).pieces)
        self.tagger, self.ranker = MovementTagger(self.lexicon.table.shape[1]), Ranker()
        self._passages: dict[str, Record] = {}

    def movements(self, phrases: Sequence[Sequence[str]]) -> Movements:
        return self.tagger.tag(self.lexicon, phrases)

    def with_facts(self, pairs: list[Pair]) -> list[Pair]:
        """Finds the facts of pairs that were stored without, from their passages and what stands above."""
        passages = {pair: _passage(pair) for pair in pairs if pair.packed_facts is None}
        if len(self._passages) > MAX_REMEMBERED:
            self._passages = {}
        known = self._passages
        if new := [
            text for text in dict.fromkeys(text for text, _ in passages.values()) if text not in known
        ]:
            docs = self.nlp.pipe(new, disable=["fin_salience"])
            known.update(zip(new, (doc._.fin.to_dict() for doc in docs), strict=True))
        found = {
            pair: Findings(pair.source, known[text], shift).added_to(pair)
            for pair, (text, shift) in passages.items()
        }
        return [found.get(pair, pair) for pair in pairs]


def _passage(pair: Pair) -> tuple[str, int]:
    """Its text, and what turns an offset in that into one in the document."""
    source, sentences = pair.source, pair.source.content.sentences
    above = "".join(f"{source.sentence(index)}\n\n" for index in pair.headings[:1])
    start = sentences[[*pair.context[-2:], pair.passage[0]][0]][0]
    return above + source.text_at((start, sentences[pair.passage[-1]][1])), start - len(above)


def pipeline_of(lang: str, pretrained: str, components: Sequence[str]) -> Language:
    nlp = blank(lang)
    for name in components:
        cast(Any, nlp.add_pipe(name, config={"pretrained": pretrained})).load_pretrained()
    return nlp


@cache
def models_for(lang: str, pretrained: str) -> Models:
    models = Models(lang, pretrained)
    models.load_state_dict(safetensors.torch.load_file(pretrained_file(pretrained, lang, WEIGHTS)))
    return models.eval()
