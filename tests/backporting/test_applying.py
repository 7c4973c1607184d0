"""Whether a fix applies is held against git's own cherry-pick."""

import shlex

import pytest

from support.maintaining import Maintained, shas


@pytest.fixture
def shop(repo):
    return Maintained(repo)


def git_can_pick(shop, *commits):
    shop.git("checkout", "-q", "--detach", "stable")
    failed = shop.git("cherry-pick", *commits, check=False)
    shop.git("cherry-pick", "--abort", check=False)
    return not failed


def test_a_fix_names_the_commits_that_it_needs_and_the_command_picks_them_in_order(shop):
    first = shop.edit("main", "Name the rate", "rate = order.rate_of_cart(2)", "rate = order.tax_rate_of_cart(2)")
    unrelated = shop.edit("main", "Tidy", "note_cart(total, 5)", "record(total, 5)")
    second = shop.edit("main", "Pass the day", "tax_rate_of_cart(2)", "tax_rate_of_cart(2, order.day)")
    needy, clean = shop.fix(2), shop.fix(7)
    before = sorted(path for path in (shop.path / ".git").rglob("*") if path.is_file())
    document = shop.backports()
    assert sorted(path for path in (shop.path / ".git").rglob("*") if path.is_file()) == before
    rows = {row["sha"]: (row["applies"], row["needs"]) for row in document["missing"]}
    assert rows == {needy: (False, [first, second]), clean: (True, [])}
    assert not git_can_pick(shop, needy) and not git_can_pick(shop, second, needy)
    assert document["cherry_picks"]["commits"] == [first, second, needy, clean]

    shop.on("stable", *shlex.split(document["cherry_picks"]["command"])[1:])
    assert shas(shop.backports(all_rows=True)["missing"]) == [unrelated]


def test_a_conflict_with_the_branchs_own_work_or_in_the_news_needs_no_commit(shop):
    shop.edit("stable", "Use the old rate", "rate_of_cart(2)", "old_rate(2)")
    shop.edit("main", "Add an option", "rate + 0", "rate + option", write={"NEWS": "News\n- An option\n"})
    clashing, clean = shop.fix(2), shop.fix(4)
    with_news = shop.edit("main", "fix: total", "rate + 6", "rate - 6", write={"NEWS": "News\n- An option\n- A fix\n"})
    document = shop.backports()
    for row in document["missing"]:
        assert (row["applies"], row["needs"]) == (git_can_pick(shop, row["sha"]), [])
    assert {row["sha"]: row["reasons"][-1] for row in document["missing"]} == {
        clashing: "it conflicts in src/cart.py",
        with_news: "it conflicts in NEWS",
        clean: "it applies cleanly",
    }
    picks = document["cherry_picks"]
    assert (picks["commits"], set(picks["left_out"])) == ([clean], {clashing, with_news})


def test_a_fix_needs_the_commit_that_made_its_test_file(shop):
    tests = shop.edit("main", "Test the cart", write={"tests/test_cart.py": "def test_a():\n    pass\n"})
    fix = shop.edit(
        "main", "fix: total", "rate + 6", "rate - 6", write={"tests/test_cart.py": "def test_b():\n    pass\n"}
    )
    (row,) = shop.backports()["missing"]
    assert (row["sha"], row["needs"]) == (fix, [tests]) and git_can_pick(shop, tests, fix)


def test_a_fix_in_a_merged_pull_request_needs_that_requests_earlier_commit(shop):
    shop.git("branch", "topic")
    first = shop.edit("topic", "Name the rate", "rate_of_cart(2)", "tax_rate(2)")
    fix = shop.fix(2, branch="topic")
    shop.edit("main", "Tidy", "note_cart(total, 5)", "record(total, 5)")
    shop.on("main", "merge", "--no-ff", "-m", "Merge pull request #3 from topic", "topic")
    assert [(row["sha"], row["needs"]) for row in shop.backports()["missing"]] == [(fix, [first])]
