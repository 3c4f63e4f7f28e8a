"""Notes for fin_salience: a stance, and perhaps a key sentence (Yamaoka §3.2)."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from finspacy.annotations import LETTER
from finspacy.errors import InputError
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.training.own.inputs import Log, column_of
from finspacy.training.own.spans import with_labels
from finspacy.training.records import Record
from finspacy.training.stance import NUMBER, SIDES, read_scale, split_stance

STANCE_COLUMNS = (
    "stance スタンス 評価 判断 投資判断 レーティング 印象 極性 景気の現状判断 景気の先行き判断 "
    "rating judgement judgment sentiment polarity view label ラベル"
)
KEY_COLUMNS = "keysentence 重要文 キーセンテンス"
VALUES_SHOWN = 6


def note_records(
    rows: list[Record],
    lang: str,
    stance_column: str | None,
    key_column: str | None,
    stances: Mapping[str, str],
    log: Log,
) -> list[Record]:
    cells = ["" if cell is None else str(cell) for cell in column_of(rows, stance_column, STANCE_COLUMNS)]
    scale = read_scale(filter(None, cells), stances)
    _show_scale(scale, Counter(cells), log)
    records = []
    for row, cell, key in zip(rows, cells, column_of(rows, key_column, KEY_COLUMNS), strict=True):
        opening, text = split_stance(row["text"], lang)
        text = _without_rating(text, cell) if cell in scale else text
        side = scale.get(cell, None if opening is None else max(-1, min(1, opening)))
        if not LETTER.search(text):
            log.skip("with nothing but a stance", row["place"])
            continue
        record = row | {"text": text, "stance": side}
        if key is not None:
            record |= _key_sentence(row, text, key, lang, log)
        if side is not None or "key_sentence" in record:
            records.append(record)
        elif cell:
            log.skip("with an unknown stance, which --stance can name", f"{row['place']}: {cell[:20]!r}")
        else:
            log.skip("without a stance", row["place"])
    if rows and not records:
        raise InputError(
            "no row has a stance that finspacy knows; name its column with --stance-column, "
            "and its values with --stance VALUE=positive"
        )
    return records


def _show_scale(scale: dict[str, int], counts: Counter[str], log: Log) -> None:
    for name, side in SIDES.items():
        if cells := [cell for cell, _ in counts.most_common() if scale.get(cell) == side]:
            log.show(f"{name}: {', '.join(cells[:VALUES_SHOWN])} ({sum(counts[c] for c in cells):,} rows)")


def _without_rating(text: str, cell: str) -> str:
    """A note may open by repeating its column, which would give the label away."""
    if NUMBER.fullmatch(cell):
        return text
    ending = r"[】\]）)。.:：\s]" + ("+" if cell[-1].isalpha() else "*")
    return re.sub(rf"^\s*[【\[（(]?{re.escape(cell)}{ending}", "", text, flags=re.IGNORECASE)


def _key_sentence(row: Record, text: str, key: Any, lang: str, log: Log) -> Record:
    """`text` is the row's without its stance. A table quotes the sentence or counts from 1; JSONL from 0."""
    sentences = sentence_bounds(text, rules_for(lang))
    if not isinstance(key, str):
        offset = (
            with_labels(row, {"key_sentence": key}, lang)["sentences"][key][1]
            - 1
            - (len(row["text"]) - len(text))
        )
    elif key.isdecimal():
        offset = sentences[int(key) - 1][0] if 0 < int(key) <= len(sentences) else -1
    else:
        offset = text.find(key.strip())
    if offset < 0:
        log.skip("key sentences that are not in their note", row["place"])
        return {}
    return {"sentences": sentences, "key_sentence": sum(start <= offset for start, _ in sentences[1:])}
