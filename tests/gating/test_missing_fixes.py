"""The gate blocks a release that lacks upstream's fix of a commit that it took."""

import json
import shlex

import pytest

import bugrank
from bugrank.common.settings import POLICIES, REPORT_FORMATS
from bugrank.gating.signoffs import FILE
from support.cli import refusal, run
from support.gating import gate, review
from support.maintaining import CART, Maintained, shas
from support.repos import git

FAULTY, MENDED = "round_cents(price * rate + 1)", "round_cents(price * rate + 1, half_up=True)"


@pytest.fixture
def shop(repo):
    """`stable` has taken a fix, which upstream has yet to find wrong."""
    shop = Maintained(repo)
    shop.taken = shop.fix(1)
    shop.copy = shop.pick(shop.taken, "-x")
    return shop


def follow_up(shop, message="Round halves up\n\nFixes: {taken}"):
    return shop.edit("main", message.format(taken=shop.taken[:12]), FAULTY, MENDED)


def missing(shop, rev="stable", base=None, **options):
    return shas(row for row in gate(shop.path, base, rev=rev, **options)["blocking"] if row["kind"] == "missing_fix")


def notes(shop, rev="stable"):
    return [note for note in review(shop.path, rev=rev)["notes"] if note["kind"] == "missing_fix"]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("how", ["fix", "revert"])
def test_a_named_fix_or_a_revert_blocks_until_it_is_picked(shop, policy, how):
    assert missing(shop, policy=policy) == []
    fix = follow_up(shop) if how == "fix" else shop.on("main", "revert", "--no-edit", shop.taken)
    (row,) = gate(shop.path, rev="stable", policy=policy)["blocking"]
    assert (row["sha"], row["path"], row["line"]) == (fix, CART, 12) and shop.copy[:10] in row["why"]
    assert [note["text"] for note in notes(shop)] == [row["why"]]
    listed = json.loads(run(*shlex.split(row["review_command"])[1:], "--format=json", cwd=shop.path).stdout)["missing"]
    assert [(each["sha"], each["follows"]) for each in listed] == [(fix, shop.taken)]
    shop.pick(fix, "-x")
    assert gate(shop.path, rev="stable", policy=policy)["passed"] and notes(shop) == []


def test_it_blocks_the_first_release_that_could_have_had_it_and_no_later_one(shop):
    shop.release("v1.0.1")
    fix = follow_up(shop)
    shop.pick(shop.fix(4), "-x")
    assert missing(shop) == [fix]
    shop.release("v1.0.2")
    assert missing(shop, "v1.0.2") == [fix]
    shop.pick(shop.fix(6), "-x")
    document = gate(shop.path, rev="stable")
    assert document["passed"] and any(f"could have had: {fix[:10]}" in each for each in document["warnings"])
    assert len(notes(shop)) == 1


def test_an_old_fix_blocks_the_release_that_takes_its_cause(shop):
    cause = shop.fix(4)
    fix = shop.edit("main", f"Use the rate\n\nFixes: {cause}", "price * rate + 4", "price * rate * 4")
    shop.release("v1.0.1")
    shop.pick(cause, "-x")
    assert missing(shop) == [fix]


def test_a_declined_fix_stays_cleared_and_is_listed_with_its_reason(shop):
    fix = follow_up(shop)
    shop.git("checkout", "-q", "stable")
    (row,) = gate(shop.path)["blocking"]
    assert "only stands for a reason" in refusal(*shlex.split(row["accept_command"])[1:], cwd=shop.path)
    assert run(*shlex.split(row["accept_command"])[1:-1], "1.0 rounds down", cwd=shop.path).returncode == 0
    assert any("uncommitted sign-off" in each for each in gate(shop.path)["warnings"])
    assert "version 3" in (shop.path / FILE).read_text()
    shop.edit("stable", "Decline")
    for _ in range(2):
        document = gate(shop.path)
        assert document["passed"] and [(each["sha"], each["by"]) for each in document["cleared"]] == [(fix, "declined")]
        shop.release(f"v1.0.{_ + 1}")
    listed = shop.backports()
    assert (listed["missing"], notes(shop)) == ([], [])
    assert [(each["sha"], each["reason"]) for each in listed["declined"]] == [(fix, "1.0 rounds down")]
    assert "on this branch already" in refusal("accept", "--fix", shop.copy, "--reason=Not for 1.0", cwd=shop.path)


@pytest.mark.parametrize("how", ["reverted here", "rewritten here", "reverted upstream", "comment only"])
def test_nothing_blocks_unless_the_faulty_code_is_still_here(shop, how):
    if how == "comment only":
        shop.edit("main", f"Explain\n\nFixes: {shop.taken}", FAULTY, f"{FAULTY}  # whole cents")
    else:
        fix = follow_up(shop)
    if how == "reverted here":
        shop.on("stable", "revert", "--no-edit", shop.copy)
    if how == "rewritten here":
        shop.edit("stable", "Use decimals", FAULTY, "decimal_total(price, rate)")
    if how == "reverted upstream":
        shop.on("main", "revert", "--no-edit", fix)
    assert missing(shop) == [] and notes(shop) == []


def test_a_traced_follow_up_is_a_note_and_does_not_block(shop):
    fix = follow_up(shop, "fix: halves were rounded down")
    assert missing(shop) == []
    (note,) = notes(shop)
    assert fix[:10] in note["text"] and "seems to fix" in note["text"]
    shop.fix(5, "fix: a crash\n\nCVE-2020-1")
    first = shop.backports()["missing"][0]
    assert (first["sha"], first["follows"]) == (fix, shop.taken)


def test_a_topic_that_lags_behind_main_gets_neither(shop):
    shop.git("branch", "topic", "v1.0.0")
    shop.pick(shop.taken, "-x", branch="topic")
    follow_up(shop)
    assert missing(shop, "topic") == missing(shop, "topic", "main") == notes(shop, "topic") == []


def test_a_pull_request_to_the_branch_answers_only_for_what_it_takes(shop):
    follow_up(shop)
    cause = shop.fix(4)
    fix = shop.edit("main", f"Use the rate\n\nFixes: {cause}", "price * rate + 4", "price * rate * 4")
    shop.git("branch", "backport", "stable")
    shop.pick(cause, "-x", branch="backport")
    assert missing(shop, "backport") == missing(shop, "backport", "stable") == [fix]


def test_a_fix_on_main_of_a_commit_that_was_merged_forward_blocks(repo):
    shop = Maintained(repo)
    shop.fix(6)
    shop.taken = shop.fix(1, branch="stable")
    shop.on("main", "merge", "--no-edit", "stable")
    fix = follow_up(shop)
    assert missing(shop) == [fix]


def test_upstream_is_found_at_the_remote_and_its_lack_is_refused(shop, tmp_path):
    fix = follow_up(shop)
    shop.git("checkout", "-q", "main")
    git(tmp_path, "clone", "-q", "-b", "stable", shop.path, "whole")
    assert shas(gate(tmp_path / "whole")["blocking"]) == [fix]
    git(tmp_path, "clone", "-q", "--single-branch", "-b", "stable", shop.path.as_uri(), "single")
    for command in ("gate", "backports"):
        assert "git fetch" in refusal(command, tmp_path / "single")
    assert run("review", tmp_path / "single").returncode == 0


def test_every_format_names_the_fix(shop):
    fix = follow_up(shop, "Round <b>halves</b> up\n\nFixes: {taken}")
    result = bugrank.gate(shop.path, rev="stable")
    assert not result and "lacks 1 upstream fix" in result.render()
    assert all(fix[:10] in result.render(format) and "--fix" in result.render(format) for format in REPORT_FORMATS)
    assert "<b>halves<" not in result.render("html")
