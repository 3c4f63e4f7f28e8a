"""What is particular to TDnet: an attachment without its summary, and the standard tables of a PDF."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from finspacy.readers.blocks import Block

PACKAGE_FOLDERS = ("Attachment", "XBRLData")
# The note that IFRS requires: its heading, then the company's name.
REPORTING_ENTITY = re.compile(r"報告企業[）)]?\n\n([^\n、。（(]{2,40}) ?[（(]以下、? ?「?当[社行]")

CELL = re.compile(r"[△▲-]?\d[\d,]*(?:\.\d+)?|[-―—‐−]")
PERIOD_ROW = re.compile(r"((?:\d{4}|令和 ?\d+) ?年 ?\d+ ?月期(?: ?(?:第 ?\d ?四半期|中間期))?) (.*)")
FORECAST_ROW = re.compile(r"((?:前回|今回)\D{0,12}?(?:\( ?[AB] ?\))?) ([△▲\d].*)")
COLUMN = re.compile(
    r"1株当たり|売上高|売上収益|営業収益|経常収益|[調修]整後\S*|事業利益|コア営業利益|営業利益|経常利益|税引前|EBITDA|包括利益|純利益|当期利益|四半期利益|中間利益"
)
STANDARD_ORDER = ["営業利益", "経常利益"]


def is_attachment(source: str) -> bool:
    return bool(re.search(r"qualitative[^/\\]*\.html?$", source, re.IGNORECASE))


def attachment_details(path: Path, text: str, details: dict[str, Any]) -> dict[str, Any]:
    """An attachment seldom names its company, so its folder's name stands in, marked as a guess."""
    details = details | {"kind": "訂正" * details.get("kind", "").startswith("訂正") + "決算短信"}
    if "name" in details:
        return details
    if entity := REPORTING_ENTITY.search(text):
        return details | {"name": entity[1]}
    place = Path(re.sub(r"(?i)\.zip:", "/", str(path.absolute())))
    own_part = re.sub("(?i)qualitative", "", place.stem).strip("_- ()0123456789")
    folders = (folder.name for folder in place.parents if folder.name not in PACKAGE_FOLDERS)
    name = unicodedata.normalize("NFC", own_part or next(folders, ""))
    return details | ({"name": name, "name_is_guessed": True} if name and "company" not in details else {})


def standard_tables(lines: list[str]) -> list[Block]:
    """The results on a 決算短信's first page, or the forecasts of a revision, from a PDF's lines.

    Only the standard form is read, in which the four line items come in their usual order.
    """
    lines = [re.sub(r"([△▲]) ", r"\1", unicodedata.normalize("NFKC", line)) for line in lines]
    blocks: list[Block] = []
    for number, line in enumerate(lines[:-1]):
        is_results = bool(PERIOD_ROW.fullmatch(line))
        pattern = PERIOD_ROW if is_results else FORECAST_ROW
        rows = [row for each in lines[number : number + 2] if (row := pattern.fullmatch(each))]
        if len(rows) < 2:
            continue
        above = lines[max(0, number - 10) : number]
        starts = [i for i, each in enumerate(above) if re.search("経営成績|業績予想|予想数値|運用状況", each)]
        above = above[starts[-1] :] if starts else []
        header = "".join(above[1:]).replace(" ", "")
        columns = [name for name in COLUMN.findall(header) if name not in ("1株当たり", "純利益")]
        cells = [row[2].split() for row in rows]
        is_standard = columns[1:] == STANDARD_ORDER and "純利益" in header and "百万円" in header
        widths = (8,) if is_results else (4, 5)
        if is_standard and all(len(row) in widths and all(map(CELL.fullmatch, row)) for row in cells):
            amounts = [row[::2] if is_results else row[:4] for row in cells]
            grid = [["(百万円)", *columns, "親会社株主に帰属する当期純利益"]]
            grid += [[row[1], *values] for row, values in zip(rows, amounts, strict=True)]
            blocks += [Block(above[0]), Block("", grid=grid)]
    return blocks
