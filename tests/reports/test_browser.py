"""The HTML report in Chromium. Every visit also fails on a console message or a request."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from bugrank.common.wording import one_line, percent, valid_text
from support import reported
from support.browser import PHONE, Visit, broken_words, fits, serious_faults
from support.pages import HOME, NAMES, SITE, TILES, addresses, names, point_in, with_rows
from support.reported import HOSTILE_NAME, HOSTILE_PATHS, HOSTILE_SUBJECTS, HOSTILE_TAG, HOSTILE_TITLE

SHOWN_PATHS = {one_line(valid_text(path)) for path in HOSTILE_PATHS}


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
        assert set(page.locator(".blocking .reading .path").all_text_contents()) >= SHOWN_PATHS
        commands = set(page.locator(".command code").all_text_contents())
        assert commands >= {row[key] for row in gate["blocking"] for key in ("accept_command", "review_command")}
        expect(page.locator(".blocking h2").first).to_contain_text(one_line(subjects[-1]))
        expect(page.locator("#cleared")).to_contain_text(subjects[0])
        page.locator("#cleared").get_by_role("button", name="Rank").click()
        expect(page.locator("#cleared td:last-child")).to_have_text(["<b>10</b>", "<b>2</b>"])
        assert fits(page)


def test_the_gate_shows_the_changed_places_and_their_commit(visit, repo):
    path = "transport/src/main/shop/channel/abstract_reference_counted_stream_channel.py"
    before = reported.code(0).replace("\n\n", "\n" * 12)
    repo.commit("Start", {path: before})
    repo.tag("v1.0")
    repo.commit("Count twice (#3)", {path: before.replace("return 0", "return 1").replace("* 0", "* 2")})
    gate, file = reported.gate(repo.path, percentile=1), f"{HOME}/blob/{repo.sha()}/{path}"
    assert f"**`Parser.parse`** in [`{path}:17-28`]({file}#L17-L28)\n" in reported.rendered(gate, "markdown", SITE)
    with visit(gate, SITE, **PHONE) as page:
        for lines, name, anchor in (("line 3", "small", "L3"), ("lines 17-28", "parse", "L17-L28")):
            place = page.locator(".reading li").filter(has_text=lines)
            expect(place.locator(".name")).to_have_text(f"Parser.{name}")
            assert set(addresses(place)) == {f"{file}#{anchor}", f"{HOME}/commit/{repo.sha()}", f"{HOME}/issues/3"}
        expect(page.locator(".reading li")).to_have_count(2)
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


@pytest.mark.parametrize(("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["wide", "phone"])
def test_the_ranking_comes_first_and_axe_finds_no_serious_fault(visit, scan, scheme, device):
    with visit(scan, SITE, charts=True, color_scheme=scheme, **device) as page:
        assert page.locator(NAMES).first.bounding_box()["y"] < 420
        page.click(NAMES)
        expect(page.locator("#labels span").first).to_be_attached()
        assert fits(page) and serious_faults(page) == []


def test_a_row_with_no_function_to_read_says_why(visit, scan):
    like = scan["overview"]["rows"][0] | {"riskiest_function": None}
    rows = [like | {"rank": rank, "path": f"file_{rank}.py"} for rank in range(1, 102)]
    rows[1] |= {"path": "build.zig"}
    reasons = {"file_1.py": "No function stands out", "build.zig": "no parser", "file_101.py": "the first 100 files"}
    with visit(with_rows(scan, rows)) as page:
        for path, reason in reasons.items():
            page.fill("#filter", path)
            page.click(NAMES)
            expect(page.locator("tr.detail")).to_contain_text("Look first at")
            expect(page.locator("tr.detail")).to_contain_text(reason)


def test_each_copy_button_says_what_it_copies(visit, scan):
    with visit(scan) as page:
        for row in page.locator(NAMES).all():
            row.click()
        labels = page.locator("button.copy").evaluate_all("buttons => buttons.map(button => button.ariaLabel)")
        assert len(set(labels)) == len(labels) > 10
        assert "Copy the command that explains src/parser.py" in labels
