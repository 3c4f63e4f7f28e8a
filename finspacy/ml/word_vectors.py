"""An encoder that is only a look-up in the pipeline's word vectors, as word2vec is in Yamaoka §3.2."""

from collections.abc import Callable

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from finspacy.errors import PipelineError
from finspacy.ml.small_encoder import Encoder


def build_word_vectors(width: int) -> Encoder:
    return Model("finspacy_word_vectors", _forward, dims={"nO": width})


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    return [_look_up(model, doc) for doc in docs], lambda d_vectors: []


def _look_up(model: Model, doc: Doc) -> Floats2d:
    """Zeros for a word that has no vector."""
    vectors, width = doc.vocab.vectors, model.get_dim("nO")
    if not vectors.size or vectors.shape[1] != width or vectors.mode != "default":
        raise PipelineError(
            f"finspacy.WordVectors.v1 needs a table of word vectors {width} wide, and the pipeline's has "
            f"the shape {vectors.shape}; set `width`, and name word2vec vectors in [initialize.vectors]"
        )
    rows = model.ops.asarray1i([vectors.key2row.get(key, -1) for key in doc.to_array(vectors.attr).tolist()])
    return model.ops.asarray(vectors.data)[rows] * (rows >= 0)[:, None]  # type: ignore[return-value]
