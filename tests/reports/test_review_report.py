"""What a review says, in each format and in Chromium."""

import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from bugrank.common.settings import REPORT_FORMATS
from bugrank.common.wording import one_line, percent, valid_text
from bugrank.miners.git.web_address import site_of_url
from support import reported
from support.browser import PHONE, Visit, broken_words, fits, serious_faults
from support.cli import run
from support.reported import HOSTILE_NAME, HOSTILE_PATHS, rendered, valid_run
from support.repos import Repo, grow

HOME = "https://github.com/team/shop"
SITE = site_of_url(HOME)
CART = "src/cart.py"
READ_BY_PEOPLE = ["table", "markdown", "html"]
CHECK = {"cutoff": "2020-01-01T00:00:00Z", "until": "2020-06-01T00:00:00Z", "changes": 400, "expected": 41.2, "k": 40}


def cart(first="price", last="price", head=""):
    steps = "".join(f"    amount = step_{number}(amount)\n" for number in range(10))
    return f"{head}def total(item):\n    amount = item.{first}\n{steps}    return amount + item.{last}\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A branch undoes a fix, changes its function in a second place, adds a module and deletes a test."""
    repo = grow(Repo(tmp_path_factory.mktemp("shop")), 60, days=10)
    repo.commit("Add a cart", {CART: cart("cost"), "tests/test_old.py": "def test_old():\n    assert old() == 1\n"})
    repo.commit("fix: wrong total", {CART: cart(), "tests/test_cart.py": "def test_total():\n    assert total(1)\n"})
    repo.tag("v1.0")
    repo.switch("topic")
    bob = "Bob <bob@example.com>"
    repo.commit("Simplify (#12)", {CART: cart("cost", "tax"), "tests/test_old.py": None}, author=bob)
    repo.commit("Add a parser", {"src/receipt.py": reported.code(1)}, author=bob)
    repo.git("checkout", "-qf", "topic")
    return repo


@pytest.fixture(scope="module")
def review(shop, tmp_path_factory):
    report = tmp_path_factory.mktemp("coverage") / "lcov.info"
    runs = "".join(f"DA:{line},{int(line not in (3, 7, 8, 9))}\n" for line in range(1, 19) if line != 4)
    report.write_text(f"SF:src/receipt.py\n{runs}end_of_record\n")
    return reported.review(shop.path, "main", coverage=[report])


@pytest.fixture(scope="module")
def release(shop):
    return reported.review(shop.path, "v1.0")


def words(document, format="table"):
    return " ".join(rendered(document, format).split())


@pytest.mark.parametrize("format", READ_BY_PEOPLE)
def test_each_part_is_there(review, format):
    text = words(review, format)
    assert f"{percent(review['probability'])} chance that this change will need a bug fix within 180 days" in text
    assert f"{review['compared']} recent changes here" in text
    for part in (
        "Parser.parse",
        "lines 3, 7-9 never ran",
        "undoes lines of the fix",
        "test_old",
        "test_cart.py",
        "Ada",
    ):
        assert part in text
    assert "Track record" in text


def test_the_table_is_one_screen_in_reading_order(review):
    lines = rendered(review, "table").splitlines()
    assert len(lines) <= 45 and max(len(line) for line in lines if "bugrank accept" not in line) <= 80
    listed = [found[1] for line in lines if (found := re.match(r" +\d+  (\S+?):\d", line))]
    assert listed == [place["path"] for place in review["places"]]
    assert "What to read, in this order: 3 places, 20 lines" in lines


def test_a_budget_says_what_it_left_out(shop):
    text = words(reported.review(shop.path, "main", budget=1))
    assert "1 of 3 places, 1 of 20 lines" in text and "`--all`" in text


@pytest.mark.parametrize("format", READ_BY_PEOPLE)
def test_a_release_has_bugs_to_expect_and_its_riskiest_changes(release, format):
    text = words(release | {"expected_bugs": 1.6}, format)
    assert "Of 2 changes to code, expect about 2 to need a bug fix" in text
    assert text.index("Add a parser") < text.index("Simplify")
    assert "riskier than" not in text and "median" not in str(release["reasons"])
    assert "chance that this release will need" in words(release | {"expected_bugs": 0.4}, format)


@pytest.mark.parametrize(
    ("changed", "sentence"),
    [
        ({"percentile": 99.9}, "riskier than 99% of 200 recent changes here"),
        ({"percentile": 100}, "riskier than all 200 recent changes here"),
        ({"percentile": 0}, "among the lowest of 200"),
        ({"percentile": 50, "compared": 0}, "riskier than 50% of changes in other repositories"),
    ],
)
def test_the_comparison_claims_no_more_than_it_knows(review, changed, sentence):
    assert sentence in words(review | {"compared": 200} | changed)


@pytest.mark.parametrize(
    ("buggy", "hits", "by_size", "ending"),
    [
        (50, 20, 15, "lines added held 15, and a random 40 would hold 5."),
        (50, 15, 15, "That is no better than counting lines."),
        (50, 12, 15, "That is worse than counting lines."),
        (50, 4, 3, "That is no better than a random choice."),
        (9, 6, 2, "would hold 0.9. With only 9 bugs, luck plays a large part."),
        (0, 0, 0, "so the comparison is untested here."),
    ],
)
def test_the_track_record_owns_up(review, buggy, hits, by_size, ending):
    check = CHECK | {"buggy": buggy, "hits": hits, "baselines": {"lines added": by_size, "chance": buggy / 10}}
    assert words(review | {"check": check}).endswith(ending)


def test_no_code_is_said_plainly_and_unread_code_is_not_taken_for_none(repo):
    repo.commit("Start", {CART: cart()})
    repo.commit("Explain", {CART: cart(head="# Why\n")})
    document = reported.review(repo.path, "HEAD~1")
    for format in READ_BY_PEOPLE:
        text = words(document, format)
        assert "would pass, as no product code changed" in text
        assert "chance that" not in text and "What to read" not in text and "Track record" not in text
        assert (
            "no product code changed" not in words(document | {"unread": [CART], "gate_passes": False}, format).lower()
        )
    assert valid_run(document)["results"] == json.loads(rendered(document, "codequality")) == []


def test_the_comment_leads_to_the_code_and_fits_githubs_limit(review):
    page = MarkdownIt().render(rendered(review, "markdown", SITE))
    assert f'href="{HOME}/blob/{review["revision"]}/{CART}#L13"' in page
    assert f'href="{HOME}/compare/{review["base"]}...{review["revision"]}"' in page
    assert f'href="{HOME}/commit/{review["base"][:10]}"' in page  # the undone fix
    assert f"{HOME}/blob/{review['revision']}/tests/test_old.py" not in page
    huge = review | {"places": review["places"] * 1000, "notes": review["notes"] * 1000}
    assert len(rendered(huge, "markdown", SITE)) < 65_536


@pytest.mark.parametrize("scope", ["staged", "worktree"])
@pytest.mark.parametrize("format", ["markdown", "html"])
def test_uncommitted_work_has_no_links_to_lines(review, scope, format):
    for site in (SITE, None):
        text = rendered(review | {"scope": scope, "commits": []}, format, site)
        assert "not committed" in text
        assert not re.search("/blob/|/compare/|git blame|git show", text)
        assert ("--staged" in text) == (scope == "staged")


def test_findings_point_at_changed_lines(review):
    found = set()
    for result in valid_run(review)["results"]:
        place = result["locations"][0]["physicalLocation"]
        found.add((result["ruleId"], result["level"], place["artifactLocation"]["uri"], *place["region"].values()))
    assert found == {
        ("bugrank/undoes-fix", "warning", CART, 2, 2),
        ("bugrank/tests-removed", "warning", "tests/test_old.py", 1, 1),
        ("bugrank/place-to-read", "note", CART, 2, 2),
        ("bugrank/place-to-read", "note", CART, 13, 13),
        ("bugrank/place-to-read", "warning", "src/receipt.py", 1, 18),
    }
    assert valid_run(review | {"folder": "src"})["automationDetails"] != valid_run(review)["automationDetails"]


def test_fingerprints_are_unique_within_a_function_and_outlast_rank_and_lines(review):
    def fingerprints(document, shift=0):
        issues = json.loads(rendered(document, "codequality"))
        places = [issue for issue in issues if issue["check_name"] == "bugrank/place-to-read"]
        assert len({issue["fingerprint"] for issue in issues}) == len(issues)
        return {issue["fingerprint"]: issue["location"]["lines"]["begin"] - shift for issue in places}

    later = [row | {"line": row["line"] + 5, "end_line": row["end_line"] + 5} for row in review["places"][::-1]]
    assert fingerprints(review | {"places": later, "notes": review["notes"] * 2}, 5) == fingerprints(review)


def test_csv_has_a_row_for_each_place(review):
    rows = list(csv.DictReader(io.StringIO(rendered(review, "csv"))))
    assert {row["never_ran"] for row in rows} == {"", "3; 7; 8; 9"}
    assert {row["commits"] for row in rows} == {commit["sha"] for commit in review["commits"]}


def test_the_command_writes_a_page_and_tells_github(shop, tmp_path):
    summary = tmp_path / "summary.md"
    done = run(
        "review", shop.path, "--format", "html", env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    )
    assert (done.returncode, done.stdout[:15]) == (0, "<!doctype html>")
    assert f"::warning file={CART},line=2," in done.stderr and "::notice file=src/receipt.py,line=1," in done.stderr
    assert summary.read_text().startswith("## bugrank review: ")


def test_a_change_that_only_deletes_files(repo):
    repo.commit("Start", {CART: cart(), "src/receipt.py": reported.code(1)})
    repo.commit("Drop the cart", {CART: None})
    document = reported.review(repo.path, "HEAD~1")
    for format in REPORT_FORMATS:
        assert ("it went with its file" in words(document | {"budget": None}, format)) == (format in READ_BY_PEOPLE)


@pytest.fixture
def visit(browser, tmp_path):
    def open_report(document, site=None, **options):
        (tmp_path / "review.html").write_text(rendered(document, "html", site), encoding="utf-8")
        return Visit(browser, tmp_path / "review.html", **options)

    return open_report


@pytest.mark.parametrize(("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["wide", "phone"])
def test_the_page_leads_to_each_place_and_its_commit(visit, review, scheme, device):
    with visit(review, SITE, color_scheme=scheme, **device) as page:
        place = page.locator("#reading li").filter(has_text="Parser.parse")
        expect(place).to_contain_text("17 lines of code in a new file")
        addresses = place.locator("a").evaluate_all("links => links.map(link => link.href)")
        assert set(addresses) == {
            f"{HOME}/blob/{review['revision']}/src/receipt.py#L1-L18",
            f"{HOME}/commit/{review['revision']}",
        }
        expect(page.locator("#commits").get_by_role("link", name="#12")).to_have_attribute("href", f"{HOME}/issues/12")
        assert fits(page) and broken_words(page) == [] and serious_faults(page) == []


def test_the_page_shows_hostile_text_as_text(visit, hostile_review):
    with visit(hostile_review, **PHONE) as page:
        shown = set(page.locator("#reading .path").all_text_contents())
        assert shown >= {one_line(valid_text(path)) for path in HOSTILE_PATHS}
        expect(page.locator("#reviewers")).to_contain_text(HOSTILE_NAME)
        expect(page.locator("#reading .diff")).to_have_count(len(hostile_review["places"]))
        expect(page.locator("main :is(img, script, a, i)")).to_have_count(0)
        assert fits(page)
