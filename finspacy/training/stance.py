"""Stances as people write them, in a column or at the head of a note."""

from finspacy.lang import rules_for


def split_stance(text: str, lang: str) -> tuple[int | None, str]:
    """The stance, from -2 to 2, and the text without it."""
    found = rules_for(lang).stance.match(text)
    if not found:
        return None, text
    side = 1 if found["positive"] else -1 if found["negative"] else 0
    return side * (1 if found["mild"] else 2), text[found.end() :]
