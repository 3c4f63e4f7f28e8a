"""A zip: one filing, several, or any files that finspacy reads."""

import re
from collections import defaultdict
from dataclasses import replace
from posixpath import basename, dirname

from finspacy.errors import InputError
from finspacy.readers.files import PACKAGE_FOLDERS, is_report, is_skipped
from finspacy.readers.filings.package import read_package
from finspacy.readers.limits import MAX_ZIP_DEPTH, check_limit
from finspacy.readers.registry import read_source
from finspacy.readers.sources import Results, Source
from finspacy.readers.zips import open_zip

IN_PACKAGE = re.compile(rf"(?:(.*?)/)??(?:{'|'.join(PACKAGE_FOLDERS)}|PublicDoc|AuditDoc)/")
# Office files are zips too, and on standard input have no name to say so.
OFFICE_PARTS = {"word/document.xml": "docx", "xl/workbook.xml": "xlsx"}
OTHER_OFFICE_PARTS = {
    "[Content_Types].xml",
    "META-INF/manifest.xml",
    "META-INF/container.xml",
    "Index/Document.iwa",
}


def read(source: Source) -> Results:
    check_limit(source.depth + 1, MAX_ZIP_DEPTH, "zips inside one another")
    with open_zip(source) as (_, members):
        if office := [name for part, name in OFFICE_PARTS.items() if part in members]:
            yield from read_source(source, office[0])
            return
        wanted = {name: member for name, member in members.items() if not _is_litter(name)}
        if not wanted:
            raise InputError("the zip has no files to read")
        if OTHER_OFFICE_PARTS & members.keys():
            raise InputError(
                "a presentation or another office file that finspacy does not read; save it as PDF"
            )
        folders = defaultdict(list)
        for name in wanted:
            folders[dirname(name)].append(basename(name))
        reports = {folder for folder, names in folders.items() if is_report(names)}
        packages: dict[str | None, dict[str, Source]] = defaultdict(dict)
        for name, member in wanted.items():
            if folder := IN_PACKAGE.match(name):
                packages[folder[1]][name] = member
            elif dirname(name) in reports:
                packages[dirname(name)][name] = member
            elif not name.endswith("XbrlSearchDlInfo.csv"):  # the list that EDINET adds to a download
                yield from read_source(member)
        for root, files in packages.items():
            name = f"{source.name}:{root}" if root else source.name
            yield from read_package(replace(source, name=name), files)


def _is_litter(name: str) -> bool:
    return any(is_skipped(part) for part in name.split("/") if part not in (".", ".."))
