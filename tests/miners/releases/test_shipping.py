"""Which releases hold a bug, on any branch, and which release a branch is compared with."""

import pytest

import bugrank
from support.gating import gate, review
from support.maintaining import Maintained, functions

FLAT_RATE = "def flat(order):\n    rate = order.flat_rate_for(2) / 0\n    return rate * order.price\n"


@pytest.fixture
def shop(repo):
    return Maintained(repo)


def bug(shop, branch="main"):
    return shop.edit(branch, "Use a flat rate", "\n\n\ndef cart_3", f"\n\n\n{FLAT_RATE}\n\ndef cart_3")


def mend(shop, branch="main"):
    return shop.edit(branch, "fix: a division by zero", "flat_rate_for(2) / 0", "flat_rate_for(2) / 1")


def shipped(shop, fix, **options):
    shop.git("checkout", "-q", "main")
    (row,) = bugrank.causes(shop.path, fix=fix, **options).document["fixes"]
    assert row["cause"]["release"] == next(iter(row["affected"]), None)
    return row["affected"], row["fixed_in"]


def test_a_stable_branch_that_is_merged_forward(shop):
    shop.fix(6)
    bug(shop, "stable")
    shop.release("v1.0.1")
    shop.release("v1.0.2")
    fix = mend(shop, "stable")
    shop.release("v1.0.3")
    shop.on("main", "merge", "--no-edit", "stable")
    assert shipped(shop, fix) == (["v1.0.1", "v1.0.2"], ["v1.0.3"])


@pytest.mark.parametrize("options", [["-x"], []])
def test_a_bug_that_is_picked_ships_first_on_the_branch(shop, options):
    shop.pick(bug(shop), *options)
    shop.release("v1.0.1")
    shop.release("v1.1.0", "main")
    fix = mend(shop)
    assert shipped(shop, fix) == (["v1.0.1", "v1.1.0"], [])
    shop.release("v1.1.1", "main")
    shop.release("v1.2.0", "main")
    shop.pick(fix, *options)
    shop.release("v1.0.2")
    assert shipped(shop, fix) == (["v1.0.1", "v1.1.0"], ["v1.1.1", "v1.0.2"])
    assert shipped(shop, fix, rev=fix) == (["v1.0.1", "v1.1.0"], [])


def test_a_pick_that_was_reverted_before_a_release_did_not_ship(shop):
    shop.on("stable", "revert", "--no-edit", shop.pick(bug(shop), "-x"))
    shop.release("v1.0.1")
    assert shipped(shop, mend(shop)) == ([], [])


def test_git_flow(shop):
    shop.git("branch", "develop")
    bug(shop, "develop")
    shop.on("main", "merge", "--no-ff", "--no-edit", "develop")
    shop.git("tag", "v1.1.0")
    shop.git("branch", "hotfix")
    fix = mend(shop, "hotfix")
    shop.on("main", "merge", "--no-ff", "--no-edit", "hotfix")
    shop.git("tag", "v1.1.1")
    shop.on("develop", "merge", "--no-ff", "--no-edit", "hotfix")
    assert shipped(shop, fix, rev="develop") == (["v1.1.0"], ["v1.1.1"])
    assert review(shop.path, rev="develop")["base_name"] == "v1.1.1"


def test_each_package_has_its_own_releases(repo):
    shop = Maintained(repo, {f"{name}/core.py": functions(name) for name in ("Billing", "Mail")})
    shop.git("tag", "-d", "v1.0.0")
    for name in ("Billing", "Mail"):
        shop.edit("main", "Use a flat rate", write={f"{name}/core.py": functions(name) + FLAT_RATE})
    for tag in ("Mail/v1.1.0", "Mail/v1.2.0", "Billing/v1.1.0"):
        shop.release(tag, "main")
    fixes = [shop.edit("main", "fix: a crash", "/ 0", "/ 1", path=f"{name}/core.py") for name in ("Billing", "Mail")]
    shop.release("Billing/v1.1.1", "main")
    assert shipped(shop, fixes[0]) == (["Billing/v1.1.0"], ["Billing/v1.1.1"])
    assert shipped(shop, fixes[1]) == (["Mail/v1.1.0", "Mail/v1.2.0"], [])


@pytest.mark.parametrize("branch", ["stable", "1.0.x"])
def test_the_base_on_a_maintenance_branch_is_its_own_last_release(shop, branch):
    shop.git("branch", "-m", "stable", branch)
    shop.fix(6)
    shop.release("v1.0.1", branch)
    shop.fix(1, branch=branch)
    shop.on("main", "merge", "--no-edit", branch)
    shop.release("v1.1.0", "main")
    shop.fix(3, branch=branch)
    assert review(shop.path, rev=branch)["base_name"] == gate(shop.path, rev=branch)["base_name"] == "v1.0.1"
    shop.release("v1.0.2", branch)
    shop.git("checkout", "-q", "main")
    shop.git("branch", "-D", branch)
    assert review(shop.path, rev="v1.0.2")["base_name"] == "v1.0.1"


@pytest.mark.parametrize("branch", ["stable", "release/1.0", "1-0-stable", "shop-1.0.x"])
def test_a_topic_is_compared_with_the_maintenance_branch_that_it_left(shop, branch):
    shop.git("branch", "-m", "stable", branch)
    shop.release("v1.0.1", branch)
    fork = shop.fix(1, branch=branch)
    shop.git("branch", "topic")
    shop.fix(3, branch="topic")
    shop.fix(5, branch=branch)
    for document in (review(shop.path, rev="topic"), gate(shop.path, rev="topic")):
        assert (document["base"], document["base_name"], document["scope"]) == (fork, branch, "branch")
