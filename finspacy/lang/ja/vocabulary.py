import re
import threading
from datetime import timedelta, timezone
from functools import cache
from pathlib import Path

from sudachipy import Dictionary

from finspacy.lang.glossary import Glossary
from finspacy.lang.ja.characters import RADICALS, fold
from finspacy.lang.vocabulary import Vocabulary

RUN = re.compile(r"[一-鿿々]+|[ァ-ヺー]+|\d*[a-z][a-z0-9]*")
CONTENT_TAGS = ("名詞", "動詞-一般", "形容詞", "形状詞-一般", "接尾辞-名詞的", "接頭辞", "副詞", "記号")
EMPTY_WORDS = frozenset(
    {"こと", "事", "物", "等", "為", "当", "同", "御", "円", "年", "月", "%", "パーセント"}
)
HEADING = re.compile(r"[^、。]{1,40}(?<![ぁ-ん])。?")
_threads = threading.local()


def terms(folded: str) -> list[str]:
    """Latin words, pairs of characters and single kanji: none needs a dictionary."""
    found = []
    for run in RUN.findall(folded):
        found += (
            [run] if run.isascii() else [*map(str.__add__, run, run[1:]), *(run if run[0] >= "一" else ())]
        )
    return found


def tokens(sentence: str) -> list[tuple[str, str, str, int]]:
    """Straight from Sudachi, which is twice as fast as making a Doc."""
    if not hasattr(_threads, "sudachi"):  # one instance cannot serve two threads
        _threads.sudachi = _dictionary().create("A", fields={"pos", "normalized_form"})
    morphemes = _threads.sudachi.tokenize(sentence.translate(RADICALS))
    return [(m.raw_surface(), m.normalized_form(), _tag(m.part_of_speech_id()), m.begin()) for m in morphemes]


@cache
def _dictionary() -> Dictionary:
    return Dictionary()


@cache
def _tag(number: int) -> str:
    return "-".join(part for part in (_dictionary().pos_of(number) or ())[:4] if part != "*")


VOCABULARY = Vocabulary(
    time_zone=timezone(timedelta(hours=9)),
    glossary=Glossary(Path(__file__).with_name("glossary.tsv"), key=str),
    tokens=tokens,
    fold=lambda text: fold(text).lower(),
    terms=terms,
    is_content=lambda word, tag: tag.startswith(CONTENT_TAGS) and word not in EMPTY_WORDS,
    is_heading=lambda sentence: bool(HEADING.fullmatch(sentence)),
    vague=re.compile(
        r"(?:上記|上述|前述|以上|これら|それら|[こそ](?:の|うした|のような))?の?(?:マイナス|プラス|悪|一時的な)?"
        r"(?:要因|影響|効果|結果|状況|理由|根拠|結論|もの|(?<=の)(?:増加|減少|増減))(?:額|等|など)?(?:[をがは](?:受け|あり|あっ)[ぁ-ん]*)?"
    ),
    question=re.compile(
        r"なぜ|何故|どうして|(?:の|した)?(?:理由|要因|原因)は?(?:何|なに)?(?:ですか|か)?[?？。]?$|(?:のですか|のか|の)?[?？]$|のか$"
    ),
)
