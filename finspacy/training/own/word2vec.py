"""Word vectors from the user's own text (Yamaoka §2.2)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from spacy.language import Language

from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.ml.lstm_encoder import VECTOR_SCALE, VECTOR_WIDTH, LstmEncoder

WORDS_READ = 2_000_000  # a small corpus is read more often, until about this many


def split_words(texts: Iterable[str], tokenizer: Language) -> list[list[str]]:
    """Each text's words, in the form that the small encoder looks up."""
    describe = rules_for(tokenizer.vocab.lang).describe
    return [
        [describe(token.text, token.norm_, token.tag_)[0] for token in doc if not token.is_space]
        for doc in map(tokenizer.make_doc, texts)
    ]


def learn_vectors(texts: list[list[str]]) -> Any:
    """gensim's KeyedVectors, centred, with unit variance."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise InputError(
            "word2vec needs gensim, on Python 3.13 or earlier; without it, leave out --from-scratch, "
            "and draw negatives with --negatives random"
        ) from None

    # One worker, so that a run can be repeated.
    model = Word2Vec(vector_size=VECTOR_WIDTH, min_count=2, workers=1)
    model.build_vocab(texts)
    if len(model.wv) < 2:
        raise InputError("too little text for word2vec: hardly a word comes twice")
    epochs = int(np.clip(WORDS_READ // model.corpus_total_words, 3, 40))
    model.train(texts, total_examples=len(texts), epochs=epochs)
    model.wv.vectors -= model.wv.vectors.mean(0)
    model.wv.vectors /= model.wv.vectors.std()
    return model.wv


def fill_word_table(encoder: LstmEncoder, vectors: Any) -> None:
    table = np.pad(vectors.vectors, ((1, 0), (0, 0))) * VECTOR_SCALE  # the first row is for unknown words
    device = encoder.hashed.device
    encoder.vectors = torch.tensor(table.round().clip(-127, 127), dtype=torch.int8, device=device)
    words = "\n".join(["", *vectors.index_to_key]).encode()
    encoder.words = torch.tensor(list(words), dtype=torch.uint8, device=device)
