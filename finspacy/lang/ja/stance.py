"""The stance that opens an analyst's memo (Yamaoka §3): ややポジティブ。, ややネガ, 【ポジ】."""

import re

STANCE = re.compile(
    r"\s*[【\[(（<＜「]?(?:(?:印象|評価|スタンス|判断)[はが:：]?\s*)?(?P<mild>やや|若干|少し|少々)?"
    r"(?:(?P<positive>ポジティブ|ポジ|強気)|(?P<negative>ネガティブ|ネガ|弱気)|ニュートラル|中立)"
    r"(?:寄り|な印象|視)?(?:です)?(?:[（(][^）)\n]{1,12}[）)])?"
    # A word that merely starts with these letters (ポジション) is not a stance.
    r"(?:[】\])）>＞」。．.、,:：!！\s]+|$)"
)
