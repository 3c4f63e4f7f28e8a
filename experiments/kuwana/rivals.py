"""Our default, and baselines. Each gives a score for each of a fold's test stories."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import srsly
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from spacy.language import Language

import finspacy
from experiments.kuwana.folds import KEYWORDS, Fold
from experiments.runs import Run, Settings, shipped
from finspacy.annotations import UNCERTAINTY
from finspacy.training.own.fitting import part_of
from finspacy.training.own.negatives import DEFAULT_WAY

FEATURES = {
    "the story's length": lambda: FunctionTransformer(lambda texts: np.log([[len(text)] for text in texts])),
    "TF-IDF": lambda: TfidfVectorizer(sublinear_tf=True),
}


def regression(run: Run, features: str, fold: Fold) -> list[float]:
    def compute() -> list[float]:
        stories = fold.balanced(fold.train, "random")
        model = make_pipeline(FEATURES[features](), LogisticRegression(C=10))
        model.fit([story.text for story in stories], [story.positive for story in stories])
        return model.predict_proba([story.text for story in fold.test])[:, 1].tolist()

    return run.once(("regression", features, fold.key), compute)


def _peaks(nlp: Language, fold: Fold) -> list[float]:
    """One keyword makes a story positive, so its most uncertain sentence speaks for it."""
    docs = part_of(nlp, "fin_uncertainty").pipe(story.text for story in fold.test)
    return [max(doc.user_data[UNCERTAINTY], default=0.0) for doc in docs]


def as_shipped(run: Run, fold: Fold) -> list[float]:
    return run.once(("shipped", shipped("en"), fold.key), lambda: _peaks(finspacy.load("en"), fold))


def retrained(run: Run, fold: Fold) -> list[float]:
    """`finspacy train` on the training stories, which it labels, splits and draws from by itself."""

    def compute() -> list[float]:
        with TemporaryDirectory() as scratch:
            news, output = Path(scratch, "news.jsonl"), Path(scratch, "model")
            srsly.write_jsonl(news, ({"text": story.original} for story in fold.train))
            steps = 2 if run.settings is Settings.tiny else None
            finspacy.train("fin_uncertainty", news, output, lang="en", keywords=KEYWORDS, steps=steps)
            return _peaks(finspacy.load(output), fold)

    return run.once(("finspacy train", DEFAULT_WAY, shipped("en"), fold.key), compute)
