"""A branch is judged by what merging it would add."""

import pytest

from bugrank.gating.signoffs import FILE
from support.gating import (
    CART,
    ENGINE,
    START,
    STEPS,
    accept,
    commit_all,
    gate,
    module,
    outcome,
    released,
    review,
    sign_off,
)
from support.repos import CALM

PARENT = module("step")
OWN = "limit = read_limit(1)\n"


@pytest.fixture
def shop(repo):
    return released(repo)


def lines_to_read(document):
    return [(place["path"], place["line"], place["end_line"]) for place in document["places"]]


@pytest.mark.parametrize("path", [STEPS, CART], ids=["new file", "old file"])
@pytest.mark.parametrize("own_file", [False, True], ids=["in the same", "in another"])
@pytest.mark.parametrize("later", ["nothing", "added to in review", "edited since", "main edited before"])
def test_a_stacked_branch_whose_parent_was_squashed_is_its_own_line(shop, path, own_file, later):
    before, own_path = shop.files.get(path, ""), ENGINE if own_file else path
    shop.switch("stacked")
    shop.commit("The parent's first half", {path: before + module("step", 20)})
    shop.commit("The parent's second half", {path: before + PARENT})
    own = shop.sha(shop.commit("Own work", {own_path: shop.files[own_path] + OWN}))
    last_line = shop.files[own_path].count("\n")
    shop.switch("main")
    if later == "main edited before":
        before = "import first\n" + before
        shop.commit("Other work", {path: before} if path == CART else {CALM[0]: "a = 1\n"})
    shop.commit("The parent (#1)", {path: before + PARENT + ("extra = 1\n" if later == "added to in review" else "")})
    if later == "edited since":
        shop.commit("Tune", {path: shop.files[path].replace("value > 3", "value >= 3")})

    document = review(shop, rev="stacked")
    assert lines_to_read(document) == [(own_path, last_line, last_line)]
    assert (document["size"]["added"], document["size"]["removed"]) == (1, 0)
    assert [row["sha"] for row in document["commits"]] == [own]
    assert gate(shop, rev="stacked")["passed"]


def test_what_a_stacked_branch_removes_from_its_parents_work_is_its_own(shop):
    shop.switch("stacked")
    shop.commit("The parent", {STEPS: PARENT})
    shop.commit("Drop a step", {STEPS: module("step", 39)})
    shop.switch("main")
    shop.commit("The parent (#1)", {STEPS: "import os\n" + PARENT})
    size = review(shop, rev="stacked")["size"]
    assert (size["added"], size["removed"]) == (0, 3)


def test_a_parent_that_was_reverted_on_the_target_would_land_again(shop):
    shop.switch("stacked")
    shop.commit("The parent", {CART: START + PARENT})
    shop.commit("Own work", {ENGINE: shop.files[ENGINE] + OWN})
    shop.switch("main")
    shop.commit("The parent (#1)", {CART: START + PARENT})
    shop.commit("Revert the parent", {CART: "import os\n" + START})
    assert review(shop, rev="stacked")["size"]["added"] == 121


def test_a_conflict_does_not_charge_a_branch_with_the_targets_lines(shop):
    shop.switch("topic")
    shop.commit("Own work", {CART: START + OWN})
    shop.switch("main")
    shop.commit("Other work", {CART: START + PARENT})
    size = review(shop, rev="topic")["size"]
    assert (size["added"], size["removed"]) == (1, 0)


def test_a_branch_that_the_target_has_whole_adds_nothing(shop):
    shop.switch("topic")
    shop.commit("Add", {STEPS: PARENT})
    shop.switch("main")
    shop.commit("Add (#1)", {STEPS: PARENT})
    document = gate(shop, rev="topic")
    assert (document["changed"], document["warnings"]) == (
        0,
        ["merging would add nothing, so there is nothing to judge."],
    )


@pytest.mark.parametrize("is_main_newer", [True, False])
def test_of_two_branches_that_each_merged_main_the_upper_is_its_own_work(shop, is_main_newer):
    def work_on_main():
        shop.switch("main")
        shop.commit("Work on main", {"src/main.py": module("main"), "src/doomed.py": "doomed = call(1)\n"})

    fork = shop.edit("Explain", "README.md")
    if not is_main_newer:
        work_on_main()
    shop.switch("lower", fork)
    shop.commit("The parent", {STEPS: PARENT})
    shop.switch("upper")
    shop.commit("Own work", {STEPS: PARENT + OWN})
    if is_main_newer:
        work_on_main()
    for branch in ("lower", "upper"):
        shop.switch(branch)
        shop.merge("main")
    shop.commit("Drop a file of main's", {"src/doomed.py": None})
    assert len(shop.git("merge-base", "--all", "lower", "upper").split()) == 2
    document = review(shop, "lower", rev="upper")
    assert lines_to_read(document) == [(STEPS, 121, 121)] and document["size"]["removed"] == 1
    assert sorted(row["subject"] for row in document["commits"]) == ["Drop a file of main's", "Own work"]


def test_a_branch_has_the_chance_of_its_merge_and_its_own_line_numbers(shop):
    shop.switch("topic")
    shop.commit("Add", {CART: START + module("step", 5)})
    shop.switch("main")
    for number in range(12):
        shop.commit(f"fix: a crash {number}", {CART: f"check({number})\n" + shop.files[CART]}, days=30)
    shop.rename(CART, "src/basket.py")
    at_head = review(shop, rev="topic")
    shop.git("checkout", "-q", "--detach")
    shop.git("merge", "topic")
    on_merge = review(shop, "main")
    keys = ("probability", "percentile", "reasons")
    assert [at_head[key] for key in keys] == [on_merge[key] for key in keys] and "12 fixes" in str(at_head["reasons"])
    assert (lines_to_read(at_head), lines_to_read(on_merge)) == ([(CART, 27, 41)], [("src/basket.py", 39, 53)])


def test_the_sign_off_of_a_stacked_branch_is_of_its_own_work_and_holds_once_it_is_rebased(shop):
    shop.switch("stacked")
    parent = shop.sha(shop.commit("The parent", {STEPS: PARENT}))
    shop.commit("Own work", {STEPS: PARENT + module("own")})
    shop.switch("main")
    shop.commit("The parent (#1)", {STEPS: PARENT})
    shop.switch("stacked")
    sign_off(shop)
    assert outcome(gate(shop)) == ([], ["sign-off"])
    shop.git("rebase", "--onto", "main", parent)
    assert outcome(gate(shop)) == ([], ["sign-off"])


def test_the_remotes_branch_is_the_target_where_the_one_here_is_behind(shop):
    fork = shop.sha()
    shop.switch("stacked")
    shop.commit("The parent", {STEPS: PARENT})
    shop.commit("Own work", {STEPS: PARENT + OWN})
    shop.switch("main")
    shop.git("update-ref", "refs/remotes/origin/main", shop.sha(shop.commit("The parent (#1)", {STEPS: PARENT})))
    shop.git("reset", "-q", "--hard", fork)
    document = gate(shop, rev="stacked")
    assert (document["base_name"], document["passed"]) == ("origin/main", True)


def queue(shop, how, name="queue", **requests):
    """Put pull requests into one group. Each is given as its number of functions, and whether it is signed off."""
    shop.commit("Let sign-offs merge", {".gitattributes": f"{FILE} merge=union\n"})
    for request, (functions, is_signed) in requests.items():
        shop.git("checkout", "-qb", request, "main")
        for size in (functions // 2, functions):
            (shop.path / f"src/{request}.py").write_text(module(request, size))
            commit_all(shop)
        if is_signed:
            accept(shop, reason=f"Read {request}")
            commit_all(shop)
    shop.git("checkout", "-qb", name, "main")
    for number, request in enumerate(requests):
        if how == "rebase":
            shop.git("cherry-pick", f"main..{request}")
        else:
            shop.git("merge", "--no-commit", "--squash" if how == "squash" else "--no-ff", request)
            shop.git("commit", "-qm", f"Add {request} (#{number})")


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_merge_queues_group_of_signed_off_pull_requests_passes(shop, how):
    queue(shop, how, one=(80, True), two=(80, True))
    (row,) = gate(shop, "main")["cleared"]
    assert row["by"] == "sign-off" and "Read one" in row["why"] and "Read two" in row["why"]
    assert not review(shop, "main")["changes"][0]["blocks"]


@pytest.mark.parametrize(("functions", "passes"), [(2, True), (80, False)])
@pytest.mark.parametrize("how", ["merge", "squash"])
def test_an_unsigned_pull_request_of_a_group_must_pass_alone(shop, how, functions, passes):
    queue(shop, how, one=(80, True), two=(functions, False))
    assert gate(shop, "main")["passed"] == passes


@pytest.mark.parametrize(("name", "cleared"), [("gh-readonly-queue/main/pr-5-0123abc", ["parts"]), ("topic", [])])
def test_small_pull_requests_add_up_on_a_branch_but_not_in_a_queue(shop, name, cleared):
    queue(shop, "merge", name, **{f"small_{number}": (2, False) for number in range(12)})
    document = gate(shop, "main")
    assert (document["passed"], outcome(document)[1]) == (bool(cleared), cleared)


def test_a_review_of_one_landing_on_a_branch_has_the_branchs_verdict(shop):
    shop.switch("topic")
    small = shop.sha(shop.edit("A little", CALM[0]))
    shop.commit("Add", {STEPS: PARENT})
    assert [row["blocks"] for row in review(shop, rev="topic", only=small)["changes"]] == [True]
