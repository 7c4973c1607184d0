"""The review's and the gate's reports put facts first, and their pages show the code."""

import shlex

import pytest
from playwright.sync_api import expect

from bugrank.changes import excerpts
from bugrank.gating.signoffs import FILE, REASON_PLACEHOLDER
from support import reported
from support.browser import PHONE, fits, serious_faults
from support.cli import run, run_json
from support.gating import add_module, module, released
from support.guarded import GUARDED, UNGUARDED
from support.pages import SITE
from support.repos import Repo

HOSTILE_CODE = '"</span></div><script>alert(1)</script><img src=x onerror=alert(2)>\x1b[31m ::error::x"'
FIX = "fix: refuse a parent folder"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Since the release, one change undoes a fix and seven are risky. A branch has one quiet change."""
    repo = Repo(tmp_path_factory.mktemp("shop"))
    repo.commit("Add paths", {"src/paths.py": UNGUARDED})
    repo.commit(FIX, {"src/paths.py": GUARDED})
    released(repo)
    repo.switch("quiet")
    repo.commit("Count", {"src/count.py": "count = 1\n"})
    repo.switch("main")
    repo.commit("Simplify the paths", {"src/paths.py": UNGUARDED})
    for number in range(6):
        add_module(repo, f"src/steps_{number}.py")
    repo.commit("Greet", {"src/greeting.py": module("greeting", 90).replace("(value, ", f"({HOSTILE_CODE}, ")})
    repo.git("checkout", "-qf", "main")
    return repo


@pytest.fixture(scope="module")
def documents(shop):
    return {"review": reported.review(shop.path, all_places=True), "gate": reported.gate(shop.path)}


@pytest.mark.parametrize("format", ["table", "markdown", "html"])
@pytest.mark.parametrize("name", ["review", "gate"])
def test_the_verdict_comes_first_then_the_next_step_the_facts_and_the_odds(documents, name, format):
    text = " ".join(reported.rendered(documents[name], format).rpartition("<h1>")[2].split())
    odds = "expect about" if name == "review" else "riskier than"
    order = [text.index(words) for words in ("5 changes need a sign-off", "Read each change", "Undone fixes", odds)]
    assert order == sorted(order)


@pytest.mark.parametrize("command", ["review", "gate"])
def test_a_releases_table_fits_one_screen(shop, command):
    assert len(run(command, shop.path).stdout.splitlines()) <= 45


@pytest.mark.parametrize("command", ["review", "gate"])
def test_a_quiet_change_gets_a_comment_of_one_line(shop, command):
    (line,) = run(command, shop.path, "--rev", "quiet", "--format", "markdown").stdout.splitlines()
    assert line.startswith(f"**bugrank {command}:** ") and "pass" in line


@pytest.mark.parametrize("command", ["review", "gate"])
def test_only_the_page_holds_code(shop, command):
    assert "alert(1)" in run(command, shop.path, "--format", "html", *["--all"] * (command == "review")).stdout
    assert "excerpts" not in run(command, shop.path, "--format", "json").stdout


@pytest.mark.parametrize(("name", "scheme", "device"), [("review", "dark", PHONE), ("gate", "light", {})])
def test_each_place_opens_to_its_diff_in_which_hostile_code_stays_text(visit, documents, name, scheme, device):
    with visit(documents[name], SITE, color_scheme=scheme, **device) as page:
        place = page.locator(".reading li").filter(has_text="alert(1)").last
        expect(place).to_contain_text("Changed by")
        expect(place).to_contain_text("Greet")
        line = place.locator("ins").filter(has_text="<script>alert(1)</script><img src=x").first
        expect(line).to_be_hidden()
        page.get_by_role("button", name="Open all diffs").first.click()
        expect(line).to_be_visible()
        expect(page.locator("main :is(img, script)")).to_have_count(0)

        undone = page.locator("#undoes_fix")
        expect(undone).to_contain_text(FIX)
        expect(undone.locator("del").first).to_contain_text('name.startswith("../")')
        assert fits(page)
        # axe takes seconds over a thousand lines that are all alike.
        page.evaluate("document.querySelectorAll('.diff > :nth-child(n + 6)').forEach((row) => row.remove())")
        assert serious_faults(page) == []


def test_an_open_diff_stays_open_after_a_reload(visit, documents):
    with visit(documents["gate"]) as page:
        page.click("#diff-1-2 summary")
        page.wait_for_url("**toggled=diff-1-2")
        page.reload()
        expect(page.locator("#diff-1-2 .diff")).to_be_visible()


def test_the_gates_page_lists_the_other_risky_changes_and_marks_the_placeholder(visit, documents):
    gate = documents["gate"]
    with visit(gate) as page:
        expect(page.locator("h1 .outcome.fails")).to_have_text("Gate failed: 5 changes need a sign-off")
        expect(page.locator("#risky tbody tr")).to_have_count(2)
        expect(page.locator(".command mark")).to_have_text([REASON_PLACEHOLDER] * 5)
        expect(page.locator("header")).to_contain_text(f"then commit {FILE}")
        names = page.locator("button.copy").evaluate_all("buttons => buttons.map(button => button.ariaLabel)")
        assert len(set(names)) == len(names) == 10
        shown = page.locator(".command code").filter(has_text="accept").first.text_content()
        assert shlex.split(shown) == shlex.split(gate["blocking"][0]["accept_command"])


def test_a_place_names_the_fix_that_it_rewrites_with_its_subject_and_date(repo):
    repo.commit("Add paths", {"src/paths.py": UNGUARDED})
    fix = repo.commit(FIX, {"src/paths.py": GUARDED})
    repo.commit("Allow more", {"src/paths.py": GUARDED.replace('"../"', '"../../"')})
    (place,) = run_json("review", repo.path, "--base", "HEAD~")["places"]
    assert f"rewrites code of the fix {repo.sha(fix)[:10]} of 2020-01-03 ({FIX})" in place["reasons"]


def test_a_page_holds_a_limited_number_of_diffs_and_says_so(shop, monkeypatch):
    monkeypatch.setattr(excerpts, "MOST_EXCERPTS", 3)
    monkeypatch.setattr("bugrank.reports.change_parts.MOST_EXCERPTS", 3)
    page = run("review", shop.path, "--all", "--format", "html").stdout
    assert page.count(' id="place-') <= 3 and "A page holds at most 3 diffs" in page
