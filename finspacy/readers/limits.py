"""How much is read before a file is refused. docs/inputs.md states these."""

from finspacy.documents import MAX_CHARACTERS
from finspacy.errors import InputError

MAX_FILE_BYTES = 100_000_000  # for formats that are parsed whole; CSV and JSONL stream and have no limit
MAX_UNPACKED_BYTES = 500_000_000  # of a zip with the zips inside it
MAX_ZIP_MEMBERS = 20_000
MAX_ZIP_DEPTH = 2  # a zip of zips
MAX_NESTING = 50  # of a row's other values
MAX_PAGES = 2_000
MAX_CELLS = 20_000_000
MAX_LINE_CHARACTERS = 8 * MAX_CHARACTERS  # JSON may spend six characters on one


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"past the limit of {limit:,} {unit}")
