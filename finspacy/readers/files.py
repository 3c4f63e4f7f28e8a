"""The inputs under a path."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from finspacy.readers.registry import is_registered, suffix_of

PACKAGE_FOLDERS = ("XBRLData", "XBRL", "XBRL_TO_CSV")
FILING_PARTS = ("Summary", "Attachment", "PublicDoc")
EDINET_PAGE = re.compile(r"(?i)0\d{6}(?:_.*)?\.html?$")
EDINET_COVER = re.compile(r"(?i)0000000(?:_.*)?\.html?$")
# Hidden files, Office lock files, and what Windows and macOS leave in folders and zips.
LITTER = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$")
# Pictures, styles and taxonomies come with web pages and filings. Any other unknown file is reported.
COMPANIONS = {"png", "jpg", "jpeg", "gif", "svg", "css", "js", "xsd", "xml"}


def find_files(path: str | PathLike[str]) -> Iterator[Path]:
    """The inputs that `read(path)` visits, in its order. An unpacked package is one input."""
    return _walk(Path(path), ())


def is_skipped(name: str) -> bool:
    ending = suffix_of(name)
    return bool(LITTER.match(name)) or (ending in COMPANIONS and not is_registered(ending))


def is_report(names: list[str]) -> bool:
    """Whether files are the cover and the other numbered pages of one EDINET report, and nothing else."""
    return all(map(EDINET_PAGE.match, names)) and sum(bool(EDINET_COVER.match(name)) for name in names) == 1


def is_package(folder: Path) -> bool:
    """Whether a folder is one TDnet or EDINET filing, rather than a collection that holds some."""
    try:
        children = [child for child in folder.iterdir() if not is_skipped(child.name)]
        if folder.name in FILING_PARTS or folder.name == "XBRL_TO_CSV":
            return any(re.search(r"ixbrl\.htm|^qualitative\.htm|^jp\w+-.*\.csv", c.name) for c in children)
        if is_report([child.name for child in children]):
            return True
        wrappers = (*PACKAGE_FOLDERS, *FILING_PARTS, "AuditDoc")
        return all(child.name in wrappers for child in children) and any(map(is_package, children))
    except OSError:
        return False


def _walk(path: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    if str(path) == "-" or not path.is_dir() or is_package(path):
        yield path
        return
    if path.resolve() in ancestors:  # a link back to a folder above
        return
    try:
        names = sorted(child.name for child in path.iterdir() if not is_skipped(child.name))
    except OSError:
        yield path  # the reader will report the error
        return
    for name in names:
        yield from _walk(path / name, (*ancestors, path.resolve()))
