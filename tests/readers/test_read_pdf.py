import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

from PIL import Image
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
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
