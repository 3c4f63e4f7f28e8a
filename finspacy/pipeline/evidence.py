"""fin_evidence: for each forecast's reason, the cause in another document of an evidence store."""

from functools import cached_property

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from finspacy.annotations import DOCUMENT, FORECASTS, text_of
from finspacy.errors import PipelineError
from finspacy.evidence.identity import note_scope
from finspacy.evidence.search import LEAST_SCORE, Answer, explain
from finspacy.evidence.store import EvidenceStore


class EvidenceFinder(Pipe):
    """Its settings are all that it saves."""

    def __init__(
        self,
        name: str,
        path: str | None,
        days: int | None,
        limit: int,
        least_score: float | None,
        pretrained: str,
    ):
        if not path:
            raise PipelineError(
                f'{name} needs a store: nlp.add_pipe("fin_evidence", config={{"store": "season.db"}})'
            )
        self.name, self.path, self.days = name, path, days
        self.limit, self.pretrained = limit, pretrained
        self.least_score = LEAST_SCORE if least_score is None else least_score

    @cached_property
    def store(self) -> EvidenceStore:
        return EvidenceStore(self.path)

    def __call__(self, doc: Doc) -> Doc:
        if FORECASTS not in doc.user_data:
            raise PipelineError(
                f'{self.name} needs forecasts; use nlp.add_pipe("fin_forecast", before="{self.name}")'
            )
        self.store.require_language(doc.lang_)
        text = text_of(doc)
        scope = note_scope(self.store.database, text, doc.user_data.get(DOCUMENT, {}), self.days)
        for forecast in doc.user_data[FORECASTS]:
            answer: Answer = Answer(no_evidence="the note gives no reason")
            if forecast["reason"]:
                reason = text[slice(*forecast["reason"])]
                answer = explain(self.store, reason, scope, self.limit, self.least_score, self.pretrained)
            forecast.update(evidence=[found.to_dict() for found in answer], no_evidence=answer.no_evidence)
        return doc
