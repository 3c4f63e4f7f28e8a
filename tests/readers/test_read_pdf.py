import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfgen.canvas import Canvas

from finspacy.readers import read

registerFont(UnicodeCIDFont("HeiseiMin-W3"))
SENTENCE = (
    "当期は、海外向けの受注が堅調に推移したことに加え、為替が円安に振れたことから、"
    "売上高と営業利益はともに前期を大きく上回り、過去最高を更新しました。"
)
WRAPPED = textwrap.wrap(SENTENCE, 30)


def pdf(*pages, font="HeiseiMin-W3", **options):
    """Each page is a list of (x, y, text)."""
    content = io.BytesIO()
    canvas = Canvas(content, **options)
    for page in pages:
        canvas.setFont(font, 10)
        for x, y, text in page:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def lines(top, *texts, left=60):
    return [(left, top - 15 * number, text) for number, text in enumerate(texts)]


def test_a_sentence_is_whole_across_a_header_and_a_page_number(write):
    header = (300, 810, "架空工業株式会社(7203) 2024年３月期 決算短信")
    table = [(x, y, cell) for y in (600, 585) for x, cell in [(60, "売上高"), (200, "1,200"), (300, "△30")]]
    first = [
        header,
        *lines(780, "2024年５月14日"),
        *table,
        *lines(105, "（１）経営成績", *WRAPPED[:2]),
        (290, 30, "- 1 -"),
    ]
    second = [header, (290, 30, "- 2 -"), *lines(770, WRAPPED[2], "（２）見通し", "増益を見込みます。")]
    [document] = read(write("a.pdf", pdf(first, second)))
    assert document.text.split("\n\n") == ["（１）経営成績", SENTENCE, "（２）見通し", "増益を見込みます。"]
    assert document.text[document.page_starts[1] :].startswith(WRAPPED[2])
    assert (document.company, document.published, document.kind) == ("7203", "2024-05-14", "決算短信")


def test_two_columns(write):
    column = textwrap.wrap(SENTENCE, 20)
    page = lines(700, *column, *column[:2]) + lines(700, *column[2:], left=300)
    assert next(read(write("a.pdf", pdf(page)))).text.replace("\n", "") == SENTENCE * 2


def test_english(write):
    text = (
        "Operating profit rose by a fifth in the quarter, as higher prices more than offset dearer freight."
    )
    page = lines(700, "Outlook", *textwrap.wrap(text, 50))
    assert next(read(write("a.pdf", pdf(page, font="Helvetica")))).text == f"Outlook\n\n{text}"


def test_overprinted_bold(write):
    canvas = Canvas(content := io.BytesIO())
    canvas.setFont("HeiseiMin-W3", 10)
    canvas.drawString(60, 700, "減減", charSpace=-9.7)
    canvas.drawString(70, 700, "益益", charSpace=-9.7)
    for shift in (0, 0.3):
        canvas.drawString(80 + shift, 700, "でも1100店があり、いい調子です。", charSpace=0)
    canvas.save()
    assert next(read(write("a.pdf", content.getvalue()))).text == "減益でも1100店があり、いい調子です。"


def test_encrypted(write, refusal):
    assert "encrypted" in refusal(write("a.pdf", pdf(lines(700, *WRAPPED), encrypt="secret")))


def test_scanned(tmp_path, refusal):
    Image.new("1", (50, 50)).save(path := tmp_path / "a.pdf")
    assert "scanned" in refusal(path)


def test_unmapped_font(write, refusal):
    content = (
        pdf(lines(700, *WRAPPED)).replace(b"UniJIS-UCS2-H", b"Identity-H   ").replace(b"Japan1", b"Custom")
    )
    assert "not mapped to Unicode" in refusal(write("a.pdf", content))


def test_threads(write):
    path = write("a.pdf", pdf(*[lines(700, *WRAPPED)] * 5))
    with ThreadPoolExecutor(2) as pool:
        assert {
            document.text.count(SENTENCE) for document in pool.map(lambda _: next(read(path)), range(8))
        } == {5}


def drawn(write, *pieces):
    """The lines read from one page of (x, y, text, font, size)."""
    canvas = Canvas(content := io.BytesIO())
    for x, y, text, font, size in pieces:
        canvas.setFont(font, size)
        canvas.drawString(x, y, text)
    canvas.save()
    return next(read(write("a.pdf", content.getvalue()))).text.split("\n\n")


ENGLISH = [
    "Net sales fell by nine percent in the quarter because dealers cut their stock ahead of the new model.",
    "Service revenue rose by a tenth because more customers signed long contracts during the spring.",
    "Freight costs eased in every region as new ships were delivered and port queues got shorter.",
]


@pytest.mark.parametrize(
    ("texts", "width", "font"),
    [([SENTENCE, SENTENCE.replace("当期", "来期")], 15, "HeiseiMin-W3"), (ENGLISH, 34, "Helvetica")],
)
def test_columns_drawn_row_by_row(write, texts, width, font):
    columns = [lines(700, *textwrap.wrap(text, width), left=40 + 180 * n) for n, text in enumerate(texts)]
    page = sorted(sum(columns, []), key=lambda piece: -piece[1])
    assert next(read(write("a.pdf", pdf(page, font=font)))).text.split("\n\n") == texts


@pytest.mark.parametrize(("body", "bar"), [(200, 40), (40, 440)])
def test_a_brokers_page(write, body, bar):
    font = "HeiseiMin-W3"
    title = ["海外の受注回復と円安効果で過去最高益", "更新へ"]
    page = [(body, 760 - 20 * n, text, font, 16) for n, text in enumerate(title)]
    page += [
        (bar, 700 - 15 * n, text, font, 8)
        for n, text in enumerate(["目標株価 9,000円", "時価総額", "PER 18.5倍", "担当"])
    ]
    page += [(body, 700, "◆", "ZapfDingbats", 10)]
    page += [(body + 12, 700 - 15 * n, text, font, 10) for n, text in enumerate(WRAPPED)]
    page.sort(key=lambda piece: (-piece[1], piece[0]))
    assert drawn(write, *page) == ["".join(title), f"◆ {SENTENCE}"]


def test_a_symbol_fonts_letter_is_a_bullet(write):
    canvas = Canvas(content := io.BytesIO())
    for x, font, text in [(60, "Helvetica-Bold", "u"), (75, "Times-Roman", ENGLISH[0])]:
        canvas.setFont(font, 10)
        canvas.drawString(x, 700, text)
    canvas.save()
    [document] = read(write("a.pdf", content.getvalue().replace(b"Helvetica-Bold", b"Wingdings-Bold")))
    assert document.text == f"• {ENGLISH[0]}"


def test_readings_and_footnote_marks_are_left_out(write):
    font = "HeiseiMin-W3"
    page = [
        (60, 700, "利益は、為替", font, 10),
        (100, 710, "かわせ", font, 5),
        (120, 700, "の影響で2023", font, 10),
    ]
    page += [(180, 704, "1", font, 6), (183, 700, "年に減少しました。", font, 10)]
    assert drawn(write, *page) == ["利益は、為替の影響で2023年に減少しました。"]
    first = "Cash flow rose to a record in 2023"
    end = 60 + stringWidth(first, "Helvetica", 10)
    page = [(60, 700, first, "Helvetica", 10), (end, 704, "1", "Helvetica", 6)]
    assert drawn(write, *page, (end + 3.4, 700, " as stocks fell.", "Helvetica", 10)) == [
        f"{first} as stocks fell."
    ]


def test_the_results_on_a_first_page(write):
    header = [
        "（１）連結経営成績",
        "売上高 営業利益 経常利益 親会社株主に帰属する当期純利益",
        "百万円 ％ 百万円 ％",
    ]
    rows = ["2024年３月期 1,100 10.0 △20 － 30 50.0 15 △25.0", "2023年３月期 1,000 2.0 50 1.0 20 3.0 20 4.0"]
    [document] = read(write("a.pdf", pdf(lines(700, *header, *rows, *WRAPPED))))
    values = [figure and figure["value"] // 10**6 for figure in document.stated.values()]
    assert values == [1100, -20, 30, 15, None]
