"""The transformer tier: one Hugging Face encoder, which all the heads share."""

from importlib.util import find_spec

from finspacy.errors import PipelineError

if not find_spec("spacy_transformers"):
    raise PipelineError('this pipeline has a transformer; run: pip install "finspacy[transformers]"')
