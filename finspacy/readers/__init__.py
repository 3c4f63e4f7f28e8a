"""Files, folders and standard input as Documents. docs/inputs.md is the manual."""

from finspacy.readers.files import find_files
from finspacy.readers.reading import read
from finspacy.readers.rows import read_rows

__all__ = ["find_files", "read", "read_rows"]
