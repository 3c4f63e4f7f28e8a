import re
from collections.abc import Callable
from datetime import UTC
from functools import cache
from pathlib import Path

from spacy.lang.en import English
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc

from finspacy.lang.glossary import Glossary
from finspacy.lang.vocabulary import Vocabulary

WORD = re.compile(r"\d+[a-z]\w*|[a-z][a-z0-9]+")
EMPTY_WORDS = STOP_WORDS - {"up", "down", "top", "bottom", "more", "less"}
STEM = 6
PLURAL_OR_GAP = re.compile(r"(?<=[a-rt-z])s(?![a-z])|[ _-]")


@cache
def _tokenizer() -> Callable[[str], Doc]:
    return English().tokenizer


VOCABULARY = Vocabulary(
    time_zone=UTC,
    glossary=Glossary(Path(__file__).with_name("glossary.tsv"), key=lambda word: PLURAL_OR_GAP.sub("", word)),
    tokens=lambda sentence: [(token.text, "", "", token.idx) for token in _tokenizer()(sentence)],
    fold=str.lower,
    terms=lambda folded: [
        word.removesuffix("s")[:STEM] for word in WORD.findall(folded) if word not in EMPTY_WORDS
    ],
    is_content=lambda word, tag: word not in EMPTY_WORDS and any(map(str.isalnum, word)),
    is_heading=lambda sentence: len(sentence) <= 80 and sentence[-1] not in ".!?;,",
    vague=re.compile(
        r"(?:(?:the|this|that|these|those|it|which|same|above|factors?|impacts?|effects?|reasons?) ?)+"
    ),
    question=re.compile(
        r"(?i)^(?:why(?: (?:did|does|do|is|are|was|were|has|have))?|what (?:caused|drove)|reasons? for)\b|\?$"
    ),
)
