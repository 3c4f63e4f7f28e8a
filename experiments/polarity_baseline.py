"""Logistic regression on character 1-3-grams, on the survey's polarity split.

python experiments/polarity_baseline.py
"""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from finspacy.training.sources import Corpora

corpora = Corpora(Path(__file__).parent.parent / "assets", "ja")
vectorizer = TfidfVectorizer(
    analyzer="char", ngram_range=(1, 3), min_df=5, sublinear_tf=True, dtype=np.float32
)


def split(name, vectorize):
    records = [record for record in corpora.unlabelled(name) if record.get("stance") is not None]
    return vectorize(record["text"] for record in records), np.sign([record["stance"] for record in records])


train = split("train", vectorizer.fit_transform)
model = LogisticRegression(solver="saga", tol=0.01, random_state=0).fit(*train)
features, truth = split("test", vectorizer.transform)
negative, _, positive = model.predict_proba(features).T
accuracy = np.mean(((positive > negative) == (truth > 0))[truth != 0])
macro_f1 = f1_score(truth, model.predict(features), average="macro")
print(f"{len(train[1])} to train, {len(truth)} to test: accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f}")
