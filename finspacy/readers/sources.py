"""What a format's reader is given: bytes with a name, and the user's options."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from finspacy.documents import Document
from finspacy.errors import InputError
from finspacy.readers.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, check_limit

# Left to choose among all encodings, the library takes short cp932 for Korean, and firm’s for firm痴.
UNICODE = ["utf_8", "utf_16", "utf_32"]
ENCODINGS = {"ja": ["cp932", "euc_jp"], "en": ["cp1252"]}
# Browsers read a page that declares the first as the second.
SUPERSETS = {"shift_jis": "cp932", "latin_1": "cp1252", "ascii": "cp1252"}
OVERLONG_LINE = "\0overlong\n"  # what `Source.lines` gives in place of a line past the limit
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


HIDDEN_TEXT = "passage", "of hidden or struck-out text"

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
    lang: str | None = None  # narrows the encodings to expect
    day_first: bool | None = None  # how to read 01/02/2024
    depth: int = 0  # how many zips hold it
    unpacked: list[int] = field(default_factory=list)  # their running total of bytes

    def error(self, cause: object, row: int | None = None) -> InputError:
        place = self.name if row is None else f"{self.name}, row {row}"
        return InputError(" ".join(f"{place}: {cause}".splitlines()))

    def overlong(self, row: int) -> InputError:
        return self.error(f"past the limit of {MAX_LINE_CHARACTERS:,} characters in a line", row)

    def head(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def content(self) -> bytes:
        check_limit(self.size, MAX_FILE_BYTES, "bytes in a file")
        return self.head(self.size)

    def text(self) -> str:
        content = self.content()
        try:
            text = content.decode(self.encoding) if self.encoding else str(self._detected(content))
        except UnicodeDecodeError as error:
            raise InputError(
                f"byte {error.start:,} is not {self.encoding} text; name the right encoding"
            ) from None
        if "\0" in text:
            raise InputError("binary data, not text")
        return text.removeprefix("\ufeff")

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        """Lines with their ends. Undecodable bytes become lone surrogates, which spoil only their own row."""
        with io.TextIOWrapper(
            self.open(),
            self.encoding or self._detected(self._sample()).encoding,
            "surrogateescape",
            newline="",
        ) as stream:
            yield _bounded_lines(stream)

    def _sample(self) -> bytes:
        sample = self.head(SAMPLE_BYTES)
        if self.size <= SAMPLE_BYTES:
            return sample
        # Cut between characters, at an even length for UTF-16.
        end = max(sample.rfind(mark) for mark in (b"\n", b" ", b">"))
        return sample[: end + end % 2] if end > SAMPLE_BYTES // 2 else self.content()

    def _detected(self, content: bytes) -> Any:
        from charset_normalizer import from_bytes
        from charset_normalizer.utils import any_specified_encoding

        expected = ENCODINGS.get(self.lang or "") or [name for names in ENCODINGS.values() for name in names]
        declared = content[:200].lstrip().startswith(b"<") and any_specified_encoding(content)
        if declared and not declared.startswith("utf"):
            expected = [SUPERSETS.get(declared, declared)]
        matches = from_bytes(content, cp_isolation=UNICODE + expected, threshold=1.0)
        match = min(matches, key=_unlikeliness, default=None)
        if match is None:
            raise InputError(
                "binary data, or text in another language or an unusual encoding, which must be named"
            )
        return match


def _unlikeliness(match: Any) -> tuple[bool, bool]:
    """Matches come best first, but UTF-8 and English can each score better as a few stray kanji."""
    is_stray = match.encoding in ENCODINGS["ja"] and not re.search("[ぁ-ヿ一-鿿]{2}", str(match))
    return "utf_8" not in match.could_be_from_charset, is_stray


def open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _bounded_lines(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) <= MAX_LINE_CHARACTERS:
            yield line.removeprefix("\ufeff")
            continue
        while line and line[-1] not in "\r\n":
            line = stream.readline(MAX_LINE_CHARACTERS)
        yield OVERLONG_LINE
