"""The paragraphs of a filing, as our labels count them.

This does not use `finspacy.read`, because a label's offsets must not move when a reader improves.
"""

from collections.abc import Iterable
from pathlib import Path

import lxml.html

BLOCKS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6")


def paragraphs_of(files: Iterable[Path]) -> list[str]:
    """The innermost blocks of HTML files. Those in a table count only if they end a sentence."""
    found = []
    for path in files:
        page = lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
        for block in page.iter(BLOCKS):
            if next(block.iterdescendants(BLOCKS), None) is None:
                text = " ".join(block.text_content().split())
                in_table = next(block.iterancestors("table"), None) is not None
                is_prose = len(text) > 20 and text.endswith(("。", "."))
                if any(map(str.isalpha, text)) and (is_prose or not in_table):
                    found.append(text)
    return found
