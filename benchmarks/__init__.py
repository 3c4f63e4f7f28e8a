"""Measurements of the shipped pipelines. `spacy project run figures` writes them into the docs."""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # read when torch is imported, here and in child processes
