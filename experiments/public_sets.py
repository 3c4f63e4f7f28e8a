"""The English pipeline on sentences that people labelled, none of which it was trained on.

python experiments/public_sets.py [MODEL]
"""

import sys
from pathlib import Path

from sklearn.metrics import accuracy_score, roc_auc_score

import finspacy
from finspacy.readers import read_rows

CORPORA = Path(__file__).parent.parent / "assets" / "corpora"


def central_banks(nlp):
    sheets = sorted(CORPORA.glob("wcb_uncertainty/final_data/*/*.xlsx"))
    rows = [row for sheet in sheets for _, row in read_rows(sheet, columns={"text": "sentences"})]
    labels = {row["sentences"]: str(row.get("certain_label")).strip().lower() for row in rows}
    labels = {text: label for text, label in labels.items() if text and label in ("certain", "uncertain")}
    scores = [doc._.fin.uncertainty for doc in nlp.pipe(labels)]
    auc = roc_auc_score([label == "uncertain" for label in labels.values()], scores)
    print(f"wcb_uncertainty ({len(labels)} sentences): AUC {auc:.3f}")


def phrasebank(nlp):
    lines = (CORPORA / "financial_phrasebank" / "Sentences_50Agree.txt").read_text("latin-1").split("\n")
    rows = [
        line.strip().rsplit("@", 1) for line in lines if line.strip().endswith(("@positive", "@negative"))
    ]
    polarities = [doc._.fin.polarity for doc in nlp.pipe(text for text, _ in rows)]
    guesses = ["positive" if polarity.positive > polarity.negative else "negative" for polarity in polarities]
    accuracy = accuracy_score([label for _, label in rows], guesses)
    print(f"financial_phrasebank ({len(rows)} sentences): positive against negative, accuracy {accuracy:.3f}")


if __name__ == "__main__":
    pipeline = finspacy.load(
        sys.argv[1] if len(sys.argv) > 1 else "en", only=["fin_salience", "fin_uncertainty"]
    )
    central_banks(pipeline)
    phrasebank(pipeline)
