"""Kuwana and Sasaki: which negatives to train an uncertainty classifier on. See docs/papers/kuwana.md."""
