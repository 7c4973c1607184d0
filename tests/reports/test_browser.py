"""The HTML report in Chromium. Every visit also fails on a console message or a request."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from bugrank.common.wording import one_line, percent, valid_text
from bugrank.miners.git.web_address import site_of_url
from support import reported
from support.browser import PHONE, Visit, broken_words, fits, serious_faults
from support.reported import HOSTILE_NAME, HOSTILE_PATHS, HOSTILE_SUBJECTS, HOSTILE_TAG, HOSTILE_TITLE

NAMES, TILES = "#rows tr.unit button", "#treemap .slice"
HOME = "https://github.com/team/shop"
SITE = site_of_url(HOME)
SHOWN_PATHS = {one_line(valid_text(path)) for path in HOSTILE_PATHS}


@pytest.fixture
def visit(browser, tmp_path):
    def open_report(document, site=None, *, charts=False, **options):
        page = reported.rendered(document, "html", site)
        if not charts:  # loading their library is most of a visit's time
            page = "".join(
                part for part in re.split(r"(<script>.*?</script>)", page, flags=re.S) if "Plotly" not in part
            )
        (tmp_path / "report.html").write_text(page, encoding="utf-8")
        return Visit(browser, tmp_path / "report.html", **options)

    return open_report


def names(page):
    return page.locator(NAMES).all_text_contents()


def box_of(page, name):
    """Where a tile is. Its label covers it exactly."""
    label = page.locator(f"#labels [data-name={json.dumps(name)}]")
    label.scroll_into_view_if_needed()
    return label.bounding_box()


def point_in(page, name):
    box = box_of(page, name)
    return box["x"] + 8, box["y"] + 8


def fill_of(page, name):
    script = "([x, y]) => document.elementFromPoint(x, y).style.fill.match(/\\d+/g).map(Number)"
    return page.evaluate(script, list(point_in(page, name)))


def addresses(locator):
    return locator.locator("a").evaluate_all("links => links.map(link => link.href)")


def with_rows(scan, rows):
    return scan | {"ranked": len(rows), "overview": scan["overview"] | {"rows": rows}}


def test_sorting_filtering_and_opening_a_row(visit, scan):
    top = scan["files"]
    with visit(scan) as page:
        expect(page.locator(".verdict")).to_contain_text(f"{scan['check']['hits']} of the top 5")
        assert names(page) == [row["path"] for row in top]
        assert page.locator("#rows .chance").all_text_contents() == [percent(row["probability"]) for row in top]
        for sign in (-1, 1):
            page.get_by_role("button", name="Lines", exact=True).click()
            assert names(page) == [row["path"] for row in sorted(top, key=lambda row: sign * row["lines"])]
        page.fill("#filter", "PARSER src")
        assert names(page) == ["src/parser.py"]
        page.click(NAMES)
        for fact in ("fix: crash in the parser 8", "Parser.parse", "changed by 6 of", "bugrank explain"):
            expect(page.locator("tr.detail")).to_contain_text(fact)
        page.click(NAMES)
        expect(page.locator("tr.detail")).to_have_count(0)
        page.fill("#filter", "net/")
        assert len(names(page)) == 10
        page.fill("#filter", "no such file")
        expect(page.locator("#status")).to_have_text("Nothing matches “no such file”.")
        page.fill("#filter", "")
        assert len(names(page)) == 5
        expect(page.locator("#scope [value=reported]")).to_have_count(0)
        page.select_option("#scope", "suspect")
        assert "src/parser.py" in names(page)
        assert set(names(page)) == set(page.locator("#suspects .path").all_text_contents())


def test_the_keyboard_reaches_the_evidence_and_the_map(visit, scan):
    with visit(scan, charts=True) as page:
        page.keyboard.press("/")
        page.keyboard.type("module_8")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("tr.detail")).to_contain_text("fix: lost value 8")
        page.locator("#rose button").first.press("Enter")
        expect(page.locator("dialog")).to_contain_text("At v1.0: rank")
        page.keyboard.press("Escape")
        expect(page.locator("#rose button").first).to_be_focused()
        page.locator("#inside").press_sequentially("util")
        page.press("#enter", "Enter")
        expect(page.locator("#trail button")).to_have_text(["src", "util"])


def test_the_charts_show_the_data_and_follow_the_theme(visit, scan):
    with visit(scan, charts=True, color_scheme="light") as page:
        best = scan["overview"]["backtest"]["lead"]["over"]
        expect(page.locator("#curves .legendtext")).to_have_text(["bugrank", best, "random order"])
        expect(page.locator("#curves .xtitle")).to_have_text("Files read, from the top")
        assert page.locator("body").inner_text().count("the best") == 1
        page.select_option("#rival", "size")
        expect(page.locator("#curves .y2title")).to_contain_text("size")
        expect(page.locator(TILES)).to_have_count(30 + 4)
        page.mouse.click(*point_in(page, "util"))
        expect(page.locator(TILES)).to_have_count(9 + 1)
        rows = {row["path"][9:]: row for row in scan["overview"]["rows"] if row["path"].startswith("src/util/")}
        largest, next_largest = sorted(rows, key=lambda name: -rows[name]["lines"])[:2]
        one, other = (box_of(page, name) for name in (largest, next_largest))
        areas = one["width"] * one["height"] / other["width"] / other["height"]
        assert areas == pytest.approx(rows[largest]["lines"] / rows[next_largest]["lines"], rel=0.05)

        def brightness(name):
            return sum(fill_of(page, name))

        calm = min(largest, next_largest, key=lambda name: rows[name]["probability"])
        assert brightness("module_8.py") < brightness(calm)
        page.click("#theme")
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
        assert brightness("module_8.py") > brightness(calm)
        page.mouse.click(*point_in(page, "module_8.py"))
        expect(page.locator("dialog")).to_contain_text("fix: lost value 8")


def test_hostile_text_stays_text_and_fits_a_phone(visit, hostile_documents):
    with visit(hostile_documents["scan"], charts=True, color_scheme="dark", **PHONE) as page:
        assert set(names(page)) >= SHOWN_PATHS
        page.locator(NAMES).filter(has_text="parser.py").tap()
        for text in [*HOSTILE_SUBJECTS, HOSTILE_TITLE, HOSTILE_TAG]:
            expect(page.locator("tr.detail")).to_contain_text(one_line(text))
        expect(page.locator("#labels span").first).to_be_attached()
        labels = [label.replace("\n", "") for label in page.locator("#labels span").all_text_contents()]
        assert any(label.startswith("<a href='x'>link<") for label in labels)
        assert page.locator("#labels span *").count() == 0
        assert page.locator("main img, main a[href], main script, #movement i").count() == 0
        assert fits(page)


def test_a_functions_name_stays_text_in_the_table_and_under_the_pointer(visit, hostile_documents):
    with visit(hostile_documents["functions"], charts=True) as page:
        page.fill("#filter", "names.js")
        assert HOSTILE_NAME in names(page)[0]
        page.mouse.move(*point_in(page, f"A.{HOSTILE_NAME}"))
        expect(page.locator("#treemap .hovertext")).to_contain_text(HOSTILE_NAME)


def test_only_a_web_address_makes_a_bug_a_link(visit, scan):
    urls = ["https://tracker.example/1", "javascript:alert(1)", ""]
    bugs = [{"key": f"X-{number}", "title": "Crash", "url": url} for number, url in enumerate(urls)]
    rows = [row | {"open_bugs": bugs} for row in scan["overview"]["rows"]]
    with visit(with_rows(scan, rows)) as page:
        page.click(NAMES)
        expect(page.locator("tr.detail")).to_contain_text("X-1 Crash")
        expect(page.locator("tr.detail a")).to_have_attribute("href", urls[0])


def test_the_policy_refuses_a_script_that_is_not_ours(browser, gate, tmp_path):
    forged = reported.rendered(gate, "html").replace("</main>", "<script>document.title = 'forged'</script></main>")
    (tmp_path / "forged.html").write_text(forged, encoding="utf-8")
    visited = Visit(browser, tmp_path / "forged.html")
    assert visited.page.title().endswith("bugrank")
    assert any("Content Security Policy" in fault for fault in visited.faults)


def test_the_gates_page_with_hostile_text(visit, hostile_documents):
    gate, subjects = hostile_documents["gate"], HOSTILE_SUBJECTS
    cleared = [
        gate["cleared"][0] | {"rank": rank, "subject": subject, "why": f"<b>{rank}</b>"}
        for rank, subject in zip((2, 10), subjects, strict=False)
    ]
    with visit(gate | {"cleared": cleared}, **PHONE) as page:
        assert set(page.locator(".blocking .places .path").all_text_contents()) >= SHOWN_PATHS
        commands = set(page.locator(".command code").all_text_contents())
        assert commands >= {row[key] for row in gate["blocking"] for key in ("accept_command", "review_command")}
        expect(page.locator(".blocking h2").first).to_contain_text(one_line(subjects[-1]))
        expect(page.locator("#cleared")).to_contain_text(subjects[0])
        page.get_by_role("button", name="Rank").click()
        expect(page.locator("#cleared td:last-child")).to_have_text(["<b>10</b>", "<b>2</b>"])
        assert fits(page)


def test_the_gate_shows_the_changed_places_and_their_commit(visit, repo):
    path = "transport/src/main/shop/channel/abstract_reference_counted_stream_channel.py"
    before = reported.code(0).replace("\n\n", "\n" * 12)
    repo.commit("Start", {path: before})
    repo.tag("v1.0")
    repo.commit("Count twice (#3)", {path: before.replace("return 0", "return 1").replace("* 0", "* 2")})
    gate, file = reported.gate(repo.path, percentile=1), f"{HOME}/blob/{repo.sha()}/{path}"
    assert f" [lines 17-28]({file}#L17-L28) in `Parser.parse`\n" in reported.rendered(gate, "markdown", SITE)
    with visit(gate, SITE, **PHONE) as page:
        for lines, name, anchor in (("line 3", "small", "L3"), ("lines 17-28", "parse", "L17-L28")):
            place = page.locator(".places li").filter(has_text=f"{lines} in Parser.{name}")
            assert set(addresses(place)) == {f"{file}#{anchor}"}
        expect(page.locator(".places li")).to_have_count(2)
        assert addresses(page.locator(".blocking h2")) == [f"{HOME}/commit/{repo.sha()}", f"{HOME}/issues/3"]
        expect(page.locator(".blocking h2 .tag")).to_have_text("blocks")
        assert broken_words(page) == []
        assert fits(page) and serious_faults(page) == []


def test_a_repository_of_one_file_says_what_it_cannot_check(visit, repo):
    repo.commit("Start", {"only.py": "x = 1\n"})
    with visit(reported.overview(repo.path), charts=True) as page:
        expect(page.locator(".verdict")).to_contain_text("Not checked")
        expect(page.locator("#movement")).to_contain_text("Nothing to compare with")
        expect(page.locator(TILES)).to_have_count(2)


def test_without_scripts_the_check_and_the_ranking_still_show(visit, scan):
    with visit(scan, java_script_enabled=False) as page:
        assert page.locator("#rows .path").all_text_contents() == [row["path"] for row in scan["files"]]
        expect(page.locator(".verdict")).to_be_visible()


def test_twenty_thousand_files_in_one_folder_are_drawn_a_part_at_a_time(visit, scan):
    like = scan["overview"]["rows"][-1]
    rows = [like | {"rank": rank, "path": f"flat/file_{rank}.py"} for rank in range(1, 20_001)]
    rows[-1] |= {"probability": 1}
    with visit(with_rows(scan, rows), charts=True) as page:
        page.select_option("#scope", "all")
        page.click("#more")
        expect(page.locator("#status")).to_have_text("Showing 200 of 20,000 files.")
        page.fill("#filter", "file_19999")
        assert names(page) == ["flat/file_19999.py"]
        assert fill_of(page, "19,600 smaller files") == [140, 45, 20]  # its riskiest file's
        page.mouse.click(*point_in(page, "19,600 smaller files"))
        expect(page.locator("#labels")).to_contain_text("19,200 smaller files")
        assert page.locator(TILES).count() < 500


def test_a_row_leads_to_its_file_function_fixes_issues_and_tests(visit, repo):
    repo.commit("Start", {"src/parser.py": reported.code(0), "tests/test_parser.py": "x = 1\n"})
    repo.commit("fix: crash (#12)", {"src/parser.py": reported.code(1)})
    sha = repo.sha()
    file, test = (f"{HOME}/blob/{sha}/{path}" for path in ("src/parser.py", "tests/test_parser.py"))
    with visit(reported.overview(repo.path), SITE) as page:
        assert page.title().startswith(f"team/shop at {sha[:10]}")
        assert addresses(page.locator("h1")) == [HOME, f"{HOME}/commit/{sha}"]
        assert addresses(page.locator("tr.unit")) == [file, test]
        page.click(NAMES)
        expected = {file, test, f"{file}#L5-L18", f"{HOME}/commit/{sha}", f"{HOME}/issues/12"}
        assert set(addresses(page.locator("tr.detail"))) >= expected
    with visit(reported.overview(repo.path, level="function"), SITE) as page:
        assert names(page)[0] == "Parser.parse src/parser.py:5"
        assert addresses(page.locator("tr.unit").first)[0] == f"{file}#L5-L18"


def test_hostile_paths_stay_inside_their_links(visit, hostile_documents):
    scan = hostile_documents["scan"]
    with visit(scan, SITE) as page:
        exact = (quote(path.encode(errors="surrogateescape")) for path in HOSTILE_PATHS)
        assert set(addresses(page.locator("#rows"))) >= {f"{HOME}/blob/{scan['revision']}/{path}" for path in exact}
        page.locator(NAMES).filter(has_text="parser.py").click()
        assert all(address.startswith(f"{HOME}/") for address in addresses(page.locator("main")))


def test_without_a_forge_the_keyboard_copies_a_git_command(visit, scan):
    with visit(scan, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.keyboard.press("/")
        page.keyboard.type("src/parser.py")
        for key in ("ArrowDown", "Enter", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == f"git blame -L 5,18 {scan['revision'][:10]} -- src/parser.py"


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
        page.get_by_role("link", name="Movement").click()
        page.reload()
        shows(page, "net/", ["src", "util"], "dark")
        for state in (("net/", ["src", "util"], "light"), ("net/", ["src"], "light"), ("", ["src"], "light")):
            page.go_back()
            shows(page, *state)
        page.goto(page.url + "#map=gone/<b>&from=x&show=constructor&theme=pink")
        shows(page, "", ["src"], "light")


def test_long_chains_are_folded_and_every_top_tile_has_a_name(visit, scan):
    like = scan["overview"]["rows"][-1]
    paths = [f"codec-part{part}/src/main/java/io/shop/Codec{file}.java" for part in range(40) for file in range(9)]
    rows = [like | {"rank": rank, "path": path, "lines": rank} for rank, path in enumerate(paths, 100)]
    with visit(with_rows(scan, [row | {"rank": rank} for rank, row in enumerate(rows, 1)]), charts=True) as page:
        labels = page.locator("#labels [data-name^=codec-part]")
        expect(labels).to_have_count(40)
        assert "codec-part39/…/shop" in labels.all_text_contents()


def test_by_density_the_chart_is_of_recall_by_lines_read(visit, released):
    scan = reported.overview(released, by="density")
    with visit(scan, charts=True) as page:
        expect(page.locator("#curves .xtitle")).to_have_text("Lines read, from the top")
        at_a_fifth = page.evaluate("curves.data.at(-1).y[curves.data.at(-1).x.indexOf(20)]")
        assert at_a_fifth == pytest.approx(100 * scan["overview"]["backtest"]["lead"]["mean"], abs=0.2)


@pytest.mark.parametrize(("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["wide", "phone"])
def test_the_ranking_comes_first_and_axe_finds_no_serious_fault(visit, scan, scheme, device):
    with visit(scan, SITE, charts=True, color_scheme=scheme, **device) as page:
        assert page.locator(NAMES).first.bounding_box()["y"] < 420
        page.click(NAMES)
        expect(page.locator("#labels span").first).to_be_attached()
        assert fits(page) and serious_faults(page) == []
