"""One reader for each file format. `finspacy.readers.registry` says which takes a file."""
