import csv
import io
import random

import pytest

from bugrank.commands.causes import causes_document
from bugrank.study.study import open_study
from support.cli import refusal, run, run_json
from support.repos import source
from support.tangles import tangled

PATH = "src/cart.py"


def causes(repo, rev=None, cache=True, options=None, **arguments):
    with open_study(repo.path, "causes", rev=rev, cache=cache, options=options) as study:
        return causes_document(study, **arguments)


def splice(repo, message, at, removed, *added, **options):
    lines = repo.files[PATH].splitlines()
    lines[at : at + removed] = added
    return repo.commit(message, {PATH: "\n".join(lines) + "\n"}, **options)


@pytest.fixture
def shop(repo):
    repo.commit("Start", {PATH: source(PATH, 40)})
    repo.tag("v1.0.0")
    return repo


def first_traced(repo, **arguments):
    return causes(repo, **arguments)["fixes"][0]["traced"][0]["sha"]


def test_a_row_has_the_cause_its_life_its_lines_and_its_first_release(shop):
    bug = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    shop.tag("v1.1.0")
    splice(shop, "Add taxes", 30, 0, "tax = 20")
    shop.tag("v1.2.0")
    fix = splice(shop, "fix: wrong total", 10, 1, "total = price - discount", days=9)
    document = causes(shop)
    (row,) = document["fixes"]
    assert (row["sha"], row["named"], row["lines"]) == (shop.sha(fix), [], [{"path": PATH, "line": 11, "end_line": 11}])
    assert row["cause"]["sha"] == row["traced"][0]["sha"] == shop.sha(bug)
    assert (row["cause"]["lived_days"], row["cause"]["release"]) == (10, "v1.1.0")
    assert row["traced"][0]["confidence"] > 0.7 and sum(each["confidence"] for each in row["traced"]) < 1
    assert (document["summary"]["median_life_days"], document["summary"]["found_within_horizon"]) == (10, 1)


def test_a_release_on_a_branch_holds_what_the_main_line_had_when_it_left(shop):
    for number in (1, 2):
        splice(shop, "Add a rule", 10 * number, 0, f"total{number} = price + discount")
        shop.switch(f"release{number}")
        shop.edit("Prepare the release", "NEWS.md")
        shop.edit("Release", "NEWS.md")
        shop.tag(f"v1.{number}.0")
        shop.switch("main")
    for number in (1, 2):
        splice(shop, "fix: wrong total", 10 * number, 1, f"total{number} = price - discount")
    assert [row["cause"]["release"] for row in causes(shop)["fixes"]] == ["v1.2.0", "v1.1.0"]


def test_a_bug_that_no_release_had(shop):
    splice(shop, "Add discounts", 10, 0, "total = price + discount")
    splice(shop, "fix: wrong total", 10, 1, "total = price - discount")
    shop.tag("v1.1.0")
    assert causes(shop)["fixes"][0]["cause"]["release"] is None


def test_a_fix_that_only_adds_is_traced_to_the_code_beside_it(shop):
    bug = splice(shop, "Add discounts", 10, 0, "rate = discount_for(user)", "total = price / rate")
    splice(shop, "Add taxes", 35, 0, "tax = 20")
    splice(shop, "fix: division by zero", 11, 0, "rate = rate or 1")
    assert first_traced(shop) == shop.sha(bug)


def test_a_line_that_is_put_back_is_traced_to_its_removal(shop):
    line = shop.files[PATH].splitlines()[10]
    bug = splice(shop, "Simplify", 10, 1, days=400)
    splice(shop, "Add taxes", 30, 0, "tax = 20")
    splice(shop, "fix: crash", 10, 0, line)
    assert first_traced(shop) == shop.sha(bug)


def test_the_cause_is_the_commit_of_the_branch_and_not_its_merge(shop):
    shop.switch("topic")
    bug = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    shop.switch("main")
    shop.edit("Work", "src/other.py")
    shop.merge("topic")
    splice(shop, "fix: wrong total", 10, 1, "total = price - discount")
    assert first_traced(shop) == shop.sha(bug)


@pytest.mark.parametrize(
    ("words", "source_"),
    [
        ('Reorder\n\nFixes: {0:.12} ("Add taxes")', "trailer"),
        ("Reorder\n\nfixes commit {0:.8}", "trailer"),
        ('Revert "Add taxes"\n\nThis reverts commit {0}.', "revert"),
        ("Reorder\n\nA regression from {0:.10}.", "regression"),
        ("Reorder\n\nThe bug was introduced\nin commit `{0:.7}`", "regression"),
        ("Reorder\n\nBroken by https://example.com/a/b/commit/{0}", "regression"),
    ],
)
def test_a_named_cause_wins_and_leaves_the_tracing_alone(shop, words, source_):
    wrote = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    named = shop.sha(splice(shop, "Add taxes", 30, 0, "tax = 20"))
    splice(shop, words.format(named), 10, 1, "total = price - discount")
    row = causes(shop)["fixes"][0]
    assert (row["named"], row["cause"]["sha"], row["cause"]["source"]) == ([named], named, source_)
    assert row["traced"][0]["sha"] == shop.sha(wrote)


@pytest.mark.parametrize("words", ["fix: as in {0}", "fix: crash\n\n(cherry picked from commit {0})", "Fixes: 1234567"])
def test_a_commit_that_is_only_mentioned_is_not_named(shop, words):
    splice(shop, words.format(shop.sha()), 10, 1, "total = 1")
    assert causes(shop, fix="HEAD")["fixes"][0]["named"] == []


def test_a_commit_made_after_the_report_is_no_cause(shop, tmp_path):
    bug = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    later = splice(shop, "Add a cap", 10, 1, "capped = min(cap, price, discount)", days=30)
    splice(shop, "Mend the total, closes #7", 10, 1, "capped = max(0, cap - discount)")
    (issues := tmp_path / "issues.csv").write_text("key,type,status,created\n#7,Bug,Closed,2020-01-10\n")
    assert first_traced(shop, fix="HEAD") == shop.sha(later)
    assert first_traced(shop, options={"issues": [str(issues)]}) == shop.sha(bug)


@pytest.mark.parametrize("seed", range(3))
def test_later_commits_and_the_cache_change_no_answer(repo, seed):
    landings = tangled(repo, seed).git("rev-list", "--first-parent", "HEAD").split()
    today = {row["sha"]: row for row in causes(repo, all_rows=True)["fixes"]}
    for rev in random.Random(seed).sample(landings[:-5], 3):
        then = causes(repo, rev, cache=False, all_rows=True)
        assert then["fixes"] and all(row == today[row["sha"]] for row in then["fixes"])
        assert causes(repo, rev, all_rows=True) == then


def test_pydriller_agrees_and_writes_nothing(shop):
    bug = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    splice(shop, "fix: wrong total", 10, 1, "total = price - discount")
    splice(shop, "fix: missing check", 20, 0, "check(total)")
    before = {path: path.stat().st_mtime_ns for path in shop.path.rglob("*")}
    added, rewrote = run_json("causes", shop.path, "--method", "pydriller", env={"GIT_DIR": "/absent"})["fixes"]
    assert (added["traced"], [each["sha"] for each in rewrote["traced"]]) == ([], [shop.sha(bug)])
    assert {path: path.stat().st_mtime_ns for path in shop.path.rglob("*")} == before


def test_the_command_names_no_person_and_refuses_what_it_cannot_do(shop):
    assert "no commit looks like a fix" in run("causes", shop.path).stderr
    bug = splice(shop, "Add discounts", 10, 0, "total = price + discount")
    splice(shop, "fix: wrong total", 10, 1, "total = price - discount")
    table = run("causes", shop.path).stdout
    assert f"cause {shop.sha(bug)[:10]}" in table and f"{PATH}:11" in table and "Ada" not in table
    (row,) = csv.DictReader(io.StringIO(run("causes", shop.path, "--format", "csv").stdout))
    assert (row["sha"], row["cause"]) == (shop.sha(), shop.sha(bug))
    assert "--rev" in refusal("causes", shop.path, "--rev", "HEAD~1", "--fix", "HEAD")
    assert "contradict" in refusal("causes", shop.path, "--all", "--fix", "HEAD")


def test_a_fix_that_only_moves_code_is_traced_to_who_wrote_that(shop):
    block = ["lock = acquire(cart)", "stock = count_stock(cart)", "reserve(stock)"]
    bug = splice(shop, "Reserve stock", 30, 0, *block)
    splice(shop, "Add taxes", 0, 0, "tax = 20")
    lines = [line for line in shop.files[PATH].splitlines() if line not in block]
    shop.commit("fix: race on the stock", {PATH: "\n".join([*lines[:10], *block, *lines[10:]]) + "\n"})
    assert first_traced(shop) == shop.sha(bug)


def test_a_revert_that_deletes_a_file_is_listed(shop):
    added = shop.sha(shop.commit("Add taxes", {"src/tax.py": source("tax")}))
    shop.commit(f'Revert "Add taxes"\n\nThis reverts commit {added}.', {"src/tax.py": None})
    (row,) = causes(shop)["fixes"]
    assert (row["named"], row["traced"][0]["sha"]) == ([added], added)
