"""What is kept or shared for speed changes no result."""

import gc

import numpy as np
import pytest
import torch
from spacy.training import Example

import finspacy
from finspacy.annotations import set_labels
from finspacy.ml.bilstm import BiLSTM, Padding
from finspacy.ml.layers import Linear

TEXT = "円安により利益が増えました。受注が伸びているため、来期は増収を見込みます。"


@pytest.mark.parametrize("count", [1, 8, 9, 70])
def test_a_ragged_batch_is_read_as_each_sequence_alone(count):
    torch.manual_seed(0)
    lstm, lengths = BiLSTM(12, 16), np.random.default_rng(count).integers(1, 20, count)
    rows = torch.randn(lengths.sum(), 12)
    for _ in range(2):
        forwards, backwards = lstm.directions
        parts = rows.split(lengths.tolist())
        alone = [torch.cat([forwards(part)[0], backwards(part.flip(0))[0].flip(0)], 1) for part in parts]
        with torch.inference_mode():
            torch.testing.assert_close(lstm(rows, Padding(lengths, rows)), torch.cat(alone))
        lstm.load_state_dict(BiLSTM(12, 16).state_dict())


@pytest.mark.parametrize("count", [511, 512, 513, 2_700])
def test_a_linear_layer_reads_every_row(count):
    torch.manual_seed(0)
    layer, rows = Linear(12, 5), torch.randn(count, 12)
    expected = layer(rows)
    with torch.inference_mode():
        torch.testing.assert_close(layer(rows), expected)


def test_a_prediction_between_the_gradient_and_the_step_leaves_no_old_weights():
    nlp, copy = (finspacy.load("ja", only="fin_salience") for _ in range(2))
    pipe, reference = nlp.get_pipe("fin_salience"), nlp.make_doc(TEXT)
    set_labels(reference, {"text": TEXT, "stance": -1})
    nlp(TEXT)  # an encoder that is built for a prediction can still be trained
    pipe.update([Example(nlp.make_doc(TEXT), reference)])
    before = nlp(TEXT).cats
    pipe.finish_update(nlp.create_optimizer())
    assert copy(TEXT).cats == before
    copy.get_pipe("fin_salience").from_bytes(pipe.to_bytes())
    assert copy(TEXT).cats == nlp(TEXT).cats != before


def test_docs_of_the_last_batch_can_be_read_in_another_order(nlp):
    docs = list(nlp.pipe([TEXT, "先行きは不透明です。", "売上は減少しました。"]))
    expected = [doc.cats["fin_uncertainty"] for doc in docs]
    for order in ([1, 2], [2, 0]):
        again = nlp.get_pipe("fin_uncertainty").pipe([docs[i] for i in order])
        assert [doc.cats["fin_uncertainty"] for doc in again] == pytest.approx(
            [expected[i] for i in order], 1e-3
        )


def test_loading_leaves_the_garbage_collector_as_it_was():
    frozen = gc.get_freeze_count()
    with pytest.raises(finspacy.FinspacyError):
        finspacy.load("no such pipeline")
    assert gc.isenabled() and gc.get_freeze_count() == frozen
