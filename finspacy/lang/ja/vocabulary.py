import re
from collections.abc import Iterator
from datetime import timedelta, timezone
from pathlib import Path

from finspacy.lang.ja.characters import fold
from finspacy.lang.vocabulary import Vocabulary, read_concepts

RUN = re.compile(r"[一-鿿々]+|[ァ-ヺー]+|\d*[a-z][a-z0-9]*")
CONTENT_TAGS = ("名詞", "動詞-一般", "形容詞", "形状詞-一般", "接尾辞-名詞的", "接頭辞", "副詞", "記号")
EMPTY_WORDS = frozenset(
    {"こと", "事", "物", "等", "為", "当", "同", "御", "円", "年", "月", "%", "パーセント"}
)
HEADING = re.compile(r"[^、。]{1,40}(?<![ぁ-ん])。?")
FIGURE = re.compile(
    r"(?:(\d[\d,]*)兆)?(?:(\d[\d,.]*)億)(?:(\d[\d,]*)(百万|千万|万))?|(\d[\d,]*(?:\.\d+)?)(百万|千万|万|千|割|%|倍|兆)"
)
UNITS = {"兆": 1e12, "千万": 1e7, "百万": 1e6, "万": 1e4, "千": 1e3, "割": 10, "%": 1, "倍": 1}


def terms(folded: str) -> list[str]:
    """Latin words, pairs of characters and single kanji: none needs a dictionary."""
    found = []
    for run in RUN.findall(folded):
        found += (
            [run] if run.isascii() else [*map(str.__add__, run, run[1:]), *(run if run[0] >= "一" else ())]
        )
    return found


def figures(folded: str) -> Iterator[tuple[int, int, float]]:
    for found in FIGURE.finditer(folded):
        scales = (1e12, 1e8, UNITS.get(found[4], 0), UNITS.get(found[6], 0))
        digits = (
            re.match(r"\d+(?:\.\d+)?", (found[group] or "0").replace(",", "")) for group in (1, 2, 3, 5)
        )
        yield (
            *found.span(),
            sum(float(part[0]) * scale for part, scale in zip(digits, scales, strict=True) if part),
        )


VOCABULARY = Vocabulary(
    time_zone=timezone(timedelta(hours=9)),
    concepts=read_concepts(Path(__file__).with_name("concepts.tsv")),
    fold=lambda text: fold(text).lower(),
    terms=terms,
    is_content=lambda word, tag: tag.startswith(CONTENT_TAGS) and word not in EMPTY_WORDS,
    is_name=lambda word: bool(RUN.fullmatch(word)),
    is_heading=lambda sentence: bool(HEADING.fullmatch(sentence)),
    figures=figures,
    rise=re.compile(
        r"増(?![減資])|伸[びば長張]|上回|上昇|上が[っりる]|拡大|高騰|急騰|好調|堅調|快調|膨ら|最高|上振れ|上方修正|押し上げ|超え"
    ),
    fall=re.compile(
        r"(?<![増加])減(?![損価])|下回|下落|低下|下が[っりる]|縮[小んみ]|落ち[込こた]|低迷|不振|低調|割れ|割り込|下振れ|下方修正|押し下げ"
    ),
    cost=re.compile(r"^[^、]*?(?:(?<!消)費|コスト|原価|負担)(?!.*(?:利益|売上|[増減][収益]))"),
    turn=re.compile(
        r"ない|なかっ|ません|[^わ]ず[、にと]?$|止ま|とどま|留ま|歯止め|悩|鈍|一巡|一服|脱|赤字|損失|解消|失速|反動|剥落"
    ),
    vague=re.compile(
        r"(?:上記|上述|前述|以上|これら|それら|[こそ](?:の|うした|のような))?の?(?:マイナス|プラス|悪|一時的な)?"
        r"(?:要因|影響|効果|結果|状況|理由|根拠|結論|もの|(?<=の)(?:増加|減少|増減))(?:額|等|など)?(?:[をがは](?:受け|あり|あっ)[ぁ-ん]*)?"
    ),
    question=re.compile(
        r"なぜ|何故|どうして|(?:の|した)?(?:理由|要因|原因)は?(?:何|なに)?(?:ですか|か)?[?。]?$|(?:のですか|のか|の)?\?$|のか$"
    ),
)
