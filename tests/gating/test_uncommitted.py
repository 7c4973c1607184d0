"""The gate and the review of what is staged, and of the work tree."""

import json
import os
import shlex
import subprocess

import pytest

import bugrank
from bugrank.common.settings import REPORT_FORMATS
from bugrank.gating.signoffs import FILE
from support.cli import refusal, run, run_json
from support.gating import CART, ENGINE, START, STEPS, commit_all, gate, module, outcome, released, review
from support.repos import git

FIXED = START.replace("    if items:\n", "    if items is None:\n        raise MissingItems()\n    if items:\n")


@pytest.fixture
def shop(repo):
    released(repo).commit("fix: a crash without items", {CART: FIXED})
    return repo


def stage(repo, files):
    for path, text in files.items():
        (repo.path / path).write_text(text)
    repo.git("add", *files)


@pytest.mark.parametrize("scope", ["staged", "worktree"])
@pytest.mark.parametrize(("policy", "files"), [("notes", {CART: START}), ("changes", {STEPS: module("step")})])
def test_what_blocks_is_cleared_by_the_printed_command_and_stays_so_once_committed(shop, scope, policy, files):
    stage(shop, files)
    if scope == "worktree":
        shop.git("reset", "-q")
        assert gate(shop, staged=True, policy=policy)["passed"]
    flags = ["gate", f"--{scope}", "--policy", policy]
    done = run(*flags, "--format=json", cwd=shop.path)
    document = json.loads(done.stdout)
    (row,) = document["blocking"]
    assert (done.returncode, document["scope"], document["uncommitted"], [row["path"]]) == (1, scope, 0, list(files))
    assert run_json(*shlex.split(row["review_command"])[1:], cwd=shop.path)["probability"] == row["probability"]

    assert run(*shlex.split(row["accept_command"])[1:-1], "Read twice", cwd=shop.path).returncode == 0
    if scope == "staged":
        done = run(*flags, cwd=shop.path)
        assert done.returncode == 1 and "sign-off that is not staged" in done.stderr
        shop.git("add", FILE)
    assert run(*flags, cwd=shop.path).returncode == 0
    commit_all(shop)
    assert outcome(gate(shop, policy=policy)) == outcome(gate(shop, "HEAD^", policy=policy)) == ([], ["sign-off"])


def test_every_format_speaks_of_the_staged_work_and_links_to_none_of_its_lines(shop):
    shop.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    stage(shop, {CART: START})
    result = bugrank.gate(shop.path, staged=True, policy="notes")
    assert not result and result.render().startswith("Gate failed: the staged work undoes an earlier fix.")
    for format in REPORT_FORMATS:
        assert "--staged" in result.render(format) and "/blob/" not in result.render(format)


def test_wrong_usage(shop):
    for flags in (["--staged", "--worktree"], ["--staged", "--base=main"], ["--worktree", "--rev=HEAD"]):
        assert "--" in refusal("gate", shop.path, *flags)
    assert run("gate", shop.path, "--staged", "--replay").returncode == 2
    assert "nothing to sign off" in refusal("accept", "--change", "--staged", "--reason=Read", cwd=shop.path)
    assert "--only names a commit" in refusal("review", shop.path, "--staged", "--only=HEAD")


@pytest.mark.parametrize("command", ["review", "gate", "gate --policy=notes"])
def test_with_nothing_staged_a_clone_of_one_commit_is_enough(shop, tmp_path, command):
    git(tmp_path, "clone", "-q", "--depth=1", shop.path.as_uri(), "clone")
    for format in REPORT_FORMATS:
        done = run(*command.split(), "--staged", "--format", format, cwd=tmp_path / "clone")
        assert done.returncode == 0 and "nothing is staged" in done.stderr


@pytest.mark.parametrize("command", ["review", "gate --policy=notes"])
def test_a_hook_passes_the_first_commit(repo, command):
    stage(repo, {"a.py": "a = 1\n"})
    assert run(*command.split(), "--staged", cwd=repo.path).returncode == 0


@pytest.mark.parametrize("scope", ["staged", "worktree"])
def test_while_a_merge_is_concluded_only_the_resolution_is_judged(shop, scope):
    shop.switch("topic")
    shop.commit("Ours", {CART: FIXED.replace("return 0", "return 1")})
    shop.switch("main")
    shop.commit("Theirs", {CART: FIXED.replace("return 0", "return 2") + module("cart"), STEPS: module("step")})
    shop.git("checkout", "-q", "topic")
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@b", "merge", "main"], cwd=shop.path, check=False)
    stage(shop, {CART: shop.files[CART]})
    assert "the merge adds nothing of its own" in review(shop, **{scope: True})["warnings"][0]

    stage(shop, {CART: shop.files[CART].replace("return 2", "return 1 + 2")})
    document = review(shop, **{scope: True})
    assert [(place["path"], place["line"], place["end_line"]) for place in document["places"]] == [(CART, 6, 6)]
    assert document["size"]["added"] == 1 and gate(shop, **{scope: True})["passed"]

    stage(shop, {CART: shop.files[CART].replace("    if items is None:\n        raise MissingItems()\n", "")})
    assert not gate(shop, policy="notes", **{scope: True})["passed"]
    stage(shop, {CART: shop.files[CART], ENGINE: shop.files[ENGINE] + module("own")})
    (row,) = gate(shop, **{scope: True})["blocking"]
    assert {place["path"] for place in row["places"]} == {ENGINE}
    assert run(*shlex.split(row["accept_command"])[1:-1], "Read twice", cwd=shop.path).returncode == 0
    shop.git("add", FILE)
    assert gate(shop, **{scope: True})["passed"]


def test_a_review_of_commits_mentions_the_uncommitted_work(shop):
    (shop.path / STEPS).write_text(module("step"))
    result = bugrank.review(shop.path)
    assert result.document["uncommitted"] == 1 and f"uncommitted work on {STEPS}" in str(result.warnings)
    assert all("Uncommitted work was not judged" in " ".join(result.render(f).split()) for f in ("table", "markdown"))
    assert review(shop, rev="HEAD")["uncommitted"] == 0


@pytest.mark.parametrize("smudge", ["tr a-z A-Z", "sed s/value/the_value/"])
def test_a_touched_file_under_a_filter_is_no_change_and_the_filter_never_runs(shop, tmp_path, smudge):
    shop.commit("Filter", {".gitattributes": "*.py filter=case\n"})
    shop.git("config", "filter.case.smudge", smudge)
    (shop.path / ENGINE).unlink()
    shop.git("checkout", ENGINE)
    shop.git("config", "filter.case.clean", f"touch {tmp_path}/ran; cat")
    os.utime(shop.path / ENGINE, (1, 1))
    document = review(shop, worktree=True)
    assert (document["changes"], gate(shop)["uncommitted"]) == ([], 0) and "filter" in document["warnings"][0]
    with (shop.path / ENGINE).open("a") as file:
        file.write("more = 1\n")
    assert {place["path"] for place in review(shop, worktree=True)["places"]} == {ENGINE}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("attribute", ["ident", "eol=crlf", "working-tree-encoding=UTF-16", "filter=undefined"])
def test_a_touched_file_that_git_converts_itself_is_no_change(shop, attribute):
    shop.commit("Convert", {".gitattributes": f"{STEPS} {attribute}\n", STEPS: 'name = "$Id$"\nlimit = 1\n'})
    os.utime(shop.path / STEPS, (1, 1))
    assert review(shop, worktree=True)["warnings"] == ["the work tree is clean, so there is nothing to judge."]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_does_not_watch_is_no_change(shop, flag):
    shop.git("update-index", flag, ENGINE)
    (shop.path / ENGINE).write_text(module("local"))
    assert shop.git("status", "--porcelain") == ""
    assert (review(shop, worktree=True)["changes"], gate(shop)["uncommitted"]) == ([], 0)
