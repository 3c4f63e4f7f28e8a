"""What a reader of the page sees is kept, whole, and nothing else."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finspacy
from finspacy.lang import rules_for
from finspacy.lang.sentences import sentence_bounds
from finspacy.readers import read
from finspacy.readers.joining import rejoin, unwrap

FIGURES = "<table>" + "<tr><td>売上高</td><td>1,200</td><td>1,300</td></tr>" * 4 + "</table>"


def lines(path, **options):
    [document] = read(path, **options)
    return document.text.split("\n\n")


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(each if each[0] == '<' else run(each) for each in runs)}</w:p>"


@pytest.mark.parametrize(
    "note",
    [
        ["取材メモ", "円安で増益", "北米堅調", "来期は増配を予想"],
        ["1. 業績", "円安により増益となった。", "2. 見通し", "(1) 来期増益予想", "(2) 株価堅調"],
        ["Call notes", "Strong US demand", "Dividend hike likely", *(f"Plant {c} closed" for c in "ABCDEFG")],
    ],
)
def test_a_notes_lines_need_no_full_stop(write, word, note):
    assert lines(word("".join(map(paragraph, note)))) == note
    assert lines(write("a.html", "".join(f"<p>{line}</p>" for line in note))) == note


def test_statements_in_and_above_tables_are_kept(write):
    words = "<table><tr><td>北米</td><td>堅調</td></tr><tr><td>欧州</td><td>低調</td></tr></table>"
    left_out = []
    page = f"{words}<p>来期は増配を予想</p>{FIGURES}<p>業績表</p>{FIGURES}"
    assert lines(write("a.html", page), on_left_out=left_out.append) == [
        "北米 堅調",
        "欧州 低調",
        "来期は増配を予想",
    ]
    assert [(each.unit, each.count) for each in left_out] == [("line", 1)]


def test_hidden_and_struck_text_in_word(word):
    styles = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Heir"><w:basedOn w:val="Secret"/></w:style>'
    body = paragraph(
        "来期は",
        run("減配", "<w:strike/>"),
        run("無配", "<w:dstrike/>"),
        run("増配。", '<w:strike w:val="0"/>'),
    )
    body += paragraph(run("買収する。", "<w:vanish/>"), run("増資する。", '<w:rStyle w:val="Heir"/>'))
    body += paragraph('<w:pPr><w:pStyle w:val="Secret"/></w:pPr>', "社外秘。")
    body += paragraph("<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>", "段落記号だけが隠れた文。")
    left_out = []
    assert lines(word(body, styles=styles), on_left_out=left_out.append) == [
        "来期は増配。",
        "段落記号だけが隠れた文。",
    ]
    assert left_out[0].count == 5


def test_hidden_and_struck_text_in_html_and_markdown(write):
    page = """<style>.draft{display:none} @media print{.shown{display:none}}</style>
    <p class="shown">We expect a <s>cut</s><del>fall</del>
    <span style="text-decoration:line-through">drop</span>rise.</p>
    <p hidden>We may buy a rival.</p><p class="a draft">We may sell.</p>
    <p style="DISPLAY: NONE">We may go.</p>
    <table><tr style="display:none"><td>We may merge.</td></tr></table>"""
    assert lines(write("a.html", page)) == ["We expect a rise."]
    assert lines(write("a.md", "We expect a ~~cut~~rise.<!-- We may sell. -->")) == ["We expect a rise."]


def test_content_controls_and_footnotes_in_word(word):
    def control(xml):
        return f"<w:sdt><w:sdtContent>{xml}</w:sdtContent></w:sdt>"

    cells = [f"<w:tc>{paragraph(text)}</w:tc>" for text in ("増収。", "見通し", "増益。")]
    table = f"<w:tbl>{control(f'<w:tr>{cells[0]}</w:tr>')}<w:tr>{cells[1]}{control(cells[2])}</w:tr></w:tbl>"
    mark = run("1", '<w:vertAlign w:val="superscript"/>')
    body = table + paragraph("2023", mark, "年は堅調。", '<w:r><w:footnoteReference w:id="1"/></w:r>')
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(f"注{n}の文。")}</w:footnote>' for n in (1, 2))
    assert lines(word(body, footnotes=notes)) == ["増収。", "見通し", "増益。", "2023年は堅調。", "注1の文。"]


def test_deep_nesting_is_one_line_and_the_run_goes_on(write, word, tmp_path):
    word("<w:x>" * 1500 + paragraph("増益。") + "</w:x>" * 1500)
    write("z.jsonl", '{"text": "a", "x": ' + "[" * 600 + "]" * 600 + '}\n{"text": "減益。"}')
    errors = []
    assert [each.text for each in read(tmp_path, on_error=errors.append)] == ["減益。"]
    assert ["nest" in str(error) for error in errors] == [True, True]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            '<div>It rose to $<div style="display:inline">7.2</div> million.</div>',
            ["It rose to $7.2 million."],
        ),
        (
            "<p>It rose in 2023<sup>1</sup> as planned.<sup>(2)</sup> It fell.</p>",
            ["It rose in 2023 as planned. It fell."],
        ),
        (
            '<p>売上は120<span style="vertical-align:super">※1</span>億円、面積は9m<sup>2</sup>。</p>',
            ["売上は120億円、面積は9m²。"],
        ),
        ("<p>It rose in 2023¹ for the 3<sup>rd</sup> time.</p>", ["It rose in 2023 for the 3rd time."]),
        ("<p>売上高は\n  1,200\n  百万円。</p>", ["売上高は1,200百万円。"]),
        (
            "<p>Sales rose, due to:</p>"
            "<ul><li><b>higher</b> prices; and</li><li><p>new stores.</p></li></ul>",
            ["Sales rose, due to:", "• higher prices; and", "• new stores."],
        ),
        (
            "<table><tr><td>訂正前</td><td>訂正後</td></tr><tr><td>増益。</td><td>減益。</td></tr></table>",
            ["訂正前", "増益。", "訂正後", "減益。"],
        ),
        (
            "<pre>RESULTS\n\n   Net sales fell 9%.  Gross margin\n"
            "fell as a result of higher steel\n\n  14\n<PAGE>\n\nprices.</pre>",
            ["RESULTS", "Net sales fell 9%. Gross margin fell as a result of higher steel prices."],
        ),
    ],
)
def test_markup_leaves_sentences_whole(write, markup, expected):
    assert lines(write("a.html", markup)) == expected


@pytest.mark.parametrize(
    ("header", "first", "second", "space"),
    [
        (
            "<p>Norvik Inc.</p><p>Notes (unaudited)</p>",
            "{} margins fell in the year as a result of weak demand in",
            "{} Europe.",
            " ",
        ),
        (
            "<table><tr><td>甲製作所</td><td>決算短信</td></tr></table>",
            "{}事業は、海外向けの受注が堅調に推移したことに加え、円安の",
            "{}効果もあり、増収となりました。",
            "",
        ),
    ],
)
def test_running_headers_do_not_cut_sentences(write, header, first, second, space):
    page_break = '<p>{}</p><hr style="page-break-after:always"/>'
    names = ["Tool", "Pump", "Valve", "Seal"]
    page = "".join(
        f"<p>{first.format(name)}</p>{page_break.format(number)}{header}<p>{second.format(name)}</p>"
        for number, name in enumerate(names)
    )
    assert lines(write("a.html", page)) == [
        first.format(name) + space + second.format(name) for name in names
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.sampled_from(["sales", "rose", "in", "Europe", "7.2", "because", "costs", "fell."]), min_size=1
    ),
    st.integers(20, 90),
)
def test_unwrapping_loses_no_word(words, width):
    text = "\n".join(textwrap.wrap(" ".join(["Net", *words, "again."]), width))
    assert " ".join(block.text for block in rejoin(unwrap(text))).split() == text.split()


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", ["Profit rose to Rs. 450 crore from Rs. 390 crore."]),
        ("en", ["**Demand is weak.**", "Orders fell.", "_Costs rose._"]),
        ("en", ["Note 3. Leases"]),
        ("en", ["See Note 7. Leases, to the statements, and Item 1A. Risk Factors of this report."]),
        (
            "en",
            ["We sued Norvik Ltda. (“Norvik”) in 2020 (N.Y. Sup. Ct. No. 4).", "See Note 3.", "Costs rose."],
        ),
        ("en", ["Sales grew in the U.S.", "China was weak."]),
        ("en", ["They sued Harlow Labs, LLC. (HL), and its parent."]),
        ("en", ["Sales to the U.S. Government were weak, given U.S. China policy."]),
        ("en", ["Costs fell.[4]", "Wages rose.¹", "Sales rose.2", "We expect 1.5 Million."]),
        ("ja", ["**需要は弱い。**", "受注は減った。[4]", "賃金は上がった。¹", "**増益**を見込む。"]),
    ],
)
def test_sentence_ends(lang, sentences):
    text = (" " if lang == "en" else "").join(sentences)
    assert [text[start:end] for start, end in sentence_bounds(text, rules_for(lang))] == sentences


def test_a_ruled_line_is_one_token():
    assert len(finspacy.load("en").make_doc("Sales rose.\n" + "_" * 10_000)) == 5
