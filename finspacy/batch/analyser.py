"""A pipeline that turns chunks of documents into lines, in bounded memory."""

import gc
from collections.abc import Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from finspacy.batch.inputs import place_of
from finspacy.batch.recipe import Recipe
from finspacy.documents import Document
from finspacy.errors import InputError, PipelineError
from finspacy.loading import load, make_doc
from finspacy.ml.cpu import one_thread

# A vocabulary never forgets a word. Reloading now and then is faster than a memory zone for each chunk.
MAX_NEW_STRINGS = 50_000


class Analyser:
    def __init__(self, recipe: Recipe):
        self.recipe = recipe
        if recipe.gpu_id >= 0:
            use_gpu(recipe.gpu_id)
        self._load()

    def __call__(self, documents: Sequence[Document]) -> list[dict[str, Any] | InputError]:
        if len(self.nlp.vocab.strings) > self.most_strings:
            del self.nlp
            gc.collect()
            self._load()
        made = [self._make_doc(document) for document in documents]
        with one_thread():
            docs = self.nlp.pipe(doc for doc in made if isinstance(doc, Doc))
            return [next(docs)._.fin.to_dict() if isinstance(doc, Doc) else doc for doc in made]

    def _load(self) -> None:
        self.nlp: Language = load(self.recipe.model, only=self.recipe.only)
        factories = {name: self.nlp.get_pipe_meta(name).factory for name in self.nlp.pipe_names}
        if not any(factory.startswith("fin_") for factory in factories.values()):
            raise PipelineError(
                f"{self.recipe.model} has no finspacy component; save it after finspacy.add_pipes(nlp)"
            )
        # A store that the caller names replaces the one in a saved pipeline's config.
        if self.recipe.evidence:
            for name in (name for name, factory in factories.items() if factory == "fin_evidence"):
                self.nlp.remove_pipe(name)
            self.nlp.add_pipe("fin_evidence", config=self.recipe.evidence)
        self.most_strings = len(self.nlp.vocab.strings) + MAX_NEW_STRINGS

    def _make_doc(self, document: Document) -> Doc | InputError:
        try:
            return make_doc(self.nlp, document, forecasts=self.recipe.forecasts)
        except InputError as error:
            return InputError(f"{place_of(document)}: {error}")


def use_gpu(gpu_id: int) -> None:
    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise PipelineError(f"cannot use GPU {gpu_id}: {error}") from None
