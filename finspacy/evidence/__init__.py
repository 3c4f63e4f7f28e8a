"""The evidence store, the ranking of its cause-effect pairs, and chains of them."""
