"""Moving about a page: Back, reload and the links to its sections."""

from playwright.sync_api import expect

from support.browser import PHONE, fits
from support.pages import NAMES, names, point_in


def test_the_address_keeps_the_filter_the_zoom_and_the_theme(visit, scan):
    def shows(page, query, trail, theme):
        expect(page.locator("#filter")).to_have_value(query)
        expect(page.locator(NAMES)).to_have_count(10 if query else 5)
        expect(page.locator("#trail button")).to_have_text(trail)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)

    with visit(scan, charts=True, color_scheme="light") as page:
        page.locator("#filter").press_sequentially("net/")
        page.mouse.click(*point_in(page, "util"))
        expect(page.locator("#trail button")).to_have_count(2)
        page.click("#theme")
        page.reload()
        shows(page, "net/", ["src", "util"], "dark")
        for state in (("net/", ["src", "util"], "light"), ("net/", ["src"], "light"), ("", ["src"], "light")):
            page.go_back()
            shows(page, *state)
        page.goto(page.url + "#map=gone/<b>&from=x&show=constructor&theme=pink")
        shows(page, "", ["src"], "light")


def test_the_order_and_the_open_rows_outlast_a_reload_and_a_visit_elsewhere(visit, scan, tmp_path):
    (tmp_path / "elsewhere.html").write_text('<link rel="icon" href="data:,">')
    with visit(scan) as page:
        by_rank = names(page)
        for _ in ("descending", "ascending"):
            page.get_by_role("button", name="Lines", exact=True).click()
        page.locator(NAMES).nth(1).click()
        by_lines = names(page)
        assert by_lines != by_rank
        page.reload()
        page.goto((tmp_path / "elsewhere.html").as_uri())
        page.go_back()
        expect(page.locator(NAMES)).to_have_text(by_lines)
        expect(page.locator("#rows [aria-expanded=true]")).to_have_text([by_lines[1]])
        expect(page.locator("tr.detail")).to_have_count(1)
        page.go_back()
        page.go_back()
        expect(page.locator(NAMES)).to_have_text(by_rank)


def test_back_closes_the_evidence(visit, scan):
    with visit(scan) as page:
        page.locator("#rose button").first.click()
        page.reload()
        expect(page.locator("dialog")).to_be_visible()
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()


def test_a_phone_can_jump_from_anywhere_and_back_returns(visit, scan):
    with visit(scan, **PHONE) as page:
        sections = page.get_by_role("navigation", name="Sections")
        sections.get_by_role("link", name="Just fixed").tap()
        expect(page.locator("#suspects")).to_be_in_viewport()
        for link in sections.get_by_role("link").all():
            expect(link).to_be_in_viewport(ratio=1)
        sections.get_by_role("link", name="Ranking").tap()
        expect(page.locator("#suspects")).not_to_be_in_viewport()
        page.go_back()
        expect(page.locator("#suspects")).to_be_in_viewport()
        page.go_back()
        expect(page.locator("h1")).to_be_in_viewport()
        assert fits(page)
