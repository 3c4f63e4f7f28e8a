"""An encoder for the tiny settings: untrained, and over bytes, so it reads any language with no download."""

from pathlib import Path
from typing import Any

from tokenizers.pre_tokenizers import ByteLevel
from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

SIZES: Any = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}


def build_tiny_encoder(parent: Path) -> str:
    folder = parent / "encoder"
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    RobertaTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, merges=[]).save_pretrained(folder)
    config = RobertaConfig(vocab_size=len(pieces), max_position_embeddings=514, **SIZES)
    RobertaModel(config).save_pretrained(folder)
    return str(folder)
