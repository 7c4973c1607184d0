"""`gate --policy notes` blocks on facts, and never on odds."""

import pytest

import bugrank
from bugrank.common.settings import REPORT_FORMATS
from support.cli import refusal, run, run_json
from support.gating import CART, START, STEPS, gate, module, outcome, released, review, sign_off_as_printed

FIXED = START.replace("    if items:\n", "    if items is None:\n        raise MissingItems()\n    if items:\n")


@pytest.fixture
def shop(repo):
    released(repo)
    repo.fix = repo.commit("fix: a crash without items", {CART: FIXED})
    return repo


def notes_gate(repo, **options):
    return gate(repo, rev=repo.branch, policy="notes", **options)


def test_the_odds_do_not_block(shop):
    shop.commit("Add", {STEPS: module("step", 300)})
    assert notes_gate(shop)["passed"] and not gate(shop)["passed"]


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_an_undone_fix_blocks_until_it_is_signed_off(shop, branch):
    shop.switch(branch)
    undoing = shop.sha(shop.commit("Simplify", {CART: START}))
    shop.commit("Explain", {CART: "# One.\n# Two.\n" + START})
    shop.git("checkout", "-q", branch)
    (row,) = notes_gate(shop)["blocking"]
    assert (row["sha"], row["path"], row["line"]) == (undoing if branch == "main" else shop.sha(), CART, 3)
    assert shop.sha(shop.fix)[:10] in row["why"] and row["why"] == review(shop)["notes"][0]["text"]
    assert gate(shop)["passed"]
    sign_off_as_printed(shop, row)
    assert outcome(notes_gate(shop)) == ([], ["sign-off"])


@pytest.mark.parametrize(
    "message", ["Back out\n\nThis reverts commit {sha}.", 'Revert "fix: a crash without items" (#7)']
)
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_declared_revert_does_not_block(shop, message, branch):
    shop.switch(branch)
    shop.commit(message.format(sha=shop.sha(shop.fix)), {CART: START})
    shop.edit("Explain", "README.md")
    assert outcome(notes_gate(shop)) == ([], ["revert"])
    assert [note["kind"] for note in review(shop, rev=branch)["notes"]] == ["undoes_fix"]


def test_to_revert_another_commit_declares_nothing_of_the_fix(shop):
    other = shop.sha(shop.commit("Add", {STEPS: module("step", 1)}))
    shop.commit(f"Back out\n\nThis reverts commit {other}.", {STEPS: None, CART: START})
    assert not notes_gate(shop)["passed"]


def test_a_fix_that_was_put_back_does_not_block(shop):
    shop.commit("Simplify", {CART: START})
    shop.commit("Restore the check", {CART: FIXED + "more = 1\n"})
    assert outcome(notes_gate(shop)) == ([], [])


def test_an_undoing_is_followed_through_a_rename(shop):
    shop.commit("Simplify", {CART: START})
    shop.rename(CART, "src/basket.py")
    assert [row["path"] for row in notes_gate(shop)["blocking"]] == ["src/basket.py"]


def test_the_config_chooses_it_and_every_format_names_the_fix(repo):
    released(repo, {".bugrank.toml": '[gate]\npolicy = "notes"\n'})
    fix = repo.sha(repo.commit("fix: a crash", {CART: FIXED}))
    repo.commit("Simplify", {CART: START})
    result = bugrank.gate(repo.path)
    assert not result and run("gate", repo.path).returncode == 1
    assert all(fix[:10] in result.render(format) for format in REPORT_FORMATS)
    assert review(repo)["changes"][0]["blocks"] or review(repo)["changes"][1]["blocks"]
    assert "--percentile belongs to --policy changes" in refusal("gate", repo.path, "--percentile=50")
    replayed = run_json("gate", repo.path, "--replay")["pull_requests"]
    assert [row["sha"] for row in replayed["blocking"]] == [repo.sha()]
