"""What clears a file, and that the shape of the history has no say in it."""

import json
import random

import pytest

from bugrank.common.errors import BugrankError
from bugrank.gating.signoffs import FILE, parse
from support.cli import run
from support.gating import ENGINE, PARSER, PARSER_TEST, blocked, cleared, gate, released, sign_off
from support.repos import CALM, Repo

OTHER_TEST = "tests/test_everything.py"
RUST = "pub fn one() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n}\n"
INLINE_TEST = "    use super::*;\n\n    #[test]\n    fn two() {\n        assert_eq!(one(), 2);\n    }\n"


def why(repo, **options):
    document = gate(repo, **options)
    return [row["reasons"][0] for row in document["blocking"]] + [row["why"] for row in document["cleared"]]


def commit_all(repo):
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Work")


def test_it_says_what_was_seen(repo):
    released(repo).edit("Tune", PARSER, OTHER_TEST)
    assert why(repo) == [f"the test {OTHER_TEST} changed in the same commit"]
    repo.edit("Test", PARSER_TEST)
    assert why(repo) == [f"the test {PARSER_TEST} changed in a later commit"]


def test_a_sweep_clears_nothing_and_hides_nothing(repo):
    first = released(repo).edit("Tune", ENGINE)
    sweep = repo.edit("Rename a macro", ENGINE, PARSER, *CALM[:10], OTHER_TEST, PARSER_TEST)
    rows = {row["path"]: row for row in gate(repo)["blocking"]}
    assert (rows[ENGINE]["commits"], rows[PARSER]["commits"]) == ([repo.sha(first), repo.sha(sweep)], [repo.sha(sweep)])
    assert "it is a sweep" in rows[PARSER]["reasons"][0]


def test_an_unrelated_test_answers_only_its_own_small_commit(repo):
    first = released(repo).edit("Tune", ENGINE)
    repo.edit("Tune again", ENGINE, OTHER_TEST)
    assert gate(repo)["blocking"][0]["commits"] == [repo.sha(first)]
    repo.edit("Tune several", PARSER, *CALM[:5], "tests/test_more.py")
    assert PARSER in blocked(repo)


def test_a_test_that_is_gone_again_or_came_from_another_file_clears_nothing(repo):
    test = "def test_old():\n    assert old()\n"
    released(repo, {OTHER_TEST: test + "def test_kept():\n    assert kept()\n"})
    before = repo.files[PARSER_TEST]
    repo.edit("Tune", PARSER, PARSER_TEST)
    repo.commit("Drop the test", {PARSER_TEST: before})
    split = {OTHER_TEST: repo.files[OTHER_TEST].removeprefix(test), "tests/test_engine.py": test}
    repo.commit("Tune", {ENGINE: repo.files[ENGINE] + "x = 1\n"} | split)
    assert blocked(repo) == [ENGINE, PARSER]


def test_comments_and_reverted_commits_beside_a_change_need_no_test(repo):
    released(repo).edit("Tune", ENGINE, OTHER_TEST)
    tuned = repo.files[ENGINE]
    repo.edit("Try something", ENGINE)
    repo.commit("Revert", {ENGINE: tuned})
    repo.commit("Explain", {ENGINE: "# The engine.\n" + tuned})
    assert cleared(repo) == {ENGINE: "test"}


def test_a_later_test_counts_by_its_name_in_any_test_folder_or_by_its_imports(repo):
    released(repo, {"testing/python/engine.py": "def test_a():\n    pass\n"}).edit("Tune", ENGINE, PARSER)
    repo.commit("Test", {"testing/python/engine.py": "def test_a():\n    assert run()\n"})
    repo.commit("Test", {"tests/test_issue_7.py": "from parser import parse\n\nassert parse(7)\n"})
    assert cleared(repo) == {ENGINE: "test", PARSER: "test"}


def test_inline_tests_clear_their_own_file(repo):
    repo.commit("Start", {"src/a.rs": RUST, "src/b.rs": RUST + "// b\n"})
    repo.tag("v1.0")
    tuned = RUST.replace("1", "2")
    repo.commit("Tune", {"src/a.rs": tuned.replace("    use super::*;\n", INLINE_TEST), "src/b.rs": tuned + "// b\n"})
    assert (blocked(repo), why(repo)[1]) == (["src/b.rs"], "a test in the file itself changed in the same commit")
    repo.commit("Test", {"src/b.rs": repo.files["src/a.rs"] + "// b\n"})
    assert blocked(repo) == []
    assert why(repo, base="HEAD~1") == ["only the tests in it changed"]


def test_the_version_number_alone_does_not_block(repo):
    path, text = "shop/__init__.py", '__version__ = "1.2.3"\nlimit = 1\n'
    repo.commit("Start", {path: text})
    repo.tag("v1.2.3")
    repo.commit("Bump", {path: text.replace("3", "4")})
    assert cleared(repo) == {path: "version"}
    repo.edit("Tune", path, OTHER_TEST)
    repo.commit("Bump", {path: repo.files[path].replace("1.2.4", "1.3.0")})
    assert cleared(repo) == {path: "test"}
    repo.commit("Bump", {path: repo.files[path].replace("1.3.0", "1.3.1").replace("limit = 1", "limit = 2")})
    assert blocked(repo) == [path]


@pytest.mark.parametrize("test", [OTHER_TEST, PARSER_TEST])
@pytest.mark.parametrize("into", ["main", "topic"])
def test_a_merge_does_not_join_a_change_to_a_test_from_the_other_side(repo, test, into):
    released(repo).switch("topic")
    repo.edit("Tune", PARSER)
    repo.switch("main")
    repo.edit("Test", test)
    repo.switch(into)
    repo.merge("topic" if into == "main" else "main")
    assert blocked(repo, rev=into) == [PARSER]


@pytest.mark.parametrize("seed", range(5))
def test_the_verdict_is_the_same_on_a_branch_its_merge_a_pull_and_a_rebase_in_any_format(tmp_path, seed):
    chance, repo = random.Random(seed), Repo(tmp_path / "repo")
    product, tests = [ENGINE, PARSER, CALM[0]], [PARSER_TEST, OTHER_TEST, "tests/go.mod"]
    repo.edit("Start", *product, *tests)
    repo.tag("v1.0")
    repo.switch("topic")
    for _ in range(chance.randint(2, 6)):
        repo.edit("Work", *chance.sample(product + tests, chance.randint(1, 3)))
    repo.switch("main")
    repo.edit("Other work", "README.md", "tests/test_elsewhere.py")
    for branch, start, command in (
        ("merge", "main", "merge"),
        ("pull", "topic", "merge"),
        ("rebase", "topic", "rebase"),
    ):
        repo.git("checkout", "-qb", branch, start)
        repo.git(command, "-q", "topic" if start == "main" else "main")
    expected = blocked(repo, rev="topic")
    for branch in ("merge", "pull", "rebase"):
        assert blocked(repo, rev=branch) == blocked(repo, "main", rev=branch) == expected, branch
    format = ["table", "csv", "markdown", "sarif", "codequality"][seed]
    assert run("gate", repo.path, "--format", format).returncode == bool(expected)


@pytest.fixture
def signed(repo):
    """The branch `topic` has a signed-off change in two commits, and `develop` has since changed the same file."""
    repo.edit("Start", ENGINE, PARSER)
    repo.tag("v1.0")
    repo.switch("develop")
    repo.commit("Tune", {ENGINE: repo.files[ENGINE].replace("= 9", "= 90"), OTHER_TEST: "assert 1\n"})
    repo.switch("topic")
    repo.edit("Tune", ENGINE)
    repo.edit("Tune more", ENGINE)
    repo.switch("develop")
    repo.commit("Tune the top", {ENGINE: "top = 1\n" + repo.files[ENGINE], OTHER_TEST: "assert 2\n"})
    repo.git("checkout", "-q", "topic")
    repo.git("config", "user.name", "Zoë")
    sign_off(repo, ENGINE)
    commit_all(repo)
    return repo


@pytest.mark.parametrize(
    "commands",
    [
        ["checkout --detach develop", "merge --no-ff topic"],
        ["merge develop"],
        ["rebase develop"],
        ["checkout --detach develop", "merge --squash topic", "commit -m Squashed"],
    ],
    ids=["merged", "pulled", "rebased", "squashed"],
)
def test_a_sign_off_holds_while_the_change_is_the_same(signed, commands):
    for command in commands:
        signed.git(*command.split())
    (row,) = gate(signed, "develop")["cleared"]
    assert row["why"].startswith("signed off: Reviewed (Zoë, 20")
    assert gate(signed)["passed"], "at the release, the target's changes have their tests"
    with (signed.path / ENGINE).open("a") as file:
        file.write("later = 1\n")
    commit_all(signed)
    assert "lapsed" in why(signed, base="develop")[0] and blocked(signed) == [ENGINE]


def test_a_sign_off_of_the_first_release_holds_on_a_merge(signed):
    (entry,) = parse((signed.path / FILE).read_bytes())
    fields = {"path": entry.path, "content": entry.content, "reason": entry.reason}
    (signed.path / FILE).write_text(f"version 1\n{json.dumps(fields)}\n")
    commit_all(signed)
    signed.git("checkout", "-q", "--detach", "develop")
    signed.git("merge", "topic")
    assert why(signed, base="develop") == ["signed off: Reviewed"]


def test_a_sign_off_does_not_clear_what_the_target_changed(signed):
    signed.git("checkout", "-q", "develop")
    (signed.path / ENGINE).write_text("unchecked = 1\n" + (signed.path / ENGINE).read_text())
    commit_all(signed)
    signed.git("merge", "topic")
    assert gate(signed)["blocking"][0]["commits"] == [signed.git("rev-parse", "HEAD^")]


@pytest.mark.parametrize("reason", ["why it is safe", "Why it is safe.", "<why it is safe>", "TEXT", "..."])
def test_the_hints_own_words_are_no_reason(repo, reason):
    repo.edit("Start", ENGINE)
    with pytest.raises(BugrankError, match="only stands for a reason"):
        sign_off(repo, ENGINE, reason=reason)
    assert not (repo.path / FILE).exists()


@pytest.mark.parametrize("state", ["staged", "edited", "untracked", "deleted", "touched"])
def test_a_pass_says_what_it_did_not_judge(repo, state):
    repo.edit("Start", ENGINE)
    repo.tag("v1.0")
    repo.edit("Write", "README.md")
    file = repo.path / ("src/new.py" if state == "untracked" else ENGINE)
    file.write_text(repo.files[ENGINE] + ("" if state == "touched" else "x = 1\n"))
    if state == "staged":
        repo.git("add", "-A")
    if state == "deleted":
        file.unlink()
    document, is_dirty = gate(repo), state != "touched"
    assert (document["passed"], document["uncommitted"]) == (True, is_dirty)
    assert "no ranked file has changed since v1.0" in str(document["warnings"])
    assert ("uncommitted work on src/" in str(document["warnings"])) == is_dirty
    assert gate(repo, rev="HEAD")["uncommitted"] == 0
