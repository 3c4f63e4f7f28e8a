"""Text that a company has withdrawn. A correction marks it, or restates it with other figures."""

import re
import unicodedata

from finspacy.evidence.pairs import Source

CORRECTING_KIND = re.compile(r"訂正|/a$|\b(?:correction|amendment|amended)\b", re.IGNORECASE)
# A label opens a line or stands in brackets. In running prose the same words mark nothing.
LABEL = re.compile(
    r"(?:^[^\w\n]*(?:[\d０-９]+[^\w\n]+)?|[（(【＜<〔［\[])[ 　]*"
    r"(?:(?P<wrong>訂[ 　]?正[ 　]?前|誤|as (?:previously|originally) (?:reported|filed)|before correction)"
    r"|訂[ 　]?正[ 　]?後|正|as (?:corrected|restated|amended)|after correction)"
    r"[ 　]*(?:[）)】＞>〕］\]:：]|$)",
    re.IGNORECASE | re.MULTILINE,
)
LABEL_WORDS = ("訂", "誤", "orrect", "ORRECT", "estated", "mended")


def is_correction(text: str, kind: str) -> bool:
    return bool(CORRECTING_KIND.search(kind) or (any(map(text.__contains__, LABEL_WORDS)) and _wrong(text)))


def _wrong(text: str) -> list[range]:
    """From each 訂正前 to the 訂正後 that answers it."""
    labels = list(LABEL.finditer(text))
    return [
        range(label.start(), following.start())
        for label, following in zip(labels, labels[1:], strict=False)
        if label["wrong"] and not following["wrong"]
    ]


class Correction:
    def __init__(self, source: Source):
        self.source, self.wrong = source, _wrong(source.content.text)
        withdrawn: set[str] = set()
        standing: set[str] = set()
        for start, end in source.content.sentences:
            wording = _wording(LABEL.sub("", source.content.text[start:end]))
            (withdrawn if self._is_wrong(end - 1) else standing).add(wording)
        self.withdrawn, self.standing = withdrawn - standing, standing
        # An amended report repeats the original without saying what changed.
        self.restated = set() if self.wrong else set(map(_without_figures, standing))

    def withdraws(self, source: Source, sentence: int) -> bool:
        """Call this for a document of the same company, once this correction is published."""
        if source.id == self.source.id:
            return self._is_wrong(source.content.sentences[sentence][1] - 1)
        if (source.moment or 0) > (self.source.moment or float("inf")):
            return False
        wording = _wording(source.sentence(sentence))
        is_restated = wording not in self.standing and _without_figures(wording) in self.restated
        return is_restated or wording in self.withdrawn

    def _is_wrong(self, offset: int) -> bool:
        return any(offset in stretch for stretch in self.wrong)


def _wording(sentence: str) -> str:
    return re.sub(r"[^\w.]|\.(?!\d)", "", unicodedata.normalize("NFKC", sentence).casefold())


def _without_figures(wording: str) -> str:
    return re.sub(r"[\d.]+", "0", wording)
