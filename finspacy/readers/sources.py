"""What a format's reader is given: bytes with a name, and the user's options."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.limits import MOST_FILE_BYTES, MOST_LINE_CHARACTERS, check_limit

# Left to choose among all encodings, the library takes short cp932 for Korean.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "euc_jp", "cp1252"]
SAMPLE_BYTES = 1 << 18


@dataclass(frozen=True)
class LeftOut:
    """A part of a sound file that was not read, such as a hidden sheet or a row without text."""

    place: str  # the file, with the first such row
    unit: str  # what is counted, in the singular
    cause: str  # completes "left out 3 rows …"
    count: int = 1

    def __str__(self) -> str:
        return f"{self.place}: left out {self.count:,} {self.unit}{'s' * (self.count != 1)} {self.cause}"


# Readers yield the error of one row or member, so that they can go on to the next.
Results = Iterator[Document | InputError | LeftOut]


@dataclass(frozen=True)
class Source:
    """A file, a zip's member or standard input. Read it with `text`, `lines`, `content` or `open`."""

    name: str  # the path as given, or package:member
    size: int
    open: Callable[[], IO[bytes]]
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    depth: int = 0  # how many zips hold it
    unpacked: list[int] = field(default_factory=list)  # their running total of bytes

    def error(self, cause: object, row: int | None = None) -> InputError:
        place = self.name if row is None else f"{self.name}, row {row}"
        return InputError(" ".join(f"{place}: {cause}".splitlines()))

    def head(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def content(self) -> bytes:
        check_limit(self.size, MOST_FILE_BYTES, "bytes in a file")
        return self.head(self.size)

    def text(self) -> str:
        content, encoding = self.content(), self._encoding()
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            raise InputError(
                f"byte {error.start:,} is not {encoding} text; name the right encoding"
            ) from None
        if "\0" in text:
            raise InputError("binary data, not text")
        return text.removeprefix("\ufeff")

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        """Lines with their ends. Undecodable bytes become lone surrogates, which spoil only their own row."""
        with io.TextIOWrapper(self.open(), self._encoding(), "surrogateescape", newline="") as stream:
            yield _bounded_lines(stream)

    def _encoding(self) -> str:
        if self.encoding:
            return self.encoding
        from charset_normalizer import from_bytes

        sample = self.head(SAMPLE_BYTES)
        if self.size > SAMPLE_BYTES:
            # Cut between characters, at an even length for UTF-16.
            end = max(sample.rfind(mark) for mark in (b"\n", b" ", b">"))
            sample = sample[: end + end % 2] if end > SAMPLE_BYTES // 2 else self.content()
        matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1.0)
        # They come best first, but a few words of UTF-8 can score better as cp932.
        match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
        if match is None:
            raise InputError("binary data, or text in an unusual encoding that must be named")
        return match.encoding


def open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _bounded_lines(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(MOST_LINE_CHARACTERS + 1):
        check_limit(len(line), MOST_LINE_CHARACTERS, "characters in a line")
        yield line.removeprefix("\ufeff")
