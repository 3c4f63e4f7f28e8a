"""A page is sent on, so it does not show where the sender keeps files."""

import re

# The folders of a POSIX, Windows or network path. A folder's name may hold spaces, but does not end in one.
FOLDERS = re.compile(r"(?<![^\s(\"'])(?:[A-Za-z]:[/\\]|\\\\|/(?=\S))(?:[^/\\:\n]*[^/\\:\s(][/\\])*")


def without_folders(text: object) -> str:
    """An id or a message, with each absolute path cut to its file's name."""
    return FOLDERS.sub("", str(text))
