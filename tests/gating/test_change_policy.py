"""Which changes block, on built repositories."""

import random

import pytest

from support.gating import (
    CART,
    ENGINE,
    PARSER,
    PARSER_TEST,
    START,
    STEPS,
    add_module,
    files_to_read,
    gate,
    module,
    outcome,
    released,
    sign_off,
    sign_off_as_printed,
)
from support.repos import CALM, HOT


@pytest.fixture
def shop(repo):
    return released(repo)


def test_a_comment_in_the_riskiest_file_passes_and_says_that_no_code_changed(shop):
    shop.switch("topic")
    shop.commit("Explain", {ENGINE: "# Why this is so.\n" + shop.files[ENGINE]})
    document = gate(shop, "main", rev="topic")
    assert document["passed"] and document["changed"] == 0
    assert any("no product code has changed since main" in warning for warning in document["warnings"])


def test_an_inverted_condition_a_large_module_and_a_deleted_test_block(shop):
    shop.switch("topic")
    files = {CART: START.replace("if items", "if not items"), STEPS: module("step", 334), PARSER_TEST: None}
    shop.commit("Tidy", files | {"tests/test_steps.py": "def test_step():\n    assert step_1(0) is None\n"})
    (row,) = gate(shop, "main", rev="topic")["blocking"]
    assert (row["sha"], row["path"], row["line"]) == (shop.sha(), row["places"][0]["path"], row["places"][0]["line"])
    assert "1,003 lines of code" in row["reasons"][1] and row["places"][0]["name"]


def test_a_small_change_passes_unless_the_percentile_is_lowered_by_flag_or_at_the_base(shop):
    shop.switch("topic")
    loose = '[gate]\npolicy = "changes"\npercentile = 1\n'
    shop.commit("Work", {"src/small.py": module("small", 2), ".bugrank.toml": loose})
    assert gate(shop, "main", rev="topic")["passed"]
    assert not gate(shop, "main", rev="topic", percentile=1)["passed"]
    shop.commit("Work", {"src/more.py": module("more", 2)})
    assert not gate(shop, "topic~", rev="topic")["passed"]


@pytest.mark.parametrize(
    "exemption",
    [
        {".bugrank.toml": 'exclude = ["src/*"]\n[gate]\npercentile = 100\n'},
        {".gitattributes": "src/** linguist-vendored\n"},
        {STEPS: None, CART: None, "vendor/cart.py": START + module("step", 5)},
    ],
)
@pytest.mark.parametrize("base", ["main", "v1.0.0"])
def test_a_change_cannot_exempt_itself(shop, exemption, base):
    shop.switch("topic")
    shop.commit("Work", {STEPS: module("step")} | exemption)
    assert not gate(shop, base, rev="topic", percentile=50)["passed"]


def test_one_verdict_across_splitting_a_squash_and_a_merge(shop):
    chance = random.Random(0)
    fork = shop.edit("Explain", "README.md", days=0)
    shop.switch("topic")
    for path in chance.sample(CALM[1:], 4):
        shop.commit("fix: work", {path: shop.files[path] + module("extra", chance.randint(1, 4))})
    files = shop.files
    shop.switch("squash", fork)
    shop.commit("One commit", files)
    shop.switch("merged", fork)
    shop.merge("topic")
    documents = [gate(shop, "main", rev=rev) for rev in ("topic", "squash", "merged")]
    documents.append(gate(shop, "v1.0.0", rev="merged"))
    assert len({(one["passed"], one["riskiest"]["probability"]) for one in documents}) == 1


def test_a_release_is_judged_by_landing_and_only_the_riskiest_can_block(shop):
    shas = [shop.sha(shop.commit("Add", {f"src/n{size}.py": module(f"n{size}", size)})) for size in (30, 90, 60)]
    shop.edit("Work", CALM[0])
    shop.commit("Explain", {"src/n90.py": "# One.\n" * 500 + shop.files["src/n90.py"]})
    document = gate(shop, top=2)
    assert (document["scope"], document["changed"], document["risky"]) == ("release", 4, 3)
    assert outcome(document) == ([shas[1], shas[2]], [])
    assert document["blocking"][0]["line"] > 500
    assert outcome(gate(shop, shop.git("rev-parse", "v1.0.0"))) == ([shop.sha()], [])

    sign_off_as_printed(shop, document["blocking"][0])
    assert outcome(gate(shop, top=2)) == ([shas[2]], ["sign-off"])
    sign_off(shop, rev=shas[2])
    assert outcome(gate(shop)) == ([shas[0]], ["sign-off"] * 2)
    sign_off(shop, "v1.0.0")
    shop.edit("Work", CALM[0])
    assert outcome(gate(shop)) == ([], ["sign-off"] * 3)


def test_a_folder_gates_and_signs_off_only_its_own_part(shop):
    shop.commit("Add", {STEPS: module("step"), "src/net/more.py": module("more")})
    (row,) = gate(shop, folder="src/net")["blocking"]
    assert {place["path"] for place in row["places"]} == {"src/net/more.py"}
    sign_off_as_printed(shop, row)
    assert gate(shop, folder="src/net")["passed"] and not gate(shop)["passed"]


def test_a_reverted_landing_does_not_block(shop):
    shop.commit("Add", {STEPS: module("step")})
    shop.commit("Revert", {STEPS: None})
    assert outcome(gate(shop)) == ([], ["gone"])


def test_code_that_a_merge_itself_or_a_bot_wrote_blocks(shop):
    shop.switch("topic")
    shop.edit("Write", "README.md")
    shop.switch("main")
    merge = shop.sha(shop.merge("topic", files={STEPS: module("step")}))
    by_bot = add_module(shop, ENGINE, author="dependabot[bot] <bot@example.com>")
    assert {row["sha"]: row["path"] for row in gate(shop)["blocking"]} == {merge: STEPS, by_bot: ENGINE}


def test_a_test_in_the_same_commit_clears_nothing(shop):
    risky = add_module(shop, PARSER, {PARSER_TEST: "def test_parse():\n    assert parse(1)\n"})
    assert outcome(gate(shop)) == ([risky], [])


def test_whitespace_renames_modes_and_version_numbers_do_not_block(repo):
    released(repo, {"src/__init__.py": '__version__ = "1.0.0"\nlimit = 1\n'})
    repo.commit("Format", {PARSER: repo.files[PARSER].replace("\n", "  \r\n\r\n")})
    repo.rename(ENGINE, "src/motor.py")
    repo.commit("Bump", {"src/__init__.py": '__version__ = "1.1.0"\nlimit = 1\n'})
    repo.git("update-index", "--chmod=+x", HOT[2])
    repo.git("commit", "-qm", "Make it executable")
    document = gate(repo, percentile=1)
    assert (document["passed"], document["changed"]) == (True, 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
        ('__version__ = "1.0.0"\nlimit = 1\n', '__version__ = "1.1.0"\nlimit = 2\n'),
    ],
    ids=["indentation", "beside a version number"],
)
def test_a_slight_edit_that_changes_the_meaning_is_judged(repo, before, after):
    released(repo, {"src/__init__.py": before}).commit("Tidy", {"src/__init__.py": after})
    assert gate(repo)["changed"] == 1


def test_a_branch_that_undid_its_own_work_has_no_change(shop):
    before = shop.files[ENGINE]
    shop.switch("topic")
    add_module(shop, ENGINE)
    shop.commit("Undo", {ENGINE: before})
    document = gate(shop, rev="topic")
    assert (document["passed"], document["changed"]) == (True, 0)


@pytest.mark.parametrize(
    "files",
    [
        {".bugrank.toml": 'exclude = ["src/engine.py"]\n'},
        {"pyproject.toml": "[tool.bugrank.gate]\nadvisory = true\npercentile = 100\n"},
        {".bugrank.toml": '[gate]\npolicy = "notes"\n'},
        {".bugrank.toml": 'issues = ["missing.csv"]\n[gate]\ntags = ["checked-*"]\n'},
        {".bugrank.toml": "not toml ="},
        {".gitattributes": "src/engine.py linguist-generated\n"},
        {"src/.gitattributes": "*.py linguist-vendored\n"},
        {".mailmap": "dependabot[bot] <bot@example.com> <ada@example.com>\n"},
    ],
)
def test_a_later_commit_cannot_exempt_a_change(shop, files):
    risky = add_module(shop, ENGINE)
    (before,) = gate(shop)["blocking"]
    shop.tag("checked-1")
    shop.commit("Look away", files)
    document = gate(shop)
    assert (outcome(document), document["advisory"]) == (([risky], []), False)
    assert document["blocking"] == [before]
    configured = bool(files.keys() & {".bugrank.toml", "pyproject.toml"})
    assert any("the config" in warning for warning in document["warnings"]) == configured


@pytest.mark.parametrize("hideout", ["tests/test_engine.py", "vendor/engine.py", "src/engine_pb2.py", "src/engine.txt"])
def test_moving_a_file_out_of_the_product_does_not_hide_its_edit(repo, hideout):
    released(repo, {ENGINE: module("engine", 200)})
    repo.commit("Move", {ENGINE: None, hideout: repo.files[ENGINE] + module("step")})
    assert files_to_read(gate(repo)) == [hideout]


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_file_is_followed_through_a_move_and_a_later_rewrite(shop, branch):
    shop.switch(branch)
    shop.rename(ENGINE, "tests/engine.py")
    shop.commit("Rewrite", {"tests/engine.py": module("other")})
    assert files_to_read(gate(shop, rev=branch)) == ["tests/engine.py"]
