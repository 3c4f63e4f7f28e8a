"""The papers' tables and our baselines. Run them from the repository's root, with `python -m`."""
