"""Yamaoka's two models as models of fin_salience, and the tiny form of the paper's table."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import finspacy
from experiments.runs import Run, Settings
from experiments.yamaoka import movies, survey

ROOT = Path(__file__).parent.parent
ASSETS = ROOT / "tests/fixtures/yamaoka"
GOOD, BAD = "会議は午後だ。売上はとても増加した。", "売上はとても減少した。会議は午後だ。"
NOTES = [(GOOD, "fin_positive"), (BAD, "fin_negative"), ("会議は午後だ。", "fin_neutral")]


def untrained(architecture, words=("会議", "午後", "売上", "増加", "減少"), **settings):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("ja")
    for word in words:
        nlp.vocab.set_vector(word, np.random.randn(8).astype("f"))
    model = {
        "@architectures": f"finspacy.{architecture}.v1",
        "tok2vec": {"@architectures": "finspacy.WordVectors.v1", "width": 8},
        "width": 16,
        "skip": ["助詞", "助動詞", "副詞"],
    }
    nlp.add_pipe("fin_salience", config={"pretrained": None, "model": model | settings})
    return nlp


def examples_of(nlp, notes):
    return [Example.from_dict(nlp.make_doc(text), {"cats": {side: 1.0}}) for text, side in notes]


def trained(nlp):
    examples = examples_of(nlp, NOTES)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    return nlp


@pytest.mark.parametrize("architecture", ["SentenceAttention", "WordAttention"])
def test_learns_polarity_and_reloads(architecture, tmp_path):
    nlp = trained(untrained(architecture))
    empty, good, bad, no_words = nlp.pipe(["", GOOD, BAD, "とても。売上は増加した。"])
    assert good._.fin.polarity.positive > 0.9 and bad._.fin.polarity.negative > 0.9
    assert good._.fin.polarity.neutral == 0
    assert not empty._.fin.sentences
    for doc in (good, bad, no_words):
        assert len(doc._.fin.sentences) == 2
        assert sum(s.salience for s in doc._.fin.sentences) == pytest.approx(1, abs=1e-3)
    assert nlp.update(examples_of(nlp, NOTES[2:]), sgd=False) == {"fin_salience": 0}
    nlp.to_disk(tmp_path)
    reloaded = spacy.load(tmp_path)(BAD)
    assert reloaded.cats == pytest.approx(bad.cats, abs=1e-3)
    assert reloaded.user_data["fin_salience"] == pytest.approx(bad.user_data["fin_salience"], abs=1e-3)


def test_sentence_attention_finds_the_sentence_that_carries_the_polarity():
    nlp = trained(untrained("SentenceAttention"))
    assert [nlp(text)._.fin.key_sentences()[0].text[:2] for text in (GOOD, BAD)] == ["売上", "売上"]
    assert nlp(GOOD.replace("とても", "★")).cats == nlp(GOOD).cats


def test_word_weights_are_plain_data(nlp):
    ours = trained(untrained("WordAttention", heads=3))
    stored = DocBin(docs=[ours(GOOD)], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(stored).get_docs(ours.vocab)
    words = doc._.fin.word_weights
    assert [word.span.text for word in words] == ["会議", "午後", "売上", "増加", "し"]
    weights = np.array([word.weights for word in words])
    assert weights.sum(0) == pytest.approx([1, 1, 1], abs=1e-3)
    assert doc._.fin.sentences[0].salience == pytest.approx(weights[:2].mean(1).sum(), abs=1e-3)
    with pytest.raises(finspacy.FinspacyError, match="WordAttention"):
        _ = nlp(GOOD)._.fin.word_weights


def test_says_what_is_missing():
    with pytest.raises(finspacy.FinspacyError, match="word vectors 8 wide"):
        trained(untrained("SentenceAttention", words=()))
    with pytest.raises(finspacy.FinspacyError, match="must be positive"):
        untrained("WordAttention", heads=0)


def test_no_comment_was_trained_on_and_no_review_names_its_polarity(tmp_path):
    run = Run("yamaoka", Settings.paper, ASSETS, tmp_path, None)
    # Of the month's eleven, one repeats a training year's text, one is neutral, and one has a training label.
    assert sorted(r["id"] for r in survey.make_task(run).records) == [
        f"future-202401-{i:04}" for i in range(8)
    ]
    for review in movies.make_task(run).records:
        assert "<" not in review["text"] and len(review["sentences"]) == 4
        assert review["text"][slice(*review["marked"][0])].endswith("joy" if review["stance"] > 0 else "bore")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(("name", "first_sentence"), [("survey", "1/4"), ("movies", "0/8")])
def test_tiny_table(name, first_sentence, run_experiment, tmp_path):
    rows = run_experiment(f"yamaoka_{name}", ASSETS)[name]
    assert len(rows) == 10 and len(list(tmp_path.glob("experiments/yamaoka/tiny/*.json"))) == 2 * 9
    assert rows[1][:4] == ["First sentence", "none", "", first_sentence]
    assert all(0 <= float(row[2].split(" ± ")[0]) <= 1 for row in rows[3:])
