"""Look-alike characters that PDFs give in place of ordinary kanji."""

import unicodedata

# NFKC maps the Kangxi radicals, but hardly any of the CJK Radicals Supplement.
RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻑⻘⻝⻤⻨⻩⻫⻭⻯⻲⺎⺏⺐⺒⺓⺔⺛⺞⺢⻂⻉⻣⻱",
    "母民虎西長青食鬼麦黄斉歯竜亀兀尣尢巳幺彑旡歹氺衤贝骨龜",
) | {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(RADICALS))
