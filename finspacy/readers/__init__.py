"""Files, folders and standard input as Documents. docs/inputs.md is the manual."""

from finspacy.readers.files import find_files
from finspacy.readers.reading import read
from finspacy.readers.registry import file_readers
from finspacy.readers.rows import read_rows
from finspacy.readers.sources import LeftOut, Source

__all__ = ["LeftOut", "Source", "file_readers", "find_files", "read", "read_rows"]
