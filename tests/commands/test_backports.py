"""`bugrank backports` in daily use."""

import csv
import json

import pytest

import bugrank
from bugrank.common.settings import PAGE_FORMATS
from support.cli import refusal, run, run_json
from support.maintaining import CART, Maintained, functions, shas
from support.repos import git


@pytest.fixture
def shop(repo):
    shop = Maintained(repo)
    shop.taken = shop.fix(1)
    shop.pick(shop.taken, "-x")
    shop.lacking = shop.fix(4, "fix: a <script>crash</script> @team [a](b)")
    shop.follow_up = shop.edit("main", f"Round up\n\nFixes: {shop.taken}", "rate + 1)", "rate + 1, up=True)")
    shop.edit("main", "Add coupons", write={"src/coupon.py": functions("coupon")})
    shop.unaffecting = shop.edit("main", "fix: wrong coupon", "rate + 3", "rate - 3", path="src/coupon.py")
    shop.git("checkout", "-q", "stable")
    return shop


def test_the_table_puts_follow_ups_first_under_their_own_heading(shop):
    table = run("backports", cwd=shop.path).stdout
    marks = ["stable lacks 2 fixes of main", "of what this branch took", shop.follow_up[:10], f"{CART}:12"]
    marks += ["likeliest to be taken first", shop.lacking[:10], "git cherry-pick -x", "Track record"]
    assert [table.index(mark) for mark in marks] == sorted(table.index(mark) for mark in marks)


def test_the_other_lists_can_be_shown(shop):
    for name, sha in (("present", shop.taken), ("not-affected", shop.unaffecting)):
        for format in ("table", "csv", "markdown"):
            text = run("backports", "--show", name, "--format", format, cwd=shop.path).stdout
            assert sha[:10] in text and shop.lacking[:10] not in text


def test_python_and_every_format_give_the_commands_answer(shop):
    result = bugrank.backports(shop.path)
    assert result.document == run_json("backports", shop.path) == run_json("backports", shop.path, "--no-cache")
    assert list(result.missing["sha"]) == [shop.follow_up, shop.lacking] and list(result.present["sha"]) == [shop.taken]
    assert "sha" in result.declined and "<script>crash" not in result.render("html") + result._repr_html_()
    assert all(shop.lacking[:10] in result.render(format) for format in PAGE_FORMATS)
    assert next(csv.DictReader(result.render("csv").splitlines()))["cause"] == shop.taken
    assert shas(bugrank.backports(shop.path, top=1, upstream="main").document["missing"]) == [shop.follow_up]
    assert bugrank.backports(shop.path, upstream=shop.taken).document["missing"] == []


def test_a_tag_and_a_fork_are_compared_too(shop, tmp_path):
    assert shop.taken in shas(run_json("backports", shop.path, "--rev", "v1.0.0")["missing"])
    git(tmp_path, "clone", "-q", "-o", "upstream", shop.path, "fork")
    git(tmp_path / "fork", "branch", "-m", "main")
    git(tmp_path / "fork", "remote", "set-head", "upstream", "-d")
    document = run_json("backports", tmp_path / "fork")
    assert (document["from"], shas(document["missing"])) == ("upstream/main", [shop.follow_up, shop.lacking])


def test_a_new_upstream_commit_or_a_pick_changes_the_cached_answer(shop):
    assert len(run_json("backports", shop.path)["missing"]) == 2
    shop.fix(6)
    shop.pick(shop.lacking, "-x")
    assert run_json("backports", shop.path) == run_json("backports", shop.path, "--no-cache")


def test_the_config_names_upstream(shop):
    shop.git("branch", "-m", "main", "4.2")
    assert "--from" in refusal("backports", shop.path)
    (shop.path / ".bugrank.toml").write_text('[backports]\nfrom = "4.2"\ntop = 1\nformat = "json"\n')
    assert shas(json.loads(run("backports", shop.path).stdout)["missing"]) == [shop.follow_up]


def test_what_cannot_be_compared_gets_a_remedy(shop, tmp_path):
    assert "git fetch" in refusal("backports", shop.path, "--from", "trunk")
    assert "--rev" in refusal("backports", shop.path, "--rev", "main")
    assert "contradict" in refusal("backports", shop.path, "--top=1", "--all")
    git(tmp_path, "clone", "-q", "--depth=2", "--no-single-branch", shop.path.as_uri(), "shallow")
    assert "--unshallow" in refusal("backports", tmp_path / "shallow", "--from", "origin/main")
    shop.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", shop.path.as_uri(), "partial")
    assert "without --filter" in refusal("backports", tmp_path / "partial", "--from", "origin/main")
    shop.git("checkout", "-q", "--orphan", "pages")
    shop.git("commit", "-qm", "Start anew")
    assert "shares no history" in refusal("backports", shop.path, "--from", "main")


def test_on_github_it_writes_the_jobs_summary(shop, tmp_path):
    summary = tmp_path / "summary.md"
    run("backports", shop.path, env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)})
    assert "2 fixes missing" in summary.read_text() and shop.follow_up[:10] in summary.read_text()
