"""Yamaoka et al., table 1: key sentences and polarity. See docs/papers/yamaoka.md."""
