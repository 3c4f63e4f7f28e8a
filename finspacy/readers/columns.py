"""Which column holds what, and a row as a Document."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Any

from finspacy.documents import MAX_CHARACTERS, Document
from finspacy.errors import InputError
from finspacy.metadata import company_and_name, normalise_date
from finspacy.readers.dates import DateReader
from finspacy.readers.limits import MAX_NESTING, check_limit
from finspacy.readers.sources import Results, Source

# In order of preference, and as `plain_name` spells them.
USUAL_NAMES = {
    "text": "text 本文 コメント テキスト body comment comments content article 記事 記事本文 文章 内容 "
    "追加説明及び具体的状況の説明 景気の先行きに対する判断理由 sentence note notes メモ 所見 "
    "summary 概要 要約 headline 見出し",
    "id": "id docid documentid 文書id 書類管理番号 記事id 管理番号",
    "company": "company 証券コード 銘柄コード コード 会社コード 企業コード code companycode "
    "securitiescode seccode stockcode ticker symbol ティッカー 銘柄 edinetcode edinetコード",
    "published": "published 日付 date 公表日 開示日 発表日 提出日 発行日 掲載日 公開日 配信日 年月日 "
    "日時 開示日時 提出日時 配信日時 publishedat publisheddate publicationdate filingdate "
    "datetime timestamp 作成日 年月 yearmonth",
    "kind": "kind 種別 文書種別 書類種別 種類 doctype documenttype",
    "name": "name companyname 会社名 企業名 銘柄名 社名 提出者名",
}
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
PLAIN_TYPES = frozenset({str, int, type(None)})

Row = tuple[int, dict[str, Any]]
Rows = Iterator[Row | InputError]


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def find_columns(header: Iterable[str], named: Mapping[str, str]) -> dict[str, str]:
    """The column of each field that has one: the one that the user named, or else one with a usual name."""
    return _find_columns(tuple(header), tuple(named.items()))


@lru_cache(maxsize=256)
def _find_columns(header: tuple[str, ...], named: tuple[tuple[str, str], ...]) -> dict[str, str]:
    free = {plain_name(name): name for name in reversed(header)}
    found = {field: free[plain_name(name)] for field, name in named if plain_name(name) in free}
    for field, usual in USUAL_NAMES.items():
        candidates = [
            free[name] for name in usual.split() if name in free and free[name] not in found.values()
        ]
        if candidates and field not in dict(named):
            found[field] = candidates[0]
    return found


def column_values(rows: Iterable[Row | InputError], field: str, named: Mapping[str, str]) -> Iterator[Any]:
    for row in rows:
        if isinstance(row, tuple) and (column := find_columns(row[1], named).get(field)):
            yield row[1][column]


def text_columns(header: Iterable[str]) -> list[str]:
    """Every column with a usual name for the text."""
    return [name for name in header if plain_name(name) in USUAL_NAMES["text"].split()]


def required_columns(header: list[str], named: Mapping[str, str]) -> dict[str, str]:
    """As `find_columns`, but the text and every named column must be there."""
    columns = find_columns(header, named)
    present = ", ".join(name[:30] for name in header[:20])
    for field, name in named.items():
        if field not in columns:
            raise InputError(f"no {field} column {name!r} among {present}")
    if "text" not in columns:
        raise InputError(
            f"no text column among {present}; name it with --text-column, or call it text, 本文 or コメント"
        )
    return columns


def row_details(
    values: Mapping[str, Any], columns: Mapping[str, str], read_date: DateReader = normalise_date
) -> dict[str, Any]:
    """The id, company, published, kind and name that a row states."""
    details: dict[str, Any] = {}
    for field, column in columns.items():
        if field == "text" or (cell := values[column]) is None:
            continue
        if isinstance(cell, (dict, list, bool)):
            raise InputError(f"{column!r} must be a string or a number")
        if field == "company":
            value, name = company_and_name(cell)
            if name:
                details.setdefault("name", name)
        else:
            value = read_date(cell) if field == "published" else str(cell).strip()
        if value:
            details[field] = value
    return details


def row_document(
    source: Source,
    number: int,
    values: dict[str, Any],
    columns: Mapping[str, str],
    read_date: DateReader = normalise_date,
) -> Results:
    """The row's document, or its error."""
    try:
        values = json_safe(values)
        meta = {name: value for name, value in values.items() if name not in columns.values()}
        details = row_details(values, columns, read_date)
    except InputError as error:
        yield source.error(error, number)
    else:
        yield Document(values[columns["text"]], source=source.name, row=number, meta=meta, **details)


def record_document(
    values: dict[str, Any], named: Mapping[str, str], read_date: DateReader = normalise_date, **place: Any
) -> Document:
    """A row of typed values, as Parquet and Ray hold them."""
    columns = find_columns(values, named)
    text = values[columns["text"]]
    if not isinstance(text, str | None):
        raise InputError(f"{columns['text']!r} must be a string")
    check_limit(len(text or ""), MAX_CHARACTERS, "characters in a document")
    meta = {name: value for name, value in values.items() if name not in columns.values()}
    return Document(text or "", meta=json_safe(meta), **row_details(values, columns, read_date), **place)


def json_safe(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        if not value.isascii() and LONE_SURROGATE.search(value):
            raise InputError("holds bytes that are not text in the file's encoding; name the right encoding")
        return value
    if value is None or isinstance(value, int):
        return value
    check_limit(depth, MAX_NESTING, "levels of nesting")
    if isinstance(value, dict):
        # Most rows hold only strings and whole numbers, which one look at the whole row can pass.
        if PLAIN_TYPES.issuperset(map(type, value.values())):
            json_safe("".join(map(str, (*value, *value.values()))))
            return value
        return {json_safe(key): json_safe(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_safe(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, date):
        return normalise_date(value)
    return str(value) if isinstance(value, time | timedelta | bytes) else value
