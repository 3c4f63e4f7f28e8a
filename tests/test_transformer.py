"""The transformer tier, on tiny encoders that are built here."""

import json
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
import torch
import transformers
from spacy.cli.train import train
from spacy.tokens import DocBin
from thinc.api import set_current_ops
from thinc.backends import get_current_ops
from tokenizers import pre_tokenizers

import finspacy
from finspacy.errors import InputError, PipelineError
from finspacy.training.records import make_example
from finspacy.training.run import assemble
from recipes.questions import convert_questions

CONFIGS = Path(__file__).parent.parent / "configs"
# Cause, clue, effect; the second sentence is a forecast with its reason.
PARTS = {
    "ja": [("円高", "の影響で", "売上が減った", "。", "受注の回復", "から、", "来期は増益と予想する", "。")],
    "en": [("Weak demand", " meant ", "sales fell", ". ", "Orders rose", ", so ", "we expect growth", ".")],
}
PLAIN = {"ja": "先行きは不透明だ。", "en": "The outlook is unclear."}
NOTE = "".join(PARTS["ja"][0])
CHARACTERS = sorted({*NOTE, *PLAIN["ja"], *"aなぜのか?"})
POSITIONS = 66
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


def records(lang):
    for parts in PARTS[lang]:
        ends = np.cumsum([0, *map(len, parts)]).tolist()
        cause, clue, effect, _, reason, _, forecast, _ = (
            [a, b] for a, b in zip(ends, ends[1:], strict=False)
        )
        yield {
            "text": "".join(parts),
            "relations": [{"cause": cause, "clue": clue, "effect": effect}],
            "forecasts": [{"forecast": forecast, "reason": reason}],
            "key_sentence": 1,
            "uncertain": [],
            "stance": 1,
        }
    yield {"text": PLAIN[lang], "relations": [], "forecasts": [], "uncertain": [0], "stance": -1}


def build_encoder(kind, folder):
    folder.mkdir(exist_ok=True)
    if kind == "bytes":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
        tokenizer = transformers.RobertaTokenizer(vocab={p: i for i, p in enumerate(pieces)}, merges=[])
    elif kind == "unigram":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "の影響で", "高の", *CHARACTERS, "<mask>"]
        tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    else:
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
        (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
        tokenizer = transformers.BertJapaneseTokenizer(
            str(folder / "vocab.txt"), word_tokenizer_type=kind, mecab_kwargs={"mecab_dic": "unidic_lite"}
        )
    family = transformers.RobertaConfig if tokenizer.is_fast else transformers.BertConfig
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    config = family(vocab_size=len(tokenizer), max_position_embeddings=POSITIONS, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def run_training(folder, lang, kind, steps, corpus=None, gpu=-1, **paths):
    folder.mkdir(exist_ok=True)
    srsly.write_jsonl(folder / "labels.jsonl", records(lang))
    paths = {
        "train": corpus or folder,
        "dev": corpus or folder,
        "encoder": build_encoder(kind, folder / "hf"),
    } | paths
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()} | {
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "training.optimizer.learn_rate.total_steps": steps,
        "training.batcher.size": 60,
        "training.optimizer.learn_rate.warmup_steps": 1,
        "training.optimizer.learn_rate.initial_rate": 0.01,
    }
    train(CONFIGS / f"transformer_{lang}.cfg", folder / "run", use_gpu=gpu, overrides=overrides)
    return folder / "run" / "model-last"


def encoder_of(nlp):
    return nlp.get_pipe("fin_transformer").model


def layer_weights(network):
    return network.encoder.layer[0].output.dense.weight.detach().cpu().clone()


def findings(doc):
    return (
        [(r.cause.text, r.clue.text, r.effect.text) for r in doc._.fin.relations],
        [(f.forecast.text, f.reason and f.reason.text) for f in doc._.fin.forecasts],
    )


LEARNT = ([("円高", "の影響で", "売上が減った")], [("来期は増益と予想する", "受注の回復")])


def load_exact(path):
    return spacy.load(path, config={"components.fin_transformer.model.precision": "float32"})


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return run_training(tmp_path_factory.mktemp("unigram"), "ja", "unigram", 40)


@pytest.fixture(scope="module")
def trf(trained):
    return load_exact(trained)


@pytest.mark.parametrize(("lang", "kind"), [("ja", "mecab"), ("ja", "sudachi"), ("en", "bytes")])
def test_each_config_trains_the_encoder_saves_and_reloads(tmp_path, lang, kind):
    path = run_training(tmp_path, lang, kind, 3)
    before = layer_weights(transformers.AutoModel.from_pretrained(tmp_path / "hf"))
    (tmp_path / "hf").rename(tmp_path / "gone")
    first = finspacy.load(path)
    assert not torch.equal(layer_weights(encoder_of(first).source.transformer), before)
    assemble(first, tmp_path)
    second = spacy.load(tmp_path / "pipeline")
    assert second.config["paths"]["train"] is None
    text = next(records(lang))["text"]
    assert second(text)._.fin.to_dict() == first(text)._.fin.to_dict()

    # The unknown 鰻 and the half-width ｶﾞｽ must not shift what follows.
    doc = first.make_doc(
        "鰻とｶﾞｽ。 円高の影響で減った。" if lang == "ja" else "Café  costs rose.\nSales fell."
    )
    windows = encoder_of(first).windows([doc])
    ids = [i for window in windows.windows for i in window.ids]
    spelt = [
        encoder_of(first).source.tokenizer.decode(ids[start : start + count]).replace(" ", "")
        for start, count in zip(windows.firsts, windows.counts, strict=True)
    ]
    assert spelt[-3:] == [token.text for token in doc[-3:]]
    assert all(count for count, token in zip(windows.counts, doc, strict=True) if not token.is_space)


def test_learns_spans_that_end_inside_a_wordpiece(trained):
    nlp = finspacy.load(trained)
    assert "高の" in encoder_of(nlp).source.tokenizer.tokenize("円高の影")
    doc = nlp(NOTE)
    assert findings(doc) == LEARNT
    assert doc._.fin.polarity.label == "positive"
    assert doc._.fin.uncertainty < 0.5 < nlp(PLAIN["ja"])._.fin.uncertainty
    first, second = encoder_of(nlp).predict([nlp.make_doc("の影響で")])[0][1:]
    assert np.array_equal(first[:32], second[:32]) and not np.array_equal(first, second)


@pytest.mark.parametrize(
    "head", ["fin_salience", "fin_clues", "fin_causal", "fin_forecast", "fin_uncertainty"]
)
def test_each_head_alone_teaches_the_encoder(trained, head):
    nlp = finspacy.load(trained, only=["fin_sentencizer", head])
    before = layer_weights(encoder_of(nlp).source.transformer)
    # Adam, since a head that already fits the record has a gradient too small for SGD to show.
    optimizer = spacy.registry.get("optimizers", "Adam.v1")(learn_rate=0.01, L2=0.0)
    for _ in range(2):
        nlp.update([make_example(nlp, next(records("ja")))], sgd=optimizer)
    assert not torch.equal(layer_weights(encoder_of(nlp).source.transformer), before)


def test_the_encoder_reads_the_question(trained):
    nlp, seen = finspacy.load(trained), []
    words = encoder_of(nlp).source.transformer.get_input_embeddings()
    words.register_forward_pre_hook(lambda _, ids: seen.append(ids[0]))
    nlp(NOTE)
    read = encoder_of(nlp).source.tokenizer.decode(seen[-1][0])
    assert read.index("なぜ来期は増益と予想するのか") < read.index("</s>") < read.index("受注の回復")


@pytest.mark.parametrize("text", [NOTE * 30, "売上" * 1500 + "減った"], ids=["sentences", "no full stop"])
def test_a_long_document_is_read_to_its_end(trf, text):
    doc = trf(text)
    vectors = encoder_of(trf).predict([doc])[0]
    assert len(vectors) == len(doc) > POSITIONS
    assert np.abs(vectors[:, :32]).sum(1).all()
    assert doc._.fin.sentences[-1].span.end_char == len(text)


def test_batches_threads_and_pickles_agree_and_docs_stay_plain(trf):
    texts = [NOTE, "", "\n", "123", PLAIN["ja"] + NOTE, NOTE * 4] * 3
    expected = [findings(trf(text)) for text in texts]
    docs = list(trf.pipe(texts, batch_size=2))
    assert list(map(findings, docs)) == expected
    with ThreadPoolExecutor(2) as threads:
        assert list(map(findings, threads.map(trf, texts))) == expected
    assert findings(pickle.loads(pickle.dumps(trf))(NOTE)) == LEARNT
    assert docs[0].tensor.size == 0
    assert all(key.startswith(("fin_", "sub_tokens")) for key in docs[0].user_data)
    assert len(DocBin(docs=docs[:1], store_user_data=True).to_bytes()) < 3_000


@pytest.mark.parametrize("how", ["disable", "exclude"])
def test_an_absent_encoder_is_an_error(trained, how):
    nlp = spacy.load(trained, **{how: ["fin_transformer"]})
    with pytest.raises(PipelineError, match="fin_transformer has not read"):
        nlp(NOTE)


def test_bad_settings_get_one_line(tmp_path):
    with pytest.raises(PipelineError, match="cannot load the encoder"):
        run_training(tmp_path, "en", "bytes", 1, encoder=tmp_path)
    with pytest.raises(PipelineError, match="no fin_transformer to start from"):
        run_training(tmp_path, "en", "bytes", 1, start=tmp_path)
    with pytest.raises(PipelineError, match="precision is"):
        spacy.blank("en").add_pipe("fin_transformer", config={"model": {"name": "x", "precision": "int3"}})
    with pytest.raises(InputError, match="too few"):
        convert_questions("en", tmp_path, tmp_path / "questions")


def test_two_steps_of_fine_tuning(tmp_path):
    filler = "It rained. " * 6
    paragraphs = [
        {
            "context": f"{filler}Mill {i} shut in May. {filler}",
            "qas": [{"question": "When did it shut?", "answers": [{"text": "May", "answer_start": 81}]}],
        }
        for i in range(9)
    ]
    (tmp_path / "squad").mkdir()
    with zipfile.ZipFile(tmp_path / "squad" / "set.zip", "w") as archive:
        archive.writestr("set.json", json.dumps({"data": [{"paragraphs": paragraphs}]}))
    convert_questions("en", tmp_path / "squad", tmp_path / "questions")
    rows = list(srsly.read_jsonl(tmp_path / "questions" / "train" / "questions.jsonl"))
    assert len(rows) == 8
    for row in rows:
        assert [row["text"][a:b] for a, b in row["forecasts"][0].values()] == ["When did it shut?", "May"]

    first = run_training(tmp_path / "first", "en", "bytes", 4, corpus=tmp_path / "questions" / "train")
    second = run_training(tmp_path / "second", "en", "bytes", 1, start=first)
    original = layer_weights(transformers.AutoModel.from_pretrained(tmp_path / "first" / "hf"))
    after = [layer_weights(encoder_of(spacy.load(path)).source.transformer) for path in (first, second)]
    assert (after[1] - after[0]).norm() < (after[1] - original).norm()


@needs_cuda
def test_trains_on_a_gpu_in_mixed_precision_and_loads_on_a_cpu(tmp_path):
    cpu = get_current_ops()
    try:
        path = run_training(tmp_path, "ja", "unigram", 40, gpu=0)
        spacy.require_gpu()
        nlp = finspacy.load(path)
        network = encoder_of(nlp).source.transformer
        formats = set()
        network.encoder.layer[0].output.dense.register_forward_hook(lambda *call: formats.add(call[2].dtype))
        assert [findings(doc) for doc in nlp.pipe([NOTE, "", NOTE])] == [LEARNT, ([], []), LEARNT]
        assert network.device.type == "cuda" and formats and torch.float32 not in formats
    finally:
        set_current_ops(cpu)
    nlp = finspacy.load(path)
    assert encoder_of(nlp).source.transformer.device.type == "cpu"
    assert findings(nlp(NOTE)) == LEARNT
