"""The `start` step: the weights that training begins with."""

from collections import Counter
from pathlib import Path

import safetensors.torch
import srsly
import torch

from finspacy.lang import rules_for
from finspacy.loading import blank
from finspacy.ml.weights import save_half
from recipes.encoders import RELEASED_HEADS, input_layers, load_encoder
from recipes.word_table import add_words, general_vectors

NEW_WORDS = 3_000


def warm_start(
    lang: str, release: Path, pretrained: Path, corpus: Path, output: Path, general: str = "none"
) -> None:
    """Write to OUTPUT the PRETRAINED encoder with CORPUS's words added, and RELEASE's heads, fitted to it."""
    nlp, describe = blank(lang), rules_for(lang).describe
    texts = (
        record["text"] for path in sorted(corpus.glob("written_*.jsonl")) for record in srsly.read_jsonl(path)
    )
    words = Counter(
        describe(token.text, token.norm_, token.tag_)[0] for doc in nlp.pipe(texts) for token in doc
    )
    encoder = load_encoder(pretrained / "encoder.safetensors")
    add_words(encoder, (word for word, _ in words.most_common()), NEW_WORDS, general_vectors(general), {})
    save_half(encoder, output / "encoder.safetensors")
    as_released = safetensors.torch.load_file(pretrained / "as_released.safetensors")
    weight, bias = as_released["weight"].float(), as_released["bias"].float()
    for name in RELEASED_HEADS:
        state = {
            key: t.float() for key, t in safetensors.torch.load_file(release / f"{name}.safetensors").items()
        }
        # The layers that read the encoder take in the map from its vectors to the released encoder's.
        for layer in input_layers(name, state):
            state[f"{layer}.bias"] += state[f"{layer}.weight"] @ bias
            state[f"{layer}.weight"] = state[f"{layer}.weight"] @ weight
        if name == "fin_causal":
            state["arguments.reads_lists"] = torch.tensor(True)
        safetensors.torch.save_file(state, output / f"{name}.safetensors")
