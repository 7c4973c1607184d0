"""`gate --policy changes` and `accept --change`, on built repositories."""

import json
import random
import shlex

import pytest

import bugrank
from bugrank.commands.accept_change import accept_change
from bugrank.commands.gate_replay import replay_document
from bugrank.common.errors import BugrankError
from bugrank.common.settings import REPORT_FORMATS
from bugrank.gating.signoffs import FILE
from bugrank.reports import gate_changes_replay
from bugrank.reports.formats import Screen
from bugrank.study.study import open_study
from support import gating
from support.cli import refusal, run
from support.gating import ENGINE, PARSER_TEST
from support.repos import CALM, grow, source

CART, STEPS = "src/cart.py", "src/steps.py"
START = "def total(items):\n    if items:\n        return add(items)\n    return 0\n\n\n" + source("cart")


def module(name, functions=40):
    return "".join(
        f"def {name}_{n}(value):\n    if value > {n}:\n        return {name}(value, {n})\n" for n in range(functions)
    )


def gate(repo, base=None, **options):
    return gating.gate(repo, base, policy="changes", **options)


def outcome(document):
    return [row["sha"] for row in document["blocking"]], [row["by"] for row in document["cleared"]]


def sign_off(repo, base=None, rev=None):
    """Sign off the current branch, and commit that."""
    repo.git("checkout", "-q", repo.branch)
    with open_study(repo.path, "accept", rev=rev) as study:
        accept_change(study, "Read with Bob", base)
    repo.commit("Sign off", {FILE: (repo.path / FILE).read_bytes()})


@pytest.fixture
def shop(repo):
    """Released, after changes of many sizes."""
    grow(repo, 30, days=10)
    for number in range(12):
        repo.commit("Add a part", {f"src/part_{number}.py": module(f"part_{number}", 1 + number // 2)}, days=10)
    repo.commit("Add a cart", {CART: START})
    repo.tag("v1.0.0")
    return repo


def risky_branch(repo):
    """Returns each commit's files."""
    repo.switch("topic")
    commits = [{CART: START.replace("if items", "if not items")}, {STEPS: module("step")}, {"src/b.py": module("b")}]
    for files in commits:
        repo.commit("Work", files)
    return commits


def test_a_comment_in_the_riskiest_file_passes_and_says_that_no_code_changed(shop):
    shop.switch("topic")
    shop.commit("Explain", {ENGINE: "# Why this is so.\n" + shop.files[ENGINE]})
    assert gating.blocked(shop, "main", rev="topic") == [ENGINE]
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
    assert not gating.gate(shop, "topic~", rev="topic")["passed"]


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

    done = run(*shlex.split(document["blocking"][0]["accept_command"])[1:-1], "Read twice", cwd=shop.path)
    assert done.returncode == 0, done.stderr
    assert any("uncommitted sign-off" in warning for warning in gate(shop, top=2)["warnings"])
    shop.commit("Sign off", {FILE: (shop.path / FILE).read_bytes()})
    assert outcome(gate(shop, top=2)) == ([shas[2]], ["sign-off"])
    sign_off(shop, rev=shas[2])
    assert outcome(gate(shop)) == ([shas[0]], ["sign-off"] * 2)
    sign_off(shop)
    shop.edit("Work", CALM[0])
    assert outcome(gate(shop)) == ([], ["sign-off"] * 3)


def test_a_folder_gates_and_signs_off_only_its_own_part(shop):
    shop.commit("Add", {STEPS: module("step"), "src/net/more.py": module("more")})
    (row,) = gate(shop, folder="src/net")["blocking"]
    assert {place["path"] for place in row["places"]} == {"src/net/more.py"}
    assert run(*shlex.split(row["accept_command"])[1:-1], "Read twice", cwd=shop.path).returncode == 0
    shop.commit("Sign off", {FILE: (shop.path / FILE).read_bytes()})
    assert gate(shop, folder="src/net")["passed"] and not gate(shop)["passed"]


def test_a_reverted_landing_does_not_block(shop):
    shop.commit("Add", {STEPS: module("step")})
    shop.commit("Revert", {STEPS: None})
    assert outcome(gate(shop)) == ([], ["gone"])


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


@pytest.mark.parametrize("base", ["HEAD~", None])
def test_what_was_not_judged_is_said(shop, base):
    shop.commit("Work", {CART: b"\0binary" + START.encode()})
    (shop.path / ENGINE).write_text("edited = 1\n")
    result = bugrank.gate(shop.path, policy="changes", base=base)
    assert result.document["unread"] == [CART] and any(CART in warning for warning in result.warnings)
    assert "1 changed file could not be judged. Uncommitted work was not" in " ".join(result.render().split())


def test_code_that_a_merge_itself_wrote_is_said(shop):
    shop.switch("topic")
    shop.edit("Work", CALM[0])
    edited = shop.files[CALM[0]]
    shop.switch("main")
    shop.merge("topic", files={CALM[0]: edited, STEPS: module("step")})
    assert any("merges wrote 120 lines" in warning for warning in gate(shop)["warnings"])


def test_every_format_names_the_place_and_the_exit_code_is_the_verdict(shop):
    shop.commit("Add <b>steps</b>", {STEPS: module("step")})
    result = bugrank.gate(shop.path, policy="changes")
    assert not result and list(result.blocking["sha"]) == [shop.sha()] and "sha" in result.cleared
    for format in REPORT_FORMATS:
        assert STEPS.rpartition("/")[2] in result.render(format) and "--change" in result.render(format)
    assert "<b>steps<" not in result.render("html") + result._repr_html_()
    done = run("gate", shop.path, "--policy=changes", "--format=json")
    assert (done.returncode, json.loads(done.stdout)) == (1, result.document)
    assert run("gate", shop.path, "--policy=changes", "--format=sarif", "--advisory").returncode == 0
    assert "--policy changes" in bugrank.gate(shop.path).render()


def test_wrong_usage(shop):
    shop.edit("Work", CART)
    for policy, limit in (("changes", {"min_lines": 5}), ("files", {"percentile": 80})):
        with pytest.raises(BugrankError, match="belongs to --policy"):
            bugrank.gate(shop.path, policy=policy, **limit)
    with pytest.raises(BugrankError, match="from 1 to 100"):
        bugrank.gate(shop.path, policy="changes", percentile=0.9)
    assert "nothing to sign off" in refusal("accept", "--change", "--base=HEAD", "--reason=Read", cwd=shop.path)
    assert run("accept", "--change", CART, "--reason=Read", cwd=shop.path).returncode == 2
    assert not (shop.path / FILE).exists()


def test_the_replay_counts_red_changes_and_the_bugs_traced_to_them(shop):
    buggy = shop.sha(shop.commit("Add steps", {STEPS: module("step")}, days=200))
    shop.edit("Work", CALM[0])
    shop.tag("v1.1.0")
    shop.commit("fix: wrong limit", {STEPS: module("step").replace("> 7:", ">= 7:")}, days=20)
    shop.commit("Add more", {"src/more.py": module("more")}, days=200)
    with open_study(shop.path, "gate") as study:
        document = replay_document(study, policy="changes")
    (release,) = document["releases"]
    assert (release["tag"], release["changes"], release["red"], release["buggy_red"]) == ("v1.1.0", 2, 1, 1)
    red = [(row["sha"], row["buggy"]) for row in document["pull_requests"]["blocking"]]
    assert red[-2:] == [(buggy, True), (shop.sha(), None)]
    for format in ("table", "csv"):
        assert "v1.1.0" in gate_changes_replay.REPORT.render(document, format, Screen())
