"""The words that bound a cause, an effect or a subject. Each pattern matches at the end of a text."""

import re

CONNECTIVE = re.compile(
    r"(また|一方で?|他方|しかし(ながら)?|ただし?|なお|さらに|更に|加えて|そして|そこで|[そこ]の(他|ほか))$"
)
AND = re.compile(r"(また|さらに|更に|そして|加えて)$")  # connectives that also join the members of a list
CONTRAST = re.compile(
    r"(ものの|(?<=[たるすいだん])が|けれども?|けど|一方で?|[反半]面|にも(かか|関)わらず|ながらも|つつも)$"
)
SETTING = re.compile(r"(((?<![一-鿿])[中下]|なか|のもと|状況下|環境下)(で|に|において|にあって)?|ても)$")
# After a predicate, these change the subject.
ADDITION = re.compile(
    r"(?<=[たるくすむだい])(ほか|他|と(とも|共)に|(こと)?(など|等)?に加えて?|ことや|など|(中|なか)で?|後|割に)$"
)
PREDICATE = re.compile(r"([たるいだなずうくすむ]|(?<!ま)り)$")
NOMINALISER = re.compile(r"こと(など|等)?(の影響|の要因)?$|(?<=[たる])(など|等)$")
MODIFIER = re.compile(r"((?<!など|.等)の|な|及び|および)$")
TOPIC = re.compile(r"(に(つ|関し)(い|きまし|まし)?て)?[はもが]$")
# A topic of time or place is no subject.
FRAME = re.compile(r"([でにとて]|から|その後|期中|結果|[今前][後月年期]|[前後]半|[上下]半?期|\d月)[はも]$")
ANAPHOR = re.compile(r"(これら?|それら?|要因|原因|理由|主なもの)[はもが]$")
PARTICLES = re.compile(
    r"(など|等)?(とな[りっる].*|であ[りる].*|[でにとへ]?[がをにでとはもへやの]|から|より)?$"
)
COPULA = re.compile(r"(など|等)?(によるもの)?(です|である|であります|だ|があ[るり].*)?[。．]?$")
ASIDE = re.compile(r"(?<=[るいたすだう])[（(][^（(]*[）)][。．]?$")
PROSE = re.compile(r"[ぁ-ん]([（(][^（(]*[）)])?[。．]?$")  # not a heading or a caption
VOW = re.compile(r"(て(まい|参)ります|ていきます|目指します)[。．]?$")
