"""Reads the subtitles of an earnings call, as one document."""

import re

from finspacy import Document

CUE = re.compile(r"^\d+\r?\n[\d:,]+ --> [\d:,]+\r?\n", re.MULTILINE)


def read_subtitles(source):
    yield Document("\n".join(part.strip() for part in CUE.split(source.text())).strip(), kind="call")
