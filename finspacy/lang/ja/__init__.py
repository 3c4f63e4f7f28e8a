import re

from finspacy.lang import Rules
from finspacy.lang.ja.amounts import AMOUNTS
from finspacy.lang.ja.characters import fold
from finspacy.lang.ja.sentences import continues, sentence_ends
from finspacy.lang.ja.stance import STANCE

JAPANESE = re.compile(r"[ぁ-ヿ一-鿿ｦ-ﾟ⺀-⿕]")
# A long run counts as several words, for scripts that have no spaces.
FOREIGN_WORD = re.compile(r"[^\W\d_ぁ-ヿ一-鿿ｦ-ﾟ々Ａ-ｚ]{2,10}")
ADDRESS = re.compile(r"(?:https?://|www\.|@)[!-~]+")
DIGITS = re.compile(r"\d[\d,.]*")


def describe(text: str, norm: str, tag: str) -> tuple[str, tuple[str, str, str, str]]:
    surface = DIGITS.sub("0", fold(text).lower())
    # The surface keeps what the norm drops: し and した are both 為る.
    return DIGITS.sub("0", norm.lower()), (surface, tag, surface[:1], surface[-1:])


def is_foreign(text: str) -> bool:
    words = len(FOREIGN_WORD.findall(ADDRESS.sub("", text)))
    return words >= 3 and words > 4 * len(JAPANESE.findall(text))


RULES = Rules(
    name="Japanese",
    tokenizer={"@tokenizers": "finspacy.JapaneseTokenizer.v1", "split_mode": "C"},
    sentence_ends=sentence_ends,
    continues=continues,
    describe=describe,
    is_foreign=is_foreign,
    stance=STANCE,
    amounts=AMOUNTS,
    why="なぜ{}のか？",
    keyword_ending="[感性さ定視]?",
    host_tokenizers=({"split_mode": "A"},),
)
