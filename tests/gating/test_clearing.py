"""What clears a change, and that the shape of the history has no say in it."""

import random

import pytest

from bugrank.gating.signoffs import FILE
from support.cli import run
from support.gating import (
    CART,
    ENGINE,
    PARSER,
    PARSER_TEST,
    START,
    STEPS,
    accept,
    add_module,
    commit_all,
    files_to_read,
    gate,
    module,
    outcome,
    released,
    sign_off,
)
from support.repos import CALM


@pytest.fixture
def shop(repo):
    return released(repo)


def risky_branch(repo):
    """Returns each commit's files."""
    repo.switch("topic")
    commits = [{CART: START.replace("if items", "if not items")}, {STEPS: module("step")}, {"src/b.py": module("b")}]
    for files in commits:
        repo.commit("Work", files)
    return commits


@pytest.mark.parametrize("seed", range(5))
def test_the_verdict_is_the_same_on_a_branch_its_merge_a_pull_and_a_rebase_in_any_format(shop, seed):
    def verdict(document):
        return files_to_read(document), document["riskiest"]

    chance = random.Random(seed)
    shop.switch("topic")
    for number in range(chance.randint(2, 6)):
        paths = chance.sample([ENGINE, PARSER, CALM[0], PARSER_TEST], chance.randint(2, 3))
        shop.commit(
            "Work", {path: shop.files[path] + f"{path[4:-3]} = {number}\n" * (1 + 9 * (seed % 2)) for path in paths}
        )
    shop.switch("main")
    shop.edit("Other work", "README.md", "tests/test_elsewhere.py", days=0)
    for branch, start, command in (
        ("merge", "main", "merge"),
        ("pull", "topic", "merge"),
        ("rebase", "topic", "rebase"),
    ):
        shop.git("checkout", "-qb", branch, start)
        shop.git(command, "-q", "topic" if start == "main" else "main")
    expected = gate(shop, rev="topic")
    for branch in ("merge", "pull", "rebase"):
        assert verdict(gate(shop, rev=branch)) == verdict(gate(shop, "main", rev=branch)) == verdict(expected), branch
    format = ["table", "csv", "markdown", "sarif", "codequality"][seed]
    assert run("gate", shop.path, "--format", format).returncode == (not expected["passed"])


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_sign_off_on_a_pull_request_also_clears_the_release(shop, how):
    commits = risky_branch(shop)
    sign_off(shop)
    assert outcome(gate(shop, "main")) == ([], ["sign-off"])
    commits.append({FILE: shop.files[FILE]})
    shop.switch("main")
    shop.commit("Work on the same file", {CART: START + "other = 1\n"})
    commits[0] = {CART: commits[0][CART] + "other = 1\n"}
    everything = {path: text for files in commits for path, text in files.items()}
    if how == "merge":
        shop.merge("topic", files=everything)
    else:
        for files in commits if how == "rebase" else [everything]:
            shop.commit("Work", files)
    later = shop.commit("More", {STEPS: shop.files[STEPS] + module("more")})
    cleared = ["sign-off"] * (2 if how == "rebase" else 1)
    assert outcome(gate(shop, rev="main")) == ([shop.sha(later)], cleared)


def test_a_sign_off_outlasts_comments_and_tests_but_lapses_with_the_code(shop):
    risky_branch(shop)
    sign_off(shop, "main")
    comments = {path: "# Why.\n" + shop.files[path] for path in (STEPS, ENGINE)}
    signed = shop.commit("Explain", comments | {PARSER_TEST: "def test():\n    pass\n", "README.md": "More\n"})
    assert "Read with Bob" in gate(shop, "main")["cleared"][0]["why"]
    edits = [{STEPS: shop.files[STEPS].replace("> 7", ">= 7")}, {ENGINE: "x = 1\n"}, {"src/b.py": None}]
    for number, files in enumerate(edits):
        shop.switch(f"edit-{number}", signed)
        shop.commit("Work", files)
        (row,) = gate(shop, "main", rev=shop.branch)["blocking"]
        assert "another version of the change" in row["reasons"][0]


@pytest.fixture
def signed(shop):
    """The branch `topic` has a signed-off change in two commits, and `main` has since changed the same file."""
    shop.commit("Tune", {ENGINE: shop.files[ENGINE].replace("= 9", "= 90")})
    shop.switch("topic")
    add_module(shop, ENGINE)
    add_module(shop, ENGINE)
    shop.switch("main")
    shop.commit("Tune the top", {ENGINE: "top = 1\n" + shop.files[ENGINE]})
    shop.git("checkout", "-q", "topic")
    shop.git("config", "user.name", "Zoë")
    accept(shop)
    commit_all(shop)
    return shop


@pytest.mark.parametrize(
    "commands",
    [
        ["checkout --detach main", "merge --no-ff topic"],
        ["merge main"],
        ["rebase main"],
        ["checkout --detach main", "merge --squash topic", "commit -m Squashed"],
    ],
    ids=["merged", "pulled", "rebased", "squashed"],
)
def test_a_sign_off_holds_while_the_change_is_the_same(signed, commands):
    for command in commands:
        signed.git(*command.split())
    (row,) = gate(signed, "main")["cleared"]
    assert row["why"].startswith("signed off: Read with Bob (Zoë, 20")
    assert gate(signed, "v1.0.0")["passed"], "also at the release"
    with (signed.path / ENGINE).open("a") as file:
        file.write("later = 1\n")
    commit_all(signed)
    assert "another version of the change" in gate(signed, "main")["blocking"][0]["why"]


def test_a_sign_off_does_not_clear_what_the_target_changed(signed):
    signed.git("checkout", "-q", "main")
    (signed.path / ENGINE).write_text(module("unchecked") + (signed.path / ENGINE).read_text())
    commit_all(signed)
    signed.git("merge", "topic")
    assert outcome(gate(signed)) == ([signed.git("rev-parse", "HEAD^")], ["sign-off"])


@pytest.mark.parametrize("base", ["main", None])
def test_coverage_clears_but_not_when_the_report_lacks_a_new_module(shop, tmp_path, base):
    shop.switch("topic")
    shop.commit("Work", {CART: START.replace("if items", "if not items"), STEPS: module("step")})

    def with_report(steps_ran):
        lines = "".join(f"DA:{line},{int(line <= steps_ran)}\n" for line in range(1, 121))
        report = tmp_path / "lcov.info"
        report.write_text(
            f"SF:{CART}\nDA:2,1\nend_of_record\n" + (f"SF:{STEPS}\n{lines}end_of_record\n" if steps_ran else "")
        )
        return gate(shop, base, rev="topic", coverage=[report])

    assert outcome(with_report(100)) == ([], ["coverage"])
    assert "61 of 121" in with_report(60)["blocking"][0]["reasons"][0]
    assert "1 of 121" in with_report(0)["blocking"][0]["reasons"][0]


@pytest.fixture
def covering(tmp_path):
    """A report of how often some lines of the engine ran."""

    def write(hits):
        lines = "".join(f"DA:{line},{count}\n" for line, count in hits.items())
        (tmp_path / "lcov.info").write_text(f"SF:{ENGINE}\n{lines}end_of_record\n")
        return [tmp_path / "lcov.info"]

    return write


def test_enough_of_the_changed_lines_must_have_run(shop, covering):
    first = shop.files[ENGINE].count("\n") + 1
    shop.commit("Tune", {ENGINE: shop.files[ENGINE] + "x = 1\n" * 50 + "# not measured\n"})

    def with_report(ran, **options):
        hits = {first + number: int(number < ran) for number in range(50)}
        return gate(shop, coverage=covering({1: 0, 2: 0} | hits), **options)

    assert outcome(with_report(40)) == ([], ["coverage"])
    assert outcome(with_report(40, min_coverage=0.9)) == ([shop.sha()], [])
    (row,) = with_report(39)["blocking"]
    assert row["reasons"][0] == "coverage shows 39 of 50 changed lines run, less than 80%"
    never_ran = sorted(line for place in row["places"] for line in place["never_ran"])
    assert never_ran == list(range(first + 39, first + 50)) and row["todo"].startswith("Add tests")
    (row,) = gate(shop, coverage=covering({1: 1, 2: 1}))["blocking"]
    assert row["why"] == "coverage shows 0 of 50 changed lines run, less than 80%"


def test_removed_lines_are_judged_by_the_line_before_the_gap(shop, covering):
    lines = shop.files[ENGINE].splitlines(keepends=True)
    # What is added makes the change risky, and all of it ran.
    shop.commit("Drop a check", {ENGINE: "".join(lines[:4] + lines[6:]) + module("step")})
    added = dict.fromkeys(range(len(lines) - 1, len(lines) + 119), 1)
    assert outcome(gate(shop, min_coverage=1, coverage=covering({3: 0, 4: 1, 5: 0} | added))) == ([], ["coverage"])
    assert outcome(gate(shop, min_coverage=1, coverage=covering({3: 1, 4: 0, 5: 1} | added))) == ([shop.sha()], [])


def test_arguments_of_a_call_that_never_ran_block(repo, covering):
    call = "ready = 1\nif never:\n    call(\n        1,\n        2,\n    )\n"
    released(repo, {ENGINE: call})
    repo.commit("Tune", {ENGINE: call.replace("1", "3").replace("2", "4")})
    (row,) = gate(repo, percentile=1, coverage=covering({1: 1, 2: 1, 3: 0}))["blocking"]
    assert row["reasons"][0] == "coverage shows 1 of 3 changed lines run, less than 80%"
