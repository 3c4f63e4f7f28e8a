"""Labels, messages and figures in the reader's language. The source is English; locales/ has the others."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

KANA_OR_KANJI = re.compile(r"[ぁ-ヿ一-鿿]")
LANGUAGE_SAMPLE = 2000  # characters
# The values of results whose names are not yet words.
NAMES = {
    "eps": "EPS",
    "fx": "exchange rates",
    "china": "China",
    "inbound": "inbound visitors",
    "rates": "interest rates",
    "one_off": "one-off items",
    "both": "helped and hurt",
    "trade": "trade and tariffs",
    "currency": "currencies",
    "fiscal": "tax and fiscal policy",
    "monetary": "monetary policy",
    "politics": "politics and war",
    "xbrl": "from the filing's XBRL",
    "table": "from the filing's table",
    "text": "from the text",
}
SYMBOLS = {"USD": "$", "JPY": "¥", "EUR": "€", "GBP": "£"}
ENGLISH_UNITS = ((10**12, "tn"), (10**9, "bn"), (10**6, "m"))


def language_of(text: str | None) -> str:
    """Japanese, if a tenth of it is: an English filing may quote a Japanese name."""
    sample = (text or "")[:LANGUAGE_SAMPLE]
    return "ja" if len(KANA_OR_KANJI.findall(sample)) > sum(map(str.isalpha, sample)) / 10 else "en"


class Wording:
    def __init__(self, lang: str):
        self.lang = lang
        locale = files("finspacy.reports") / "locales" / f"{lang}.toml"
        tables = tomllib.loads(locale.read_text("utf-8")) if locale.is_file() else {}
        self._labels: dict[str, str] = tables.get("labels", {})
        self._messages = [
            (re.compile("(.*?)".join(map(re.escape, english.split("{}")))), translated)
            for english, translated in tables.get("messages", {}).items()
        ]

    def __call__(self, label: str, *values: object) -> str:
        """A label, with `values` in place of each {}."""
        return self._labels.get(label, label).format(*values)

    def name(self, value: str) -> str:
        """Of a metric, theme, topic or the like. One that a user added is shown as it is."""
        english = NAMES.get(value, value.replace("_", " "))
        return self._labels.get(english, english)

    def message(self, message: str) -> str:
        """One that the terminal prints. It stays in English unless the locale knows its wording."""
        for english, translated in self._messages:
            if found := english.fullmatch(message):
                return translated.format(*map(self.message, found.groups()))
        return message

    def money(self, value: float | None, currency: str | None) -> str:
        if value is None:
            return ""
        sign, size = "−" * (value < 0), abs(value)
        if self.lang == "ja":
            return f"{sign}{_in_japanese_units(size)}{self._labels.get(currency or '', currency or '')}"
        scale, unit = next(((scale, unit) for scale, unit in ENGLISH_UNITS if size >= scale), (1, ""))
        symbol = SYMBOLS.get(currency, f"{currency} ") if currency else ""
        return f"{sign}{symbol}{_rounded(size / scale) if unit else _exact(size)}{unit}"

    def figure(self, fact: dict[str, Any]) -> str:
        """Its value, after the one that it replaces if it is a revised forecast."""
        now, before = (self.money(fact.get(key), fact.get("currency")) for key in ("value", "previous_value"))
        return f"{before} → {now}" if now and before and fact.get("revision") in ("raised", "cut") else now

    def change(self, fact: dict[str, Any]) -> str:
        """A percentage or an arrow. For a loss, words, since a percentage of a loss misleads."""
        if turn := loss_of(fact):
            return self(turn)
        if (percent := fact.get("change_percent")) is not None:
            return f"{percent:+,.1f}%".replace("-", "−")
        return {"up": "↑", "down": "↓", "flat": "→"}.get(fact.get("direction") or "", "")


@cache
def wording_for(lang: str) -> Wording:
    return Wording(lang)


def loss_of(fact: dict[str, Any]) -> str | None:
    """What became of a loss, where there is or was one."""
    now, before = fact.get("value"), fact.get("previous_value")
    if now is None or not str(fact.get("metric")).endswith("_profit"):
        return None
    if now >= 0:
        return "turned to profit" if before is not None and before < 0 else None
    if before is not None and before >= 0:
        return "turned to loss"
    if fact.get("direction") == "up":
        return "loss narrowed"
    return "loss widened" if before is not None and before > now else "loss"


def _in_japanese_units(size: float) -> str:
    if size >= 10**12:
        trillions, rest = divmod(int(size) // 10**8, 10**4)
        return f"{trillions:,}兆{f'{rest:,}億' if rest else ''}"
    if size >= 10**8:  # cut short, not rounded, as filings do
        return f"{_exact(size // 10**8 if size >= 10**10 else size // 10**7 / 10)}億"
    return f"{_exact(size // 10**4)}万" if size >= 10**6 else _exact(size)


def _rounded(size: float) -> str:
    return _exact(round(size, 0 if size >= 100 else 1 if size >= 10 else 2))


def _exact(size: float) -> str:
    return f"{size:,.2f}".rstrip("0").rstrip(".")
