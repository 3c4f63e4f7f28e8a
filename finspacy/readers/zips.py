"""Zip files within the limits. Members are read in place, never written to disk."""

import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from finspacy.errors import InputError
from finspacy.readers.limits import MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS, check_limit
from finspacy.readers.sources import Source

ENCRYPTED_FLAG, UTF8_NAME_FLAG = 0x1, 0x800


@contextmanager
def open_zip(source: Source) -> Iterator[tuple[zipfile.ZipFile, dict[str, Source]]]:
    """The zip, and its files by name. The library unpacks no more of a member than its stated size."""
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        entries = [entry for entry in archive.infolist() if not _name(entry).endswith("/")]
        check_limit(len(entries), MAX_ZIP_MEMBERS, "files in a zip")
        if any(entry.flag_bits & ENCRYPTED_FLAG for entry in entries):
            raise InputError("the zip is encrypted; unpack it with its password first")
        # One tally is shared by a zip and all the zips inside it.
        unpacked = source.unpacked or [0]
        size = sum(entry.file_size for entry in entries)
        check_limit(unpacked[0] + size, MAX_UNPACKED_BYTES, "unpacked bytes in a zip")
        unpacked[0] += size
        inner = replace(source, unpacked=unpacked, depth=source.depth + 1)
        members = {}
        for entry in entries:
            name = _name(entry)
            opener = partial(archive.open, entry)
            members[name] = replace(inner, name=f"{source.name}:{name}", size=entry.file_size, open=opener)
        yield archive, dict(sorted(members.items()))


def _name(entry: zipfile.ZipInfo) -> str:
    """The library takes an unflagged name for cp437, but macOS writes UTF-8 and Japanese Windows cp932."""
    # On Windows, `filename` has a slash for the second byte of 予 and 表, which is a backslash.
    name = entry.orig_filename
    if not entry.flag_bits & UTF8_NAME_FLAG:
        for encoding in ("utf-8", "cp932"):
            with suppress(UnicodeError):
                name = entry.orig_filename.encode("cp437").decode(encoding)
                break
    return unicodedata.normalize("NFC", name).replace("\\", "/")
