"""The pages in Chromium, as local files. The tests skip where there is no browser."""

import shutil

import pypdfium2
import pytest
from lines import link, season, written

import finspacy

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("needs Chromium or Chrome")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page, which must neither fail nor request anything."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(color_scheme="light", forced_colors="none")

    def open_page(html, name="page.html"):
        (tmp_path / name).write_text(html, encoding="utf-8")
        tab.goto((tmp_path / name).as_uri())
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(params=[0, 10**9], ids=["text built on demand", "text built at once"])
def long_season(request, monkeypatch):
    monkeypatch.setattr("finspacy.reports.html.MAX_BUILT_AT_ONCE", request.param)
    return written(season(padding=60), "analysis", "html")


def shown(tab, selector="#season tbody tr"):
    return tab.locator(f"{selector}:visible").evaluate_all("all => all.map(item => item.dataset.company)")


def style(tab, selector, name):
    return tab.locator(selector).first.evaluate("(item, name) => getComputedStyle(item)[name]", name)


def test_columns_sort_by_value_with_empty_cells_last(visit):
    tab = visit(written(season(), "analysis", "html"))
    for column, order in [
        ("sales", "897"),
        ("sales", "798"),
        ("profit_change", "798"),
        ("guidance", "987"),
        ("guidance", "897"),
    ]:
        tab.locator(f"[data-sort={column}] button").press("Enter")
        assert shown(tab) == [f"99{digit}A" for digit in order]
    tab.reload()
    assert shown(tab) == ["998A", "999A", "997A"]
    expect(tab.locator("[data-sort=guidance]")).to_have_attribute("aria-sort", "ascending")


def test_searching_narrows_the_table_the_grid_and_the_cards(visit):
    tab = visit(written(season(), "analysis", "html"))
    for words, found in [("abc 円安", ["997A"]), ("減益", ["998A"]), ("該当なし", [])]:
        tab.fill("#search", words)
        assert shown(tab) == shown(tab, "#themes tbody tr") == shown(tab, "article") == found
    expect(tab.locator("#nothing")).to_be_visible()


def test_the_chosen_company_survives_going_back_and_has_an_address(visit):
    tab = visit(written(season(), "analysis", "html"))
    tab.select_option("#company", "998A")
    address = tab.url
    visit("<p>Another page</p>", "other.html")
    tab.go_back()
    assert (shown(tab, "article"), tab.input_value("#company")) == (["998A"], "998A")
    tab.go_back()
    expect(tab.locator("article:visible")).to_have_count(3)
    visit("<p>Another page</p>", "other.html").goto(address)
    assert shown(tab, "article") == ["998A"]


def test_a_cell_or_a_cause_leads_to_its_sentence_by_mouse_or_keyboard(visit, long_season):
    tab = visit(long_season)
    target = tab.locator(".target")
    tab.locator("#season [data-company='997A'] >> text=+110.0%").click()
    expect(target).to_contain_text("12億円（前期比+110.0％）")
    expect(target).to_be_in_viewport()
    tab.go_back()
    expect(tab.locator("#season")).to_be_in_viewport()
    for selector in ("#themes [data-company='998A'] a[title*=猛暑]", "#d1 a.pair"):
        tab.locator(selector).press("Enter")
        expect(target.locator(".hurt")).to_have_text("猛暑")
        expect(target).to_be_in_viewport()
        expect(target).to_be_focused()


def test_printing_gives_the_text_and_keeps_a_heading_with_its_card(visit, long_season):
    tab = visit(long_season)
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tab.pdf(format="A5"))]
    # Digits, since a machine may have no Japanese font.
    assert "".join(pages).count("59") == 3
    for code in ("999A", "998A", "997A"):
        [heading] = [text for text in pages if f"{code}.pdf" in text]
        assert "+5.0%" in heading.partition(f"{code}.pdf")[2]
    assert tab.locator("details[open]").count() == 0


def test_a_chain_keeps_the_links_that_lead_to_the_chosen_company(visit):
    links = [link(1, None), link(2, 1, company="998A"), link(3, None, company="997A")]
    tab = visit(written(links, "chain", "html"))
    tab.select_option("#company", "998A")
    assert shown(tab, "article") == ["999A", "998A"]


def test_the_index_and_the_list_are_legible_on_a_phone(visit, tab, tmp_path):
    months = [f"{year}-{month:02}-01" for year in range(2000, 2025) for month in range(1, 13)]
    peaks = {months[n] for n in (230, 244, 258, 299)}
    documents = [
        finspacy.Document("economic uncertainty" if m in peaks else "calm", published=m) for m in months
    ]
    with (path := tmp_path / "index.html").open("wb") as stream:
        finspacy.index(documents, "en", method="keyword", scope="economic", peaks=4).write("html", stream)
    visit(path.read_text("utf-8"))
    for width in (1280, PHONE["width"]):
        tab.set_viewport_size(PHONE | {"width": width})
        boxes = tab.locator(".plot text:visible").evaluate_all(
            "all => all.map(t => t.getBoundingClientRect())"
        )
        assert all(box["height"] >= 12 and box["left"] >= 0 and box["right"] <= width for box in boxes)
        assert tab.locator(".peak").count() == 4
        for n, a in enumerate(boxes):
            for b in boxes[:n]:
                assert (
                    max(
                        a["left"] - b["right"],
                        b["left"] - a["right"],
                        a["top"] - b["bottom"],
                        b["top"] - a["bottom"],
                    )
                    >= 0
                )
    stored = {
        "id": "season/a-long-file-name-" * 4,
        "company": "999A",
        "published": "2024-05-10",
        "pairs": 189,
    }
    visit(written([stored], "documents", "html"))
    lines = "cell => { const r = new Range(); r.selectNodeContents(cell); return r.getClientRects().length }"
    assert tab.locator("td.number").evaluate(lines) == 1
    visit(written(season(), "analysis", "html"))
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_dark_mode_is_dark_and_forced_colours_keep_the_marks(visit):
    tab = visit(written(season(), "analysis", "html"))
    tab.emulate_media(color_scheme="dark")
    assert max(map(int, style(tab, "article", "backgroundColor")[4:-1].split(","))) < 64
    tab.emulate_media(forced_colors="active")
    assert style(tab, ".prose .cause", "textDecorationLine") == "underline"
    assert style(tab, ".prose .effect", "borderBottomStyle") == "double"
    assert style(tab, ".prose .helped", "borderTopStyle") != style(tab, ".prose .hurt", "borderTopStyle")
