"""Each component alone, beside the part of spaCy that does the most similar job, for docs/speed.md."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import finspacy
from benchmarks import timing
from benchmarks.figures import SPEED, Figures, launch
from finspacy.loading import blank

LONG_TEXTS = 15
PEERS = {
    "fin_salience": "textcat",
    "fin_clues": "tagger",
    "fin_causal": "ner",
    "fin_forecast": "ner",
    "fin_uncertainty": "textcat",
    "fin_facts": "ner",
}
STOCK_TOKENIZER = {"@tokenizers": "spacy.ja.JapaneseTokenizer", "split_mode": "C"}


class Entrant(NamedTuple):
    name: str
    part: Any  # a pipeline or a component
    prepare: Callable[[list[str]], list] = list

    def jobs(self) -> tuple[tuple[timing.Job, timing.Job], ...]:
        return (
            (self.prepare, lambda inputs: list(map(self.part, inputs))),
            (self.prepare, lambda inputs: list(self.part.pipe(inputs))),
        )


@cache
def untrained(lang: str, factory: str) -> Language:
    """spaCy's default model for the component. Its labels and weights hardly change its cost."""
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": STOCK_TOKENIZER}} if lang == "ja" else {})
    if factory:
        pipe: Any = nlp.add_pipe(factory)
        for label in ("first", "second", "third"):
            pipe.add_label(label)
        nlp.initialize()
    return nlp


def japanese() -> Iterator[tuple[Entrant, Entrant]]:
    nlp = finspacy.load("ja")

    def tokenised(texts: list[str]) -> list[Doc]:
        return list(map(nlp.make_doc, texts))

    def in_sentences(texts: list[str]) -> list[Doc]:
        return list(map(nlp.get_pipe("fin_sentencizer"), tokenised(texts)))

    # A pipeline with no component only tokenises. Ours is a new one, so that no other row fills its caches.
    yield Entrant("The tokenizer", blank("ja")), Entrant("spaCy's Japanese one", untrained("ja", ""))
    yield (
        Entrant("`fin_sentencizer`", nlp.get_pipe("fin_sentencizer"), tokenised),
        Entrant("`sentencizer`", nlp.create_pipe("sentencizer"), tokenised),
    )
    for name, peer in PEERS.items():
        yield (
            Entrant(f"`{name}`", nlp.get_pipe(name), in_sentences),
            Entrant(f"`{peer}`", untrained("ja", peer).get_pipe(peer), tokenised),
        )


def compared(entrants: tuple[Entrant, Entrant], lang: str, long_texts: list[str]) -> list[str]:
    first, notes = timing.notes(lang)
    singly, in_batches = zip(*(entrant.jobs() for entrant in entrants), strict=True)
    for prepare, run in singly:
        run(prepare([first]))
    milliseconds = (1000 * seconds / len(notes) for seconds in timing.in_turns(singly, notes))
    rates = (sum(map(len, long_texts)) / seconds for seconds in timing.in_turns(in_batches, long_texts))
    return [
        cell
        for entrant, time, rate in zip(entrants, milliseconds, rates, strict=True)
        for cell in (entrant.name, f"{time:.2f}", f"{rate:,.0f}")
    ]


@timing.in_float32()
def measure(figures: Figures) -> None:
    filings = timing.openings(timing.filings_folder(figures), LONG_TEXTS)
    rows = [compared(entrants, "ja", filings) for entrants in japanese()]
    reports = timing.openings(max(timing.corpus(figures, "beige_book/txt").iterdir()), LONG_TEXTS)
    english = (
        Entrant("The whole English pipeline", finspacy.load("en")),
        Entrant("spaCy's tokenizer and `ner`", untrained("en", "ner")),
    )
    rows.append(compared(english, "en", reports))
    units = ("A note, ms", "Long texts, characters a second")
    figures.publish(SPEED, "components", ("Ours", *units, "spaCy's", *units), rows)


if __name__ == "__main__":
    launch(measure)
