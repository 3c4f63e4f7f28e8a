"""The public corpora, and our labels on them."""
