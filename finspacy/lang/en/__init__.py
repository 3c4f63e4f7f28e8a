import re

from finspacy.lang import Rules
from finspacy.lang.en.amounts import AMOUNTS
from finspacy.lang.en.sentences import continues, sentence_ends
from finspacy.lang.en.stance import STANCE

DIGITS = re.compile(r"\d[\d,.]*")
LATIN = re.compile(r"[A-Za-z]")
OTHER_LETTER = re.compile(r"[^\W\d_A-Za-zÀ-ɏ]")
QUOTES = str.maketrans("‘’“”", "''\"\"")


def describe(text: str, norm: str, tag: str) -> tuple[str, tuple[str, str, str, str]]:
    # No tag or norm: a blank pipeline lacks what a stock one sets, and both must give the same result.
    word = DIGITS.sub("0", text.translate(QUOTES).lower())
    shape = "upper" if text.isupper() else "title" if text.istitle() else "lower"
    return word, (word, shape, word[:3], word[-3:])


def is_foreign(text: str) -> bool:
    others = len(OTHER_LETTER.findall(text))
    return others >= 2 and 3 * others > len(LATIN.findall(text))


RULES = Rules(
    name="English",
    tokenizer={"@tokenizers": "spacy.Tokenizer.v1"},
    sentence_ends=sentence_ends,
    continues=continues,
    describe=describe,
    is_foreign=is_foreign,
    stance=STANCE,
    amounts=AMOUNTS,
    why="Why {}?",
    keyword_ending="",
)
